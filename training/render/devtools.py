"""Chromium's own DevTools, looking at a page that is filled with made-up elements and messages."""

from html import escape
from pathlib import Path
from random import Random

from playwright.sync_api import Browser

from .screens import Screens

PANELS = ("elements", "elements", "console", "console", "network")
PREPARE = Path(__file__).with_name("devtools.js").read_text(encoding="utf-8")
TAGS = "div div span p a li ul section button h1 h2 nav label".split()
DECLARATIONS = (
    *("color:#{:03}", "background:#{:03}", "margin:{}px auto", "padding:0 .{}em", "width:{}%"),
    *("font-size:{}px", "z-index:{}", "border:1px solid #{:03}", "opacity:0.{}", "display:flex"),
    *("font-family:Roboto,Helvetica,sans-serif", "position:relative", "line-height:1.{}"),
)
FILL = """async ([html, messages, paths]) => {
    document.body.innerHTML = html;
    for (const [level, source] of messages) console[level](...(0, eval)(source));
    await Promise.all(paths.map((path) => fetch(path)));
}"""


class DevTools:
    def __init__(self, browser: Browser, port: int, rng: Random) -> None:
        self._page, self.tab = browser.new_page(), browser.new_page(no_viewport=True)
        # Every request is answered here, so nothing leaves the browser.
        statuses = [200] * 6 + [201, 401, 404, 500]
        self._page.route("**/*", lambda route: route.fulfill(status=rng.choice(statuses), body=" "))
        target = self._page.context.new_cdp_session(self._page).send("Target.getTargetInfo")
        socket = f"127.0.0.1:{port}/devtools/page/{target['targetInfo']['targetId']}"
        self.tab.goto(
            f"http://127.0.0.1:{port}/devtools/devtools_app.html?ws={socket}&panel={rng.choice(PANELS)}"
        )
        self.tab.wait_for_selector("[role=tab].selected")

    def show(self, screens: Screens) -> None:
        rng, texts = screens.rng, screens.texts
        rules = "".join(
            f"body,.{texts.word(rng)}{{{';'.join(rng.sample(DECLARATIONS, 4)).format(*rng.choices(range(100), k=4))}}}"
            for _ in range(7)
        )
        elements = "".join(
            f'<{tag} {rng.choice(["class", "id", "href", "data-id"])}="{escape(texts.name(rng))}">{escape(texts.label(rng))}</{tag}>'
            for tag in rng.choices(TAGS, k=30)
        )
        messages = [
            (
                rng.choice(["log", "log", "warn", "error"]),
                f"[{rng.choice(['', '', 'new Error'])}({texts.output(rng)!r}), {rng.choice(['', repr({texts.name(rng): rng.randrange(999)})])}]"
                f"\n//# sourceURL={texts.word(rng)}.js",
            )
            for _ in range(16)
        ]
        paths = [f"/{texts.name(rng)}{rng.choice(['', '.js', '?id=1'])}" for _ in range(24)]
        self._page.goto("http://localhost/")
        self._page.evaluate(FILL, [f"<style>{rules}</style>{elements}", messages, paths])
        self.tab.emulate_media(color_scheme="dark" if rng.random() < 0.4 else "light")
        self.tab.wait_for_timeout(700)
        self.tab.evaluate(PREPARE, [screens.font(False), screens.font(True)])
