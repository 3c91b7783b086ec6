"""Icons and controls. Each stands in an element whose `data-symbol` says what it means."""

import functools
import re
from pathlib import Path
from random import Random

from fontTools.ttLib import TTFont

from .controls import PLAIN, STATES, TICKS, box, stroke, svg, toggle
from .themes import Theme, css, hsv

ICON_FONTS = (
    "@vscode/codicons/dist/codicon.ttf",
    "@mdi/font/fonts/materialdesignicons-webfont.ttf",
    "lucide-static/font/lucide.ttf",
    "remixicon/fonts/remixicon.ttf",
    "bootstrap-icons/font/fonts/bootstrap-icons.woff",
    "@fortawesome/fontawesome-free/webfonts/fa-solid-900.woff2",
    "bootstrap-sass/assets/fonts/bootstrap/glyphicons-halflings-regular.ttf",
)
_CUT = r"(-(fill|filled|line|outline|bold|lg|big|thick))*$"
#: Icons by their names in those fonts.
MEANINGS = {
    "✓": re.compile(
        rf"(check2?|check2?-circle|circle-check|checkbox-circle|pass|ok(-sign)?){_CUT}"
    ),
    "✗": re.compile(rf"(error|(x|close)-(circle|octagon)|(circle|octagon)-x(mark)?){_CUT}"),
    "cross": re.compile(rf"(x|close|xmark){_CUT}"),
    "!": re.compile(
        rf"((alert|exclamation)-circle|circle-(alert|exclamation)|error-warning){_CUT}"
    ),
    "⚠": re.compile(rf"(warning|alert|exclamation-triangle|triangle-(alert|exclamation)){_CUT}"),
}
#: Icons that could be taken for a letter, a control or a status, and so can be given no label.
AMBIGUOUS = re.compile(
    r"check|radio|toggle|switch|alpha|numeric|number|letter|roman|format|text|font|type|heading"
    r"|currency|^.$|^.-|^(circle|square|record|dot)(-|$)|blank|alert|warning|exclam|error|close|pass|^remove$"
)
COMMON = re.compile(
    r"^(chevron|caret|arrow|triangle|folder|file|search|magnify|gear|settings|cog|info|menu|more"
    r"|plus|add|refresh|home|user|account|lock|star|bell|copy|play|trash|filter|git|help|question)"
)
#: The small shapes that toolkits draw themselves, and that look most like characters.
WIDGETS = {
    "open": ["M3.5 6l4.5 4.5l4.5-4.5", "M3 5l5 6l5-6", "M3 5h10l-5 7z", "M4 6h8l-4 4.5z"],
    "closed": [
        "M6 3.5l4.5 4.5l-4.5 4.5",
        "M4 3v10l8-5z",
        "M6 4v8l5-4z",
        "M10 3.5l-4.5 4.5l4.5 4.5",
    ],
    "choose": [
        "M5 6l3-3l3 3M5 10l3 3l3-3",
        "M4.5 7h7l-3.5-4.5zM4.5 9h7l-3.5 4.5z",
        "M3.5 10l4.5-4.5l4.5 4.5",
    ],
    "expand": ["M3 3H13V13H3V3M5 8h6M8 5v6", "M3 3H13V13H3V3M5 8h6"],
    "fold": ["M3 3H13V9L8 14L3 9V3M5.5 7h5", "M3 13H13V7L8 2L3 7V13M5.5 9h5"],
    "more": ["M3 8h.1M8 8h.1M13 8h.1", "M8 3v.1M8 8v.1M8 13v.1", "M2 4h12M2 8h12M2 12h12"],
    "add": ["M2 8h12M8 2v12"],
    "close": ["M3 3l10 10M13 3l-10 10", "M4.5 4.5l7 7M11.5 4.5l-7 7"],
    "go": [
        "M14 8H2M7 3L2 8l5 5",
        "M2 8h12M9 3l5 5l-5 5",
        "M13 5A5.5 5.5 0 1 0 13.4 9M13.5 2v3.5h-3.5",
    ],
    "find": ["M10 10A4.5 4.5 0 1 0 9.9 10.1L14 14"],
}
#: Icons in colour, as older programs, file trees and brands have them.
PICTURES = ("famfamfam-silk/dist/png", "material-icon-theme/icons", "simple-icons/icons")
#: Controls that icon fonts have, off and on. Some libraries draw theirs with these.
DRAWN = {
    "checkbox": [
        (1, "checkbox-blank-outline", "checkbox-marked"),
        (1, "checkbox-blank-outline", "checkbox-outline"),
        (2, "square", "check-square-2"),
        (3, "checkbox-blank-line", "checkbox-fill"),
        (4, "square", "check-square-fill"),
    ],
    "radio": [(1, "checkbox-blank-circle-outline", "radiobox-marked")],
    "toggle": [(1, "toggle-switch-off", "toggle-switch"), (4, "toggle-off", "toggle-on")],
}
EMOJI = "📁📂📄🚀🎉🔥💡📦🔒🔍👍😀🐛✨🌐📝🔧⭐🐍🏠📊💻🕒🟢🔴🟡🖥🗑📌"


@functools.cache
def _icons(modules: Path) -> dict[str, list[tuple[int, int]]]:
    """Return the font and code point of every icon, by meaning, and by its font and name."""
    icons: dict[str, list[tuple[int, int]]] = {}
    for font, path in enumerate(ICON_FONTS):
        for point, name in TTFont(modules / path).getBestCmap().items():
            icons[f"{font} {name}"] = [(font, point)]
            plain = None if AMBIGUOUS.search(name) else "common" if COMMON.match(name) else "rare"
            meaning = next((key for key, names in MEANINGS.items() if names.match(name)), plain)
            if meaning and point >= 0xE000:
                icons.setdefault(meaning, []).append((font, point))
    return icons


@functools.cache
def _pictures(folder: Path) -> list[str]:
    unfit = re.compile(rf"{AMBIGUOUS.pattern}|accept|tick|cross|cancel|delete|stop|todo|verif")
    return [path.as_uri() for path in sorted(folder.iterdir()) if not unfit.search(path.stem)]


def font_faces(modules: Path) -> str:
    return "".join(
        f"@font-face{{font-family:i{index};src:url({(modules / path).as_uri()})}}"
        for index, path in enumerate(ICON_FONTS)
    )


def _wrapped(state: str, inner: str, style: str = "") -> str:
    return (
        f'<span data-symbol="{state}" style="display:inline-flex;vertical-align:middle;flex:none;'
        f'line-height:1;font-weight:400;font-style:normal;padding:1px;{style}">{inner}</span>'
    )


class Symbols:
    def __init__(self, modules: Path, library: dict[str, str], rng: Random) -> None:
        self._icons, self._library, self._rng = _icons(modules), library, rng
        self._pictures = [_pictures(modules / folder) for folder in PICTURES]

    def icon(self, theme: Theme) -> str:
        rng = self._rng
        if rng.random() < 0.22:
            return self.widget(theme, rng.choice(list(WIDGETS)))
        if rng.random() < 0.1:
            return _wrapped("", rng.choice(EMOJI), "font-family:'Noto Color Emoji'")
        if rng.random() < 0.22:
            return self.picture()
        colour = rng.choice(["inherit", theme.shade(0.6), theme.colour(rng)])
        if rng.random() < 0.1:  # a window's button, an avatar, a swatch or a status light
            side, fill = rng.uniform(0.5, 1.1), css(hsv(rng.random(), rng.random(), 0.9))
            shape = f"width:{side}em;height:{side}em;border-radius:{rng.choice([50, 50, 15])}%"
            return _wrapped("", f'<span style="{shape};background:{fill}"></span>')
        if rng.random() < 0.08:  # a close button is no failure
            return self._glyph("", "cross", theme.shade(rng.uniform(0.5, 1)))
        return self._glyph("", rng.choice(["common", "rare"]), colour)

    def picture(self) -> str:
        rng = self._rng
        source = rng.choice(rng.choices(self._pictures, [5, 3, 1])[0])
        size = rng.choice(["16px", f"{rng.uniform(1, 1.5):.2f}em"])
        return _wrapped("", f'<img src="{source}" style="width:{size};height:{size}">')

    def widget(self, theme: Theme, name: str) -> str:
        rng, colour = self._rng, theme.shade(self._rng.uniform(0.45, 1))
        path = rng.choice(WIDGETS[name])
        shape = (
            f'<path d="{path}" fill="{colour}"/>'
            if "z" in path
            else stroke(path, colour, rng.uniform(0.9, 2))
        )
        return _wrapped("", svg(16, 16, rng.uniform(0.8, 1.3), shape))

    def chooser(self, theme: Theme) -> str:
        """The filled square at the end of a macOS menu is no checkbox."""
        rng = self._rng
        arrows = stroke(rng.choice([WIDGETS["choose"][0], "M5 6.5l3 3l3-3"]), "#fff", 1.6)
        square = f'<rect width=16 height=16 rx={rng.randint(1, 5)} fill="{css(theme.accent)}"/>'
        return _wrapped("", svg(16, 16, rng.uniform(1, 1.4), square + arrows))

    def verb(self) -> str:
        """On a button, a cross says what it does, and a tick is no checkbox."""
        if self._rng.random() < 0.5:
            return self._glyph("", "cross", "inherit")
        return _wrapped("✓", svg(16, 16, 1.2, stroke(self._rng.choice(TICKS), "currentColor", 2)))

    def status(self) -> str:
        rng = self._rng
        state, meaning, hue = rng.choice(
            [("✓", "✓", 0.36)] * 3
            + [("✗", "✗", 0), ("✗", "✗", 0), ("✗", "cross", 0), ("✗", "!", 0)]
            + [("⚠", "⚠", 0.11)] * 2
        )
        if rng.random() < 0.07:
            return _wrapped(
                state, {"✓": "✅", "✗": "❌", "⚠": "⚠️"}[state], "font-family:'Noto Color Emoji'"
            )
        spread = 0.08 if state == "✓" else 0.03
        colour = css(
            hsv(hue + rng.uniform(-spread, spread), rng.uniform(0.5, 1), rng.uniform(0.6, 1))
        )
        if rng.random() < 0.25 and meaning in ("cross", "✓"):
            path = "M4.5 8.3l2.4 2.4l4.6-5" if state == "✓" else "M5 5l6 6M11 5l-6 6"
            disc = f'<circle cx=8 cy=8 r=8 fill="{colour}"/>{stroke(path, "#fff", rng.uniform(1.2, 2.4))}'
            return _wrapped(state, svg(16, 16, rng.uniform(0.9, 1.4), disc))
        return self._glyph(state, meaning, colour)

    def _glyph(self, state: str, meaning: str, colour: str, ems: float = 0) -> str:
        font, point = self._rng.choice(self._icons[meaning])
        style = f"font-family:i{font};color:{colour};font-size:{ems or self._rng.uniform(0.9, 1.45):.2f}em"
        return _wrapped(state, chr(point), style)

    def window_buttons(self, theme: Theme) -> str:
        """A window's square button is no checkbox, and its round ones are no radio buttons."""
        rng, colour = self._rng, theme.shade(self._rng.uniform(0.6, 1))
        if rng.random() < 0.5:
            lights = rng.choice([("#ff5f57", "#febc2e", "#28c840")] * 3 + [(theme.shade(0.2),) * 3])
            return "".join(
                _wrapped(
                    "",
                    svg(16, 16, 0.95, f'<circle cx=8 cy=8 r=8 fill="{fill}"/>'),
                    "margin:0 .25em",
                )
                for fill in lights
            )
        paths = (
            "M2 8h12",
            rng.choice(["M2.5 2.5h11v11h-11v-11", "M2.5 5.5h8v8h-8v-8M5.5 5V2.5h8v8H11"]),
            WIDGETS["close"][0],
        )
        gap = f"margin:0 {rng.uniform(0.4, 1.4):.1f}em"
        return "".join(
            _wrapped("", svg(16, 16, 1, stroke(path, colour, 1.2)), gap) for path in paths
        )

    def control(self, theme: Theme, kind: str, look: int) -> str:
        """Controls with the same `look` belong to one design."""
        on, design = self._rng.random() < 0.5, Random(look)
        faded = "opacity:.5" if self._rng.random() < 0.08 else ""
        if not self._library and design.random() < 0.08:
            font, *names = design.choice(DRAWN[kind])
            colour = css(theme.accent) if on else theme.shade(design.uniform(0.4, 0.9))
            ems = design.uniform(1.1, 1.7) * (1.5 if kind == "toggle" else 1)
            return self._glyph(STATES[kind][on], f"{font} {names[on]}", colour, ems)
        markup = self._library.get(kind) or (PLAIN.get(kind) if design.random() < 0.15 else None)
        if markup:
            inner = markup.format(on="checked" * on, id=f"c{self._rng.getrandbits(32)}")
            faded += f";accent-color:{design.choice(['auto', css(theme.accent)])};padding:2px"
        else:
            inner = toggle(design, theme, on) if kind == "toggle" else box(design, theme, kind, on)
        return _wrapped(STATES[kind][on], inner, faded)
