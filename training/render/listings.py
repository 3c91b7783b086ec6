"""Panes of monospace text. Each returns more HTML than its pane holds."""

import re
from collections.abc import Callable
from html import escape
from random import Random

from .parts import Pane, div, span
from .texts import terse
from .themes import css, hsv, legible_on

TOKEN = re.compile(r"\w+|\s+|.")


def code(pane: Pane) -> str:
    rng, theme = pane.rng, pane.theme
    palette = ["inherit", *(theme.colour(rng) for _ in range(4))]
    first = rng.choice([None, 1, rng.randrange(999)])
    diff, guides = rng.random() < 0.4, rng.random() < 0.3
    # Editors can show each space as a faint dot.
    dot = f"radial-gradient(circle,{theme.shade(rng.uniform(0.2, 0.5))} {rng.uniform(0.04, 0.09):.2f}em,#0000 .12em)"
    space = span(" ", f"background:{dot}") if rng.random() < 0.15 else " "
    after_sign = " " * rng.randrange(5)
    gutter = f"display:inline-block;width:3em;text-align:right;color:{theme.shade(rng.uniform(0.3, 0.7))};padding-right:{rng.uniform(0.3, 1):.1f}em;margin-right:{rng.uniform(0.4, 2):.1f}em;{pane.chance(0.3, f'border-right:{pane.line()}')}"
    # Beside the numbers stand a compiler's bar, or an editor's breakpoints and folds.
    bar, margin = pane.chance(0.12, rng.choice(["| ", "| ", "│ "])), rng.random() < 0.3
    sign_colour = f"color:{rng.choice([*palette[:2], theme.shade(0.55)])}"
    lines = pane.texts.code(rng, len(pane.rows()))
    if rng.random() < 0.3:
        lines = [rng.choice([line, terse(rng), terse(rng)]) for line in lines]
    rows = []
    for number, line in enumerate(lines):
        text = line.lstrip()
        indent = line[: len(line) - len(text)][:16]
        if space != " ":
            indent = space * len(indent)
        elif guides:
            indent = indent.replace(
                "    ", span("    ", f"box-shadow:inset 1px 0 {theme.shade(0.2)}")
            )
        html = "".join(
            span(pane.stressed(escape(token), 0.03), f"color:{palette[sum(token.encode()) % 5]}")
            if token[0].isalnum()
            else span(escape(token).replace(" ", space), sign_colour)
            for token in TOKEN.findall(text)
        )
        if rng.random() < 0.04:
            html = pane.with_cursor(text)
        sign = rng.choice("+-  ") + after_sign if diff else ""
        fill = pane.chance(0.8 if sign.strip() else 0.03, f"background:{theme.wash(rng)}")
        count = "" if first is None else span(str(first + number), gutter)
        if margin:
            fold = pane.symbols.widget(theme, rng.choice(["open", "closed", "expand", "fold"]))
            icon = pane.chance(0.25, rng.choice([fold, fold, pane.symbols.icon(theme)]))
            count += span(span(icon, "font-size:.8em"), "display:inline-block;width:1.4em")
        fill += pane.chance(
            0.05, f";box-shadow:inset 0 0 0 {rng.randint(1, 2)}px {theme.shade(0.1)}"
        )
        rows.append(div(f"{count}{bar}{sign}{indent}{html} ", fill, "data-band"))
    return div("".join(rows), f"white-space:pre;{pane.mono}")


def terminal(pane: Pane) -> str:
    rng, rows = pane.rng, []
    colours = ["inherit"] * 5 + [pane.theme.colour(rng) for _ in range(rng.randint(0, 4))]
    columns = [
        (pane.texts.value_kind(rng), rng.randint(6, 20), rng.choice("<<>")) for _ in range(8)
    ]
    tabular, stress = rng.random() < 0.3, rng.choice([0.02, 0.06, 0.25])
    prompts = rng.choice([0.05, 0.4])
    inverse = f"background:{pane.theme.shade(0.85)};color:{pane.theme.shade(0)}"
    for _ in pane.rows(1.1):
        if tabular:
            text = " ".join(f"{make(rng)[:width]:{side}{width}}" for make, width, side in columns)
        elif pane.language != "en" and rng.random() < 0.7:
            text = pane.texts.sentence(rng, pane.language)
        else:
            text = "" if rng.random() < 0.08 else pane.texts.output(rng)
        html = "".join(
            span(pane.stressed(escape(part), stress), f"color:{rng.choice(colours)}")
            if part.strip()  # an underlined space would be an underscore
            else part
            for part in re.split(r"( +|[()])", text)
        )
        if tabular and rng.random() < 0.3:  # a coloured cell's spaces are no block
            html = " ".join(_cell(pane, *column) for column in columns)
        if rng.random() < prompts:  # a sign in a colour of its own is still no icon
            look = f"color:{pane.theme.colour(rng)};font-weight:{rng.choice([400, 700])}"
            html = (
                span(escape(rng.choice("$$??>%#--++!*❯✓✗")), look) + " " * rng.randint(1, 3) + html
            )
        elif rng.random() < 0.04:  # a prompt's coloured segments, or an editor's keys
            html = "".join(_segment(pane) for _ in range(rng.randint(1, 3))) + " " + html
        rows.append(
            rng.choices([html, pane.with_cursor(text), span(escape(text), inverse)], [30, 6, 1])[0]
        )
    return div("\n".join(rows), f"white-space:pre;{pane.chance(0.8, pane.mono)}")


def _cell(pane: Pane, make: Callable[[Random], str], width: int, side: str) -> str:
    fill = hsv(pane.rng.random(), pane.rng.random(), pane.rng.uniform(0.3, 1))
    look = pane.chance(0.4, f"background:{css(fill)};color:{css(legible_on(fill))}")
    return span(escape(f"{make(pane.rng)[:width]:{side}{width}}"), look)


def _segment(pane: Pane) -> str:
    rng, theme = pane.rng, pane.theme
    if rng.random() < 0.4:
        key = rng.choice(["^", "^", "M-", "F"]) + rng.choice("OOGXWRKUJTC_1")
        inverse = f"background:{theme.shade(0.85)};color:{theme.shade(0)}"
        return f"{span(key, inverse)} {pane.label()}  "
    fill = hsv(rng.random(), rng.random(), rng.uniform(0.3, 1))
    point = f"background:{css(fill)};clip-path:polygon(0 0,100% 50%,0 100%)"
    text = escape(rng.choice([pane.texts.path, pane.texts.word])(rng))
    return span(f" {text} ", f"background:{css(fill)};color:{css(legible_on(fill))}") + span(
        " ", point
    )


def styles(pane: Pane) -> str:
    """An inspector's list of settings, in which those that are overridden are struck out."""
    rng, theme, rows = pane.rng, pane.theme, []
    look, colour = rng.getrandbits(32), theme.colour(rng)
    for _ in pane.rows():
        name = span(escape(pane.texts.name(rng)), f"color:{colour}")
        value = escape(pane.texts.value_kind(rng)(rng))
        box = span(pane.symbols.control(theme, "checkbox", look), "font-size:.8em")
        struck = pane.chance(0.5, "text-decoration:line-through")
        rows.append(div(f"{box} {span(f'{name}: {value};', struck)}"))
    return div("".join(rows), f"white-space:pre;{pane.chance(0.8, pane.mono)}")


def lookalikes(pane: Pane) -> str:
    """Names and codes, mostly in the fonts of interfaces, where some glyphs are drawn alike."""
    rng = pane.rng
    forms = ["{}"] * 12 + ['"{}":', "{}:", "({})", "/{}", "{},", "{}.", "[{}]", "{}="]

    def row() -> str:
        parts = (rng.choice(forms).format(pane.texts.lookalike(rng)) for _ in range(12))
        return "".join(
            pane.stressed(escape(part), 0.06) + rng.choice([" ", " ", " ", "     "])
            for part in parts
        )

    rows = "\n".join(row() for _ in pane.rows(1.1))
    return div(rows, f"white-space:pre;{pane.chance(0.25, pane.mono)}")


def framed(pane: Pane) -> str:
    """A text-mode window, whose frame is drawn with characters."""
    across, down, *corners = list(pane.rng.choice(["─│┌┐└┘", "─│╭╮╰╯", "═║╔╗╚╝"]))
    columns, colour = (
        max(int(pane.width / pane.size / 0.62) - 4, 20),
        f"color:{pane.theme.colour(pane.rng)}",
    )
    side, pad = span(down, colour, "data-rule=down"), pane.rng.choice(["", " "])
    rows = [
        side
        + escape(
            (pad + pane.texts.output(pane.rng))
            .encode("ascii", "ignore")
            .decode()[: columns - 1]
            .ljust(columns)
        )
        + side
        for _ in pane.rows(1.6)
    ]
    title = f" {pane.texts.word(pane.rng)} "
    ends = [
        corners[0] + across * 2,
        across * (columns - 2 - len(title)) + corners[1],
        corners[2] + across * columns + corners[3],
    ]
    start, end, bottom = (span(part, colour, "data-rule=across") for part in ends)
    return div(
        "\n".join([start + title + end, *rows, bottom]),
        f"white-space:pre;line-height:1.17;{pane.mono}",
    )
