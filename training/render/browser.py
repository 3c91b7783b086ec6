"""Render pages, a batch for each start of Chromium, since smoothing is set when it starts."""

import base64
import json
import os
import shutil
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright

from . import bitmaps
from .controls import HELD_OUT_LIBRARIES, LIBRARIES
from .devtools import DevTools
from .fonts import Fonts, write_config
from .labels import labelled
from .programs import PROGRAMS, Program
from .screens import Screens
from .symbols import Symbols, font_faces
from .texts import Texts

BATCH = 25
FLAGS = ("--allow-file-access-from-files", "--disable-gpu", "--enable-lcd-text")
BITMAP_EVERY = 40
TRUTH = Path(__file__).with_name("truth.js").read_text(encoding="utf-8")
SETTLED = "await document.fonts.ready; await new Promise(requestAnimationFrame);"


def render(work: Path, count: int, held_out: bool = False, first_page: int = 0) -> None:
    """Make the pages up to `count` that are missing. A page depends only on its number."""
    modules, config = work / "node_modules", work / f"fonts-{os.getpid()}.conf"
    folder = work / ("held-out" if held_out else "pages")
    folder.mkdir(exist_ok=True)
    write_config(config, modules, Random(0))
    fonts, texts = Fonts(config, held_out), Texts(modules)
    libraries = HELD_OUT_LIBRARIES if held_out else LIBRARIES
    for number in () if held_out else range(first_page // BITMAP_EVERY, count // BITMAP_EVERY):
        if not (path := folder / f"bitmap-{number:04}.page").exists():
            bitmaps.terminal(Random(path.stem), texts).save(path)
    with sync_playwright() as playwright:
        for first in range(first_page, count, BATCH):
            paths = [folder / f"{n:06}.page" for n in range(first, min(first + BATCH, count))]
            if not (paths := [path for path in paths if not path.exists()]):
                continue
            rng = Random(f"{folder.name} batch {first}")
            write_config(config, modules, rng)
            sheet = list(libraries)[first // BATCH % len(libraries)]
            sheet = sheet if held_out or rng.random() < 0.25 else ""
            chance = 1 if sheet else rng.random()
            program = rng.choice(PROGRAMS) if chance < 0.09 else None
            port = _free_port() if 0.09 <= chance < 0.115 else None
            engine = f"truetype:interpreter-version={rng.choice([35, 40])}"
            debugging = [
                f"--remote-debugging-port={port}",
                f"--remote-allow-origins=http://127.0.0.1:{port}",
            ]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=[*FLAGS, *(debugging if port else ())],
                env={**os.environ, "FONTCONFIG_FILE": str(config), "FREETYPE_PROPERTIES": engine},
            )
            if port:
                tools = DevTools(browser, port, rng)
                tab, show = tools.tab, tools.show
            else:
                config.with_suffix(".html").write_text(_shell(modules, sheet, program))
                tab = browser.new_page(no_viewport=True)
                tab.goto(config.with_suffix(".html").as_uri())
                tab.evaluate(
                    "Promise.all([...document.fonts].map((font) => font.load().catch(() => {})))"
                )
                show = partial(_show, tab, program)
            for path in paths:
                rng = Random(f"{folder.name} {path.stem}")
                symbols = Symbols(modules, libraries[sheet] if sheet else {}, rng)
                _capture(tab, Screens(rng, fonts, texts, symbols, held_out), show, path)
            browser.close()
            print(f"{folder.name}: {paths[-1].stem}", flush=True)
    config.unlink()
    config.with_suffix(".html").unlink(missing_ok=True)


def _shell(modules: Path, sheet: str, program: Program | None) -> str:
    root = modules.as_uri()
    sheets = program.styles if program else [sheet] if sheet else []
    return (
        "<!doctype html><meta charset=utf-8>"
        + "".join(f'<link rel=stylesheet href="{root}/{path}">' for path in sheets)
        + f"<style>{font_faces(modules)}html{{overflow:hidden}}*{{transition:none!important;animation:none!important}}</style>"
        + f"<div id=screen></div><script>const modules = {json.dumps(root)}</script>"
        + "".join(
            f'<script src="{root}/{path}"></script>'
            for path in (program.scripts if program else ())
        )
    )


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _show(tab: Tab, program: Program | None, screens: Screens) -> None:
    if program:
        font = f"{screens.font(True)};letter-spacing:0;font-size:{screens.rng.randint(11, 16)}px"
        html = f'<div style="position:fixed;inset:0;overflow:hidden;{font}"></div>'
    else:
        html = screens.screen()
    tab.evaluate(
        f"""async ([html, given]) => {{
        document.getElementById("screen").innerHTML = html;
        const box = document.getElementById("screen").firstChild;
        await Promise.all([...document.images].map((image) => image.decode().catch(() => {{}})));
        {program.show + SETTLED * 3 if program else ""} }}""",
        [html, program.content(screens) if program else None],
    )


def _capture(tab: Tab, screens: Screens, show: Callable[[Screens], None], path: Path) -> None:
    scale = screens.rng.choices([1, 1.25, 1.5, 2], [60, 8, 10, 22])[0]
    width, height = screens.size = (1200, 760) if scale < 1.5 else (880, 560)
    session = tab.context.new_cdp_session(tab)
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    session.send("Emulation.setDeviceMetricsOverride", metrics)
    show(screens)
    truth = tab.evaluate(TRUTH)
    shot = session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
    session.detach()
    labelled(base64.b64decode(shot["data"]), json.loads(truth), scale).save(path)
