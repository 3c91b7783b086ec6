"""Put panes together into a screen."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from . import clutter, listings, panes
from .fonts import Fonts
from .parts import Pane, div
from .symbols import Symbols
from .texts import LANGUAGES, UNREAD, Texts
from .themes import Theme, brightness, css, hsv

KINDS: dict[Callable[[Pane], str], float] = {
    listings.code: 15,
    listings.terminal: 17,
    listings.framed: 3,
    listings.styles: 2,
    listings.lookalikes: 6,
    panes.prose: 14,
    panes.table: 10,
    panes.menu: 11,
    panes.form: 15,
    panes.bars: 9,
    panes.cards: 7,
    panes.diagram: 2.5,
    panes.plot: 3,
}
Rect = tuple[int, int, int, int]


@dataclass
class Screens:
    rng: Random
    fonts: Fonts
    texts: Texts
    symbols: Symbols
    #: The held-out libraries are made for light pages, and parts of them vanish on dark ones.
    light: bool = False
    size: tuple[int, int] = (1200, 760)

    def screen(self) -> str:
        rng, (width, height) = self.rng, self.size
        dark, margin = (
            rng.random() < 0.42,
            rng.choice([0, 0, 0, rng.randint(8, 50)]),
        )
        rects = [(margin, margin, width - 2 * margin, height - 2 * margin)]
        for _ in range(rng.randint(1, 6)):
            rects.sort(key=lambda rect: rect[2] * rect[3])
            rects += _split(rects.pop(), rng)
        theme, shown = self._theme(dark), []
        for rect in rects:
            if rng.random() < 0.6:
                theme = self._theme(dark != (rng.random() < 0.12))
            edge = f"border:solid {theme.shade(rng.uniform(0.1, 0.5))};border-width:{rng.choice(['0', '1px 0 0 1px'])}"
            shown.append(self._pane(rect, theme, edge))
        if rng.random() < 0.3:
            w, h = rng.randint(160, width // 2), rng.randint(90, height // 2)
            rect = rng.randrange(width - w), rng.randrange(height - h), w, h
            popup = f"box-shadow:0 3px 14px #0007;border:1px solid #8888;border-radius:{rng.choice([0, 8])}px"
            shown.append(self._pane(rect, self._theme(dark), popup))
        desk = ",".join(css(hsv(rng.random(), rng.random(), rng.random())) for _ in range(2))
        return div("".join(shown), f"position:fixed;inset:0;background:linear-gradient({desk})")

    def _theme(self, dark: bool) -> Theme:
        theme = Theme.random(self.rng, dark)
        return self._theme(False) if self.light and brightness(theme.paper) < 200 else theme

    def font(self, mono: bool, language: str = "en") -> str:
        rng, family = self.rng, self.fonts.pick(self.rng, mono, language)
        last = rng.choice(
            ["Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Noto Serif CJK SC"]
        )
        features = rng.choice(["normal", "normal", "'calt' 0,'liga' 0", "'zero','tnum'"])
        if rng.random() < 0.3:  # a font's other forms of its letters, such as a round a
            features = ",".join(f"'{kind}{rng.randint(1, 11):02}'" for kind in ["cv", "ss"] * 3)
        spacing = 0 if rng.random() < 0.7 else rng.uniform(-0.025, 0.05)
        return (
            f"font-family:'{family.name}','DejaVu Sans{' Mono' * mono}','{last}';"
            f"font-feature-settings:{features};letter-spacing:{spacing:.3f}em;"
            f"word-spacing:{0 if mono or rng.random() < 0.65 else rng.uniform(-0.1, 0.05):.3f}em"
        )

    def _pane(self, rect: Rect, theme: Theme, edge: str) -> str:
        rng, (x, y, width, height) = self.rng, rect
        language = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]
        if rng.random() < 0.08:
            language = rng.choice(UNREAD)
        size: float = rng.choices(
            [10, 11, 12, 13, 14, 15, 16, 18, 21], [4, 14, 24, 20, 17, 8, 10, 3, 2]
        )[0]
        size += rng.choice([0, 0, rng.random()]) + (language == "ko")
        kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
        pane = Pane(
            rng, self.texts, self.symbols, theme, language, self.font(True), width, height, size
        )
        style = (
            f"position:absolute;z-index:0;box-sizing:border-box;overflow:hidden;left:{x}px;top:{y}px;"
            f"width:{width}px;height:{height}px;{edge};padding:{rng.choice([0, 2, 6, 12, 20])}px;"
            f"background:{theme.backdrop(rng)};color:{css(theme.ink)};{self.font(False, language)};"
            f"font-size:{size:.1f}px;line-height:{rng.triangular(1.0, 2.0, 1.1):.2f};"
            f"font-weight:{rng.choices([300, 400, 500, 700], [1, 15, 3, 1])[0]};"
            f"text-rendering:{rng.choice(['auto', 'geometricPrecision'])};"
            # macOS thickens its glyphs.
            f"-webkit-text-stroke-width:{rng.choices([0, rng.uniform(0.1, 0.35)], [4, 1])[0]:.2f}px"
        )
        html = pane.title_bar() * (rng.random() < 0.25) + kind(pane)
        if rng.random() < 0.25:  # many panes are mostly empty
            room = f"width:{rng.randint(45, 100)}%;height:{rng.randint(25, 80)}%;margin:{rng.randint(0, 30)}px"
            html = div(html, f"{room};overflow:hidden")
        if rng.random() < 0.08 and width > 300:
            html = div(html, "flex:1;min-width:0;overflow:hidden") + clutter.minimap(pane)
            html = div(html, "display:flex")
        if rng.random() < 0.04:
            html += clutter.ghost(pane)
        if rng.random() < 0.06:
            html = div(pane.side_tabs() + div(html, "flex:1;min-width:0"), "display:flex")
        if rng.random() < 0.25:
            thumb = f"top:{rng.randint(2, 50)}%;height:{rng.randint(5, 45)}%;width:{rng.randint(3, 9)}px"
            look = f"background:{theme.shade(0.3)};border-radius:{rng.choice([0, 5])}px"
            html += div("", f"position:absolute;right:1px;{thumb};{look}", "data-band")
        return div(html, style, "data-pane")


def _split(rect: Rect, rng: Random) -> list[Rect]:
    x, y, width, height = rect
    share = rng.uniform(0.25, 0.75)
    if width * rng.uniform(0.3, 1) > height:
        at = int(width * share)
        return [(x, y, at, height), (x + at, y, width - at, height)]
    at = int(height * share)
    return [(x, y, width, at), (x, y + at, width, height - at)]
