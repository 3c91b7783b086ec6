"""The kinds of pane that a screen is made of. Each method returns more HTML than its pane holds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from html import escape
from random import Random

from . import drawings
from .symbols import Symbols
from .texts import Texts
from .themes import Theme, css, hsv, legible_on, mix

TOKEN = re.compile(r"\w+|\s+|.")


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

    def _rows(self, ems: float = 1.2) -> range:
        return range(int(self.height / self.size / ems) + 1)

    def _label(self) -> str:
        return escape(self.texts.label(self.rng, self.language))

    def _sentence(self) -> str:
        return escape(self.texts.sentence(self.rng, self.language))

    def _line(self) -> str:
        return f"1px solid {self.theme.shade(self.rng.uniform(0.08, 0.4))}"

    def _chance(self, share: float, text: str) -> str:
        return text if self.rng.random() < share else ""

    def _stressed(self, html: str, share: float) -> str:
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
            f"outline:{self._line()}": 0.5,
            "text-decoration:line-through": 1,
            "font-weight:700": 4,
            "font-style:italic": 3,
            f"color:{theme.shade(0.45)}": 2,
        }
        return span(html, rng.choices(list(styles), list(styles.values()))[0])

    def _with_cursor(self, text: str) -> str:
        at, theme = self.rng.randint(0, len(text)), self.theme
        style = self.rng.choice(
            [
                f"background:{theme.shade(0.85)};color:{theme.shade(0)}",
                f"box-shadow:-{self.rng.choice([1, 2])}px 0 {theme.shade(1)}",
                f"box-shadow:inset 0 0 0 1px {theme.shade(0.9)}",
            ]
        )
        return (
            escape(text[:at])
            + span(escape(text[at : at + 1] or " "), style)
            + escape(text[at + 1 :])
        )

    def code(self) -> str:
        rng, theme = self.rng, self.theme
        palette = ["inherit", *(theme.colour(rng) for _ in range(4))]
        first = rng.choice([None, 1, rng.randrange(999)])
        diff, guides = rng.random() < 0.2, rng.random() < 0.3
        gutter = f"display:inline-block;width:3em;text-align:right;color:{theme.shade(rng.uniform(0.3, 0.7))};padding-right:{rng.uniform(0.3, 1):.1f}em;margin-right:{rng.uniform(0.4, 2):.1f}em;{self._chance(0.3, f'border-right:{self._line()}')}"
        rows = []
        for number, line in enumerate(self.texts.code(rng, len(self._rows()))):
            text = line.lstrip()
            indent = line[: len(line) - len(text)][:16]
            if guides:
                indent = indent.replace(
                    "    ", span("    ", f"box-shadow:inset 1px 0 {theme.shade(0.2)}")
                )
            html = "".join(
                self._stressed(
                    span(escape(token), f"color:{palette[sum(token.encode()) % 5]}"), 0.03
                )
                if token[0].isalnum()
                else escape(token)
                for token in TOKEN.findall(text)
            )
            if rng.random() < 0.04:
                html = self._with_cursor(text)
            sign = rng.choice(["+ ", "- ", "  ", "  "]) if diff else ""
            fill = self._chance(0.8 if sign.strip() else 0.03, f"background:{theme.wash(rng)}")
            count = "" if first is None else span(str(first + number), gutter)
            rows.append(div(f"{count}{sign}{indent}{html} ", fill, "data-band"))
        return div("".join(rows), f"white-space:pre;{self.mono}")

    def terminal(self) -> str:
        rng, rows = self.rng, []
        colours = ["inherit"] * 5 + [self.theme.colour(rng) for _ in range(rng.randint(0, 4))]
        columns = [
            (self.texts.value_kind(rng), rng.randint(6, 20), rng.choice("<<>")) for _ in range(8)
        ]
        tabular, stress = rng.random() < 0.3, rng.choice([0.03, 0.09, 0.3])
        for _ in self._rows(1.1):
            if tabular:
                text = " ".join(
                    f"{make(rng)[:width]:{side}{width}}" for make, width, side in columns
                )
            elif self.language != "en" and rng.random() < 0.7:
                text = self.texts.sentence(rng, self.language)
            else:
                text = "" if rng.random() < 0.08 else self.texts.output(rng)
            html = "".join(
                self._stressed(span(escape(part), f"color:{rng.choice(colours)}"), stress)
                for part in re.split(r"( +|[()])", text)
                if part
            )
            rows.append(self._with_cursor(text) if rng.random() < 0.05 else html)
        return div("\n".join(rows), f"white-space:pre;{self._chance(0.8, self.mono)}")

    def framed(self) -> str:
        """A text-mode window, whose frame is drawn with characters."""
        across, down, *corners = list(self.rng.choice(["─│┌┐└┘", "─│╭╮╰╯", "═║╔╗╚╝"]))
        columns, colour = (
            max(int(self.width / self.size / 0.62) - 4, 20),
            f"color:{self.theme.colour(self.rng)}",
        )
        side, pad = span(down, colour, "data-rule=down"), self.rng.choice(["", " "])
        rows = [
            side
            + escape(
                (pad + self.texts.output(self.rng))
                .encode("ascii", "ignore")
                .decode()[: columns - 1]
                .ljust(columns)
            )
            + side
            for _ in self._rows(1.6)
        ]
        title = f" {self.texts.word(self.rng)} "
        ends = [
            corners[0] + across * 2,
            across * (columns - 2 - len(title)) + corners[1],
            corners[2] + across * columns + corners[3],
        ]
        start, end, bottom = (span(part, colour, "data-rule=across") for part in ends)
        return div(
            "\n".join([start + title + end, *rows, bottom]),
            f"white-space:pre;line-height:1.17;{self.mono}",
        )

    def prose(self) -> str:
        rng, theme, blocks = self.rng, self.theme, []
        chip = f"{self.mono};font-size:.92em;background:{theme.shade(0.09)};padding:.1em .25em;border-radius:4px"
        for _ in self._rows(3):
            if rng.random() < 0.2:
                size = f"font-size:{rng.uniform(1.1, 2) ** rng.choice([1, 1, 2]):.2f}em"
                blocks.append(
                    div(
                        self._label() + " " + self._label(),
                        f"{size};font-weight:{rng.choice([300, 400, 600, 700])}",
                    )
                )
            parts = []
            for _ in range(rng.randint(1, 5)):
                parts.append(self._stressed(self._sentence(), 0.2))
                if rng.random() < 0.4:
                    raised = span(
                        rng.choice([str(rng.randrange(40)), "2", "-3", "n"]),
                        "font-size:.75em;vertical-align:super;line-height:0",
                        "data-raised",
                    )
                    value = escape(self.texts.value_kind(rng)(rng))
                    extras = [
                        span(escape(self.texts.name(rng)), chip),
                        self._stressed(value, 0.6),
                        value,
                        self.symbols.icon(theme),
                        self._badge(),
                    ]
                    parts.append(
                        rng.choice(
                            [
                                *extras,
                                rng.choice(["10", "2", "x", "m", self.texts.word(rng)]) + raised,
                            ]
                        )
                    )
            bullet = self._chance(0.2, rng.choice(["• ", "• ", "- ", f"{rng.randint(1, 12)}. "]))
            blocks.append(
                div(bullet + " ".join(parts), f"margin-bottom:{rng.uniform(0.2, 1):.1f}em")
            )
        return "".join(blocks)

    def table(self) -> str:
        rng, theme = self.rng, self.theme
        makers = [self.texts.value_kind(rng) for _ in range(rng.randint(2, 8))]
        makers[rng.randrange(len(makers))] = lambda r: self.texts.label(r, self.language)
        sides = [rng.choice(["left", "left", "left", "right", "center"]) for _ in makers]
        border = rng.choice(
            ["border:0", f"border:{self._line()}", f"border:0;border-bottom:{self._line()}"]
        )
        cell = f"{border};padding:{rng.uniform(0, 0.6):.1f}em {rng.uniform(0.2, 1.2):.1f}em;color:inherit;background:none"
        zebra, lead, look = rng.random() < 0.3, rng.randrange(6), rng.getrandbits(32)
        rows = []
        for index in self._rows(1.5):
            values = [escape(make(rng)[:34]) if index else self._label() for make in makers]
            if index and lead < 3:
                symbol = [
                    self.symbols.status(),
                    self.symbols.icon(theme),
                    self.symbols.control(theme, "checkbox", look),
                ][lead]
                values[0] = f"{symbol} {values[0]}"
            cells = "".join(
                f'<td style="{cell};text-align:{side}">{self._stressed(value, 0.05)}</td>'
                for value, side in zip(values, sides)
            )
            style = (
                "font-weight:600"
                if not index
                else f"background:{theme.shade(0.05 * (zebra and index % 2))}"
            )
            chosen = index and rng.random() < 0.04
            rows.append(
                f'<tr {"data-area=selected" if chosen else ""} style="{self._selection(True) if chosen else style}">{cells}</tr>'
            )
        return f'<table style="border-collapse:collapse;white-space:nowrap;font:inherit;color:inherit;width:{rng.choice(["auto", "100%"])}">{"".join(rows)}</table>'

    def _selection(self, strong: bool = False) -> str:
        theme = self.theme
        full = f"background:{css(theme.accent)};color:{css(legible_on(theme.accent))}"
        soft = [f"background:{css(mix(theme.paper, theme.accent, 0.25))}"]
        if not strong:
            soft += [
                f"background:{theme.shade(0.13)}",
                f"background:{theme.shade(0.08)};box-shadow:inset 3px 0 {css(theme.accent)}",
            ]
        return self.rng.choice([full, *soft])

    def menu(self) -> str:
        rng, theme, rows = self.rng, self.theme, []
        lead, tree, keys = rng.randrange(4), rng.random() < 0.4, rng.random() < 0.4
        style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.15, 0.8):.2f}em;padding:{rng.uniform(0, 0.5):.1f}em;border-radius:{rng.choice([0, 5])}px"
        chosen = rng.randrange(12)
        for index in self._rows(1.4):
            symbol = (
                "" if not lead else self.symbols.status() if lead == 1 else self.symbols.icon(theme)
            )
            text = (
                escape(self.texts.path(rng).split("/")[-1])
                if tree and self.language == "en"
                else rng.choice([self._label(), self._sentence()[:60].split("&")[0]])
            )
            key = rng.choice([f"Ctrl+{rng.choice(['Shift+', 'Alt+', ''])}", "⌘", "⇧⌘", "⌥⌘"]) + chr(
                rng.randint(48, 90)
            )
            end = (
                span(escape(key), f"margin-left:auto;color:{theme.shade(0.55)}")
                if keys and rng.random() < 0.6
                else ""
            )
            indent = (
                span("", f"width:{rng.randrange(3)}em;flex:none")
                + self._chance(0.7, self.symbols.widget(theme, rng.choice(["open", "closed"])))
                if tree
                else ""
            )
            if lead == 3 and chosen % 3 == 0:
                symbol = self.symbols.control(theme, "checkbox", chosen + self.width) + symbol
            end += self._chance(0.15, self._badge())
            own = (
                (f"{style};{self._selection()}", "data-area=selected data-band")
                if index == chosen
                else (style, "")
            )
            rows.append(
                div(indent + symbol + span(text) + end, *own)
                + self._chance(0.06, div("", f"border-top:{self._line()};margin:.3em 0"))
            )
        return "".join(rows)

    def _button(self) -> str:
        rng, theme = self.rng, self.theme
        fill = rng.choice([theme.accent, hsv(rng.random(), 0.8, 0.8)])
        style = rng.choice(
            [
                f"background:{css(fill)};color:{css(legible_on(fill))}",
                f"border:{self._line()};background:{theme.shade(rng.uniform(0, 0.12))}",
                f"border:1px solid {css(fill)};color:{css(fill)};background:{css(mix(theme.paper, fill, rng.choice([0, 0.1])))}",
                f"background:{theme.shade(0.08)};color:{theme.shade(0.4)}",
            ]
        )
        shape = f"padding:{rng.uniform(0.05, 0.6):.2f}em {rng.uniform(0.3, 1.4):.1f}em;border-radius:{rng.choice([0, 3, 6, 30])}px"
        text = rng.choice([self._label()] * 5 + ["OK", str(rng.randrange(120))])
        return span(
            self._chance(0.2, self.symbols.icon(theme) + " ") + text,
            f"{style};{shape};display:inline-block",
        )

    def _badge(self) -> str:
        rng, theme = self.rng, self.theme
        colour = theme.colour(rng)
        look = rng.choice(
            [
                f"border:1px solid {colour};color:{colour};background:{theme.wash(rng)}",
                f"background:{theme.shade(0.12)}",
                f"border:{self._line()}",
            ]
        )
        text = rng.choice([escape(self.texts.name(rng)), self._label(), str(rng.randrange(99))])
        return span(
            text,
            f"{look};font-size:.85em;border-radius:{rng.choice([3, 30, 30])}px;padding:0 {rng.uniform(0.25, 0.7):.2f}em",
        )

    def title_bar(self) -> str:
        theme = self.theme
        tabs = [
            span(self._label()) + self._chance(0.5, self.symbols.widget(theme, "close"))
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

    def _field(self) -> str:
        rng, theme = self.rng, self.theme
        edge = rng.choices(
            [
                self._line(),
                f"{rng.choice([1, 2])}px solid {css(theme.accent)}",
                "1px solid #dc3545",
            ],
            [8, 1, 1],
        )[0]
        text = rng.choice(
            [self._label(), self._with_cursor(self.texts.value_kind(rng)(rng)), "&nbsp;"]
        )
        end = self._chance(
            0.4,
            span(
                self.symbols.widget(theme, rng.choice(["open", "open", "choose", "close"])),
                "margin-left:auto",
            ),
        )
        style = f"display:inline-flex;align-items:center;min-width:{rng.randint(5, 18)}em;{rng.choice(['border'] * 5 + ['border-bottom'])}:{edge};border-radius:{rng.choice([0, 4, 7])}px;padding:{rng.uniform(0.05, 0.5):.2f}em {rng.uniform(0.15, 0.7):.2f}em"
        return span(span(text, self._chance(0.3, f"color:{theme.shade(0.45)}")) + end, style)

    def form(self) -> str:
        rng, theme, rows = self.rng, self.theme, []
        style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.2, 0.8):.2f}em;margin:{rng.uniform(0.1, 0.8):.1f}em 0"
        for _ in self._rows(3):
            kind, look = (
                rng.choice(
                    [
                        "checkbox",
                        "checkbox",
                        "radio",
                        "radio",
                        "toggle",
                        "field",
                        "field",
                        "buttons",
                        "status",
                    ]
                ),
                rng.getrandbits(32),
            )
            for _ in range(rng.randint(1, 3)):
                if kind == "field":
                    inner = span(self._label() + rng.choice(["", ":", " *"])) + self._field()
                elif kind == "buttons":
                    inner = "".join(self._button() for _ in range(rng.randint(1, 4)))
                else:
                    pairs = [
                        [
                            self.symbols.status()
                            if kind == "status"
                            else self.symbols.control(theme, kind, look),
                            span(self._label(), "margin-right:1em"),
                        ]
                        for _ in range(rng.choice([1, 1, 2, 3]))
                    ]
                    inner = "".join(
                        part for pair in pairs for part in pair[:: -1 if look % 5 == 0 else 1]
                    )
                rows.append(div(inner, style))
            if rng.random() < 0.15:
                legend = f'<legend style="font:inherit;float:none;width:auto;padding:0 .2em">{self._label()}</legend>'
                rows[-1] = (
                    f'<fieldset data-band style="border:{self._line()};padding:.2em .6em">{legend}{rows[-1]}</fieldset>'
                )
            rows.append(
                self._chance(
                    0.3,
                    div(
                        self._sentence(),
                        f"font-size:.87em;color:{rng.choice([theme.shade(0.5), '#d33'])}",
                    ),
                )
            )
        return "".join(rows)

    def bars(self) -> str:
        rng, theme, rows = self.rng, self.theme, []
        for _ in self._rows(2):
            style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.3, 1.5):.1f}em;padding:{rng.uniform(0.1, 0.5):.1f}em;background:{theme.shade(rng.choice([0, 0.05, 0.1]))};{self._chance(0.6, f'border-bottom:{self._line()}')}"
            if rng.random() < 0.45:
                accent, chosen = css(theme.accent), rng.randrange(5)
                active = rng.choice(
                    [
                        f"box-shadow:inset 0 -2px {accent}",
                        f"box-shadow:inset 0 -2px {accent};color:{accent}",
                        self._selection() + ";border-radius:5px",
                        f"background:{theme.shade(0)};border:{self._line()};border-bottom:0",
                    ]
                )
                items = [
                    span(
                        self._label(),
                        f"padding:.35em .6em;{active if i == chosen else ''}",
                        "data-area=selected" * (i == chosen),
                    )
                    for i in range(rng.randint(3, 7))
                ]
            else:
                bar = span("", f"height:1.2em;border-left:{self._line()}")
                makers = (
                    [lambda: self.symbols.icon(theme)] * 5
                    + [lambda: span(self._label())] * 3
                    + [self._button, self._field, self._badge, self.symbols.status]
                )
                items = [
                    rng.choice(makers)() + self._chance(0.1, bar) for _ in range(rng.randint(4, 14))
                ]
            rows.append(div("".join(items), style))
        return "".join(rows)

    def cards(self) -> str:
        rng, theme, cards = self.rng, self.theme, []
        for _ in self._rows(4):
            width, height = rng.randint(60, 380), rng.randint(50, 220)
            art = rng.choice(
                [
                    drawings.chart(rng, theme, width, height),
                    drawings.picture(rng, width, height),
                    span(self.symbols.icon(theme), f"font-size:{rng.uniform(1.5, 4):.1f}em"),
                    "",
                ]
            )
            edge = rng.choice(
                [
                    f"border:{self._line()}",
                    f"background:{theme.wash(rng)}",
                    "box-shadow:0 1px 5px #0005",
                    f"border:1px solid {theme.colour(rng)};background:{theme.wash(rng)}",
                ]
            )
            title = div(self._label(), f"font-weight:600;font-size:{rng.uniform(1, 2):.1f}em")
            cards.append(
                div(
                    title + art + div(self._sentence()) + self._button(),
                    f"{edge};max-width:420px;padding:.8em;border-radius:{rng.choice([0, 6, 14])}px",
                )
            )
        return div("".join(cards), "display:flex;flex-wrap:wrap;gap:1em;align-items:start")

    def diagram(self) -> str:
        rng, theme = self.rng, self.theme
        nodes = [
            (x, y)
            for y in range(30, self.height, 90)
            for x in range(90, self.width, 210)
            if rng.random() < 0.6
        ]
        style = f"position:absolute;transform:translate(-50%,-50%);white-space:nowrap;padding:.4em .9em;border:1px solid {theme.colour(rng)};background:{theme.wash(rng)};border-radius:{rng.choice(['0', '6px', '50%'])}"
        boxes = "".join(
            div(self._label()[:18].split("&")[0], f"{style};left:{x}px;top:{y}px") for x, y in nodes
        )
        dots = self._chance(
            0.5,
            f"background:radial-gradient({theme.shade(0.4)} 1px,#0000 1.5px) 0 0/{rng.randint(12, 24)}px {rng.randint(12, 24)}px",
        )
        return div(
            drawings.edges(rng, theme, self.width, self.height, nodes) + boxes,
            f"position:relative;{dots}",
        )
