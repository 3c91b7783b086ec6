"""A pane that is being filled, and the small parts that panes of every kind share."""

from dataclasses import dataclass
from html import escape
from random import Random

from .symbols import Symbols
from .texts import Texts
from .themes import Theme, css, hsv, legible_on, mix


def div(inner: str, style: str = "", attributes: str = "") -> str:
    return f'<div {attributes} style="{style}">{inner}</div>'


def span(inner: str, style: str = "", attributes: str = "") -> str:
    return f'<span {attributes} style="{style}">{inner}</span>'


@dataclass
class Pane:
    rng: Random
    texts: Texts
    symbols: Symbols
    theme: Theme
    language: str
    #: The CSS that sets a monospace font.
    mono: str
    width: int
    height: int
    size: float

    def rows(self, ems: float = 1.2) -> range:
        return range(int(self.height / self.size / ems) + 1)

    def label(self) -> str:
        return escape(self.texts.label(self.rng, self.language))

    def command(self) -> str:
        """Return a label. In some, the letter that is its key is underlined."""
        text = self.texts.label(self.rng, self.language)
        at = self.rng.choice([0, 0, self.rng.randint(0, len(text))])
        if self.rng.random() > 0.25 or not text[at : at + 1].isalnum():
            return escape(text)
        return f"{escape(text[:at])}<u>{text[at]}</u>{escape(text[at + 1 :])}"

    def sentence(self) -> str:
        return escape(self.texts.sentence(self.rng, self.language))

    def line(self) -> str:
        return f"1px solid {self.theme.shade(self.rng.uniform(0.08, 0.4))}"

    def chance(self, share: float, text: str) -> str:
        return text if self.rng.random() < share else ""

    def stressed(self, html: str, share: float) -> str:
        """Now and then underline, highlight, strike or otherwise set off a piece of text."""
        rng, theme = self.rng, self.theme
        if rng.random() > share or not html.strip():
            return html
        strong = hsv(rng.random(), rng.choice([0, 1, 1]), rng.uniform(0.5, 1))
        under = f"text-decoration:underline {rng.choice(['solid'] * 5 + ['dotted', 'dashed'])};text-decoration-skip-ink:{rng.choice(['auto', 'none'])};text-underline-offset:{rng.choice(['auto', '1px', '2px'])}"
        styles = {
            f"color:{theme.colour(rng)};{under}": 7,
            f"text-decoration:underline wavy {rng.choice(['#e51400', '#f14c4c', '#cca700', '#3794ff'])} 1px;text-decoration-skip-ink:none;text-underline-offset:{rng.randint(1, 3)}px": 2,
            f"background:{theme.wash(rng)}": 4,
            f"background:{css(strong)};color:{css(legible_on(strong))}": 2,
            f"background:{css(strong)};color:{css(mix(legible_on(strong), hsv(rng.random(), 1, 1), 0.6))}": 0.7,
            f"background:{theme.shade(0.85)};color:{theme.shade(0)}": 1.5,
            f"outline:{self.line()}": 0.5,
            "text-decoration:line-through": 1.5,
            "font-weight:700": 4,
            "font-style:italic": 3,
            f"color:{theme.shade(0.45)}": 2,
        }
        return span(html, rng.choices(list(styles), list(styles.values()))[0])

    def with_cursor(self, text: str) -> str:
        text += self.chance(0.3, " ")
        at, theme = min(self.rng.randint(0, 50), len(text)), self.theme
        style = self.rng.choice(
            [
                f"background:{theme.shade(0.85)};color:{theme.shade(0)}",
                f"background:{theme.shade(0.4)}",
                f"box-shadow:-{self.rng.choice([1, 2])}px 0 {theme.shade(1)}",
                f"box-shadow:inset {self.rng.choice([1, 2])}px 0 {theme.shade(1)}",
                f"box-shadow:inset 2px 0 {theme.shade(2)}",  # brighter than the text
                f"box-shadow:inset 0 0 0 1px {theme.shade(0.9)}",
            ]
        )
        return (
            escape(text[:at])
            + span(escape(text[at : at + 1] or " "), style)
            + escape(text[at + 1 :])
        )

    def selection(self, strong: bool = False) -> str:
        theme = self.theme
        full = f"background:{css(theme.accent)};color:{css(legible_on(theme.accent))}"
        soft = [f"background:{css(mix(theme.paper, theme.accent, 0.25))}"]
        if not strong:
            soft += [
                f"background:{theme.shade(0.13)}",
                f"background:{theme.shade(0.08)};box-shadow:inset 3px 0 {css(theme.accent)}",
            ]
        return self.rng.choice([full, *soft])

    def button(self) -> str:
        rng, theme = self.rng, self.theme
        fill = rng.choice([theme.accent, hsv(rng.random(), 0.8, 0.8)])
        style = rng.choice(
            [
                f"background:{css(fill)};color:{css(legible_on(fill))}",
                f"border:{self.line()};background:{theme.shade(rng.uniform(0, 0.12))}",
                f"border:1px solid {css(fill)};color:{css(fill)};background:{css(mix(theme.paper, fill, rng.choice([0, 0.1])))}",
                f"background:{theme.shade(0.08)};color:{theme.shade(0.4)}",
            ]
        )
        shape = f"padding:{rng.uniform(0.05, 0.6):.2f}em {rng.uniform(0.3, 1.4):.1f}em;border-radius:{rng.choice([0, 3, 6, 30])}px"
        text = rng.choice([self.command()] * 5 + ["OK", str(rng.randrange(120))])
        icon = rng.choice([self.symbols.icon(theme), self.symbols.verb()])
        return span(
            self.chance(0.35, icon + " ") + text,
            f"{style};{shape};display:inline-block",
        )

    def badge(self) -> str:
        rng, theme = self.rng, self.theme
        colour = theme.colour(rng)
        look = rng.choice(
            [
                f"border:1px solid {colour};color:{colour};background:{theme.wash(rng)}",
                f"background:{theme.shade(0.12)}",
                f"border:{self.line()}",
            ]
        )
        if rng.random() < 0.3:  # a step's number, or a count
            fill = hsv(rng.random(), rng.choice([0, 0.8, 0.8]), rng.uniform(0.4, 0.9))
            side = f"{rng.uniform(1.3, 2):.1f}em"
            disc = f"display:inline-block;flex:none;text-align:center;width:{side};line-height:{side};border-radius:{rng.choice([50, 50, 10])}%"
            return span(str(rng.randint(1, 12)), f"{disc};background:{css(fill)};color:#fff")
        text = rng.choice([escape(self.texts.name(rng)), self.label(), str(rng.randrange(99))])
        return span(
            text,
            f"{look};font-size:.85em;border-radius:{rng.choice([3, 30, 30])}px;padding:0 {rng.uniform(0.25, 0.7):.2f}em",
        )

    def field(self) -> str:
        rng, theme = self.rng, self.theme
        edge = rng.choices(
            [
                self.line(),
                f"{rng.choice([1, 2])}px solid {css(theme.accent)}",
                "1px solid #dc3545",
            ],
            [6, 2, 1],
        )[0]
        text = rng.choice(
            [self.label(), self.with_cursor(self.texts.value_kind(rng)(rng)), "&nbsp;"]
        )
        ems = rng.randint(5, 18)
        if rng.random() < 0.3:  # a number to step up or down
            text, ems = str(rng.randrange(rng.choice([10, 10, 100]))), rng.randint(1, 5)
        widget = self.symbols.widget(
            theme, rng.choice(["open", "open", "choose", "choose", "close"])
        )
        widget = rng.choice([widget, widget, widget, self.symbols.chooser(theme)])
        end = self.chance(0.6, span(widget, "margin-left:auto"))
        style = f"display:inline-flex;align-items:center;min-width:{ems}em;{self.chance(0.3, f'background:{theme.shade(rng.uniform(-0.05, 0.1))};')}{rng.choice(['border'] * 5 + ['border-bottom'])}:{edge};border-radius:{rng.choice([0, 4, 7])}px;padding:{rng.uniform(0.05, 0.5):.2f}em {rng.uniform(0.15, 0.7):.2f}em"
        return span(span(text, self.chance(0.3, f"color:{theme.shade(0.45)}")) + end, style)

    def side_tabs(self) -> str:
        """Labels on their side are not read, and must give no letters."""
        turn = self.rng.choice(["rotate(90) translate(4 -4)", "rotate(-90) translate(-110 14)"])
        tabs = (
            f'<svg style="display:block;width:20px;height:115px"><text transform="{turn}" fill=currentColor>{self.label()}</text></svg>'
            for _ in range(3)
        )
        return div("".join(tabs), f"border-right:{self.line()}")

    def title_bar(self) -> str:
        theme = self.theme
        tabs = [
            span(self.label()) + self.chance(0.5, self.symbols.widget(theme, "close"))
            for _ in range(self.rng.randint(1, 2))
        ]
        parts = [
            self.symbols.icon(theme),
            *tabs,
            span("", "flex:1"),
            span(self.symbols.window_buttons(theme)),
        ]
        fill = f"linear-gradient({theme.shade(0.06)},{theme.shade(self.rng.choice([0.06, 0.2]))})"
        style = f"display:flex;align-items:center;white-space:nowrap;gap:.5em;padding:.35em;background:{fill}"
        return div("".join(parts[:: self.rng.choice([1, -1])]), style)
