"""Panes of prose, controls and pictures. Each returns more HTML than its pane holds."""

from html import escape

from . import clutter, drawings
from .parts import Pane, div, span
from .texts import single
from .themes import css


def prose(pane: Pane) -> str:
    rng, theme, blocks = pane.rng, pane.theme, []
    chip = f"{pane.mono};font-size:.92em;background:{theme.shade(0.09)};padding:.1em .25em;border-radius:4px"
    # A list's bullet, which a browser draws large and well apart, is no radio button.
    look = f"-webkit-text-stroke-width:{rng.uniform(0, 0.12):.2f}em;margin:0 {rng.random():.1f}em"
    disc = pane.chance(0.25, span("•", look) + " ")
    for _ in pane.rows(3):
        if rng.random() < 0.2:
            size = f"font-size:{rng.uniform(1.1, 2) ** rng.choice([1, 1, 2]):.2f}em"
            blocks.append(
                div(
                    pane.label() + " " + pane.label(),
                    f"{size};font-weight:{rng.choice([300, 400, 600, 700])}",
                )
            )
        parts = []
        for _ in range(1 if disc else rng.randint(1, 5)):
            parts.append(pane.stressed(pane.sentence(), 0.2))
            if rng.random() < 0.4:
                raised = span(
                    rng.choice(
                        [
                            *(str(rng.randrange(n)) for n in (10, 10, 100)),
                            f"-{rng.randrange(10)}",
                            "n",
                        ]
                    ),
                    f"font-size:{rng.uniform(0.7, 0.85):.2f}em;vertical-align:{rng.choice(['super', '.35em', '.45em'])};line-height:0",
                    "data-raised",
                )
                value = escape(pane.texts.value_kind(rng)(rng))
                extras = [
                    span(escape(pane.texts.name(rng)), chip),
                    pane.stressed(value, 0.6),
                    value,
                    pane.symbols.icon(theme),
                    pane.badge(),
                ]
                parts.append(
                    rng.choice(
                        [
                            *extras,
                            str(rng.randrange(20)) + raised,
                            rng.choice(["10", "2", "x", "m", pane.texts.word(rng)]) + raised,
                        ]
                    )
                )
        bullet = disc or pane.chance(0.2, rng.choice(["• ", "- ", f"{rng.randint(1, 12)}. "]))
        blocks.append(div(bullet + " ".join(parts), f"margin-bottom:{rng.uniform(0.2, 1):.1f}em"))
    return "".join(blocks)


def table(pane: Pane) -> str:
    rng, theme = pane.rng, pane.theme
    makers = [pane.texts.value_kind(rng) for _ in range(rng.randint(2, 8))]
    makers[rng.randrange(len(makers))] = lambda r: pane.texts.label(r, pane.language)
    sides = [rng.choice(["left", "left", "left", "right", "center"]) for _ in makers]
    border = rng.choice(
        ["border:0", f"border:{pane.line()}", f"border:0;border-bottom:{pane.line()}"]
    )
    cell = f"{border};padding:{rng.uniform(0, 0.7):.1f}em {rng.uniform(0.2, rng.choice([1.2, 3])):.1f}em;color:inherit;background:none"
    zebra, lead, look = rng.random() < 0.3, rng.randrange(6), rng.getrandbits(32)
    # A program's coloured rows are no one's highlighter.
    tints = [theme.wash(rng) for _ in range(3)] * (rng.random() < 0.2)
    if rng.random() < 0.4:
        makers.insert(rng.randint(1, len(makers)), single)
        sides.append("left")
    gauged = rng.randrange(len(makers)) if rng.random() < 0.35 else None
    # A heading in the accent's colour is not selected.
    head = pane.chance(0.25, pane.selection(True))
    rows = []
    for index in pane.rows(1.5):
        values = [escape(make(rng)[:34]) if index else pane.label() for make in makers]
        if index and gauged is not None:
            values[gauged] = clutter.gauge(pane, look) + f" {rng.randrange(100)}%" * (look % 4 == 0)
        if index and lead < 3:
            symbol = [
                pane.symbols.status(),
                pane.symbols.icon(theme),
                pane.symbols.control(theme, "checkbox", look),
            ][lead]
            values[0] = f"{symbol} {values[0]}"
        cells = "".join(
            f'<td style="{cell};text-align:{side}">{pane.stressed(value, 0.05)}</td>'
            for value, side in zip(values, sides)
        )
        style = (
            f"font-weight:600;{head}"
            if not index
            else f"background:{rng.choice([*tints, theme.shade(0.05 * (zebra and index % 2))])}"
        )
        chosen = index and rng.random() < 0.04
        rows.append(
            f'<tr {"data-area=selected" if chosen else ""} style="{pane.selection(True) if chosen else style}">{cells}</tr>'
        )
    return f'<table style="border-collapse:collapse;white-space:nowrap;font:inherit;color:inherit;width:{rng.choice(["auto", "100%"])}">{"".join(rows)}</table>'


def menu(pane: Pane) -> str:
    rng, theme, rows = pane.rng, pane.theme, []
    lead, tree, keys = rng.randrange(4), rng.random() < 0.4, rng.random() < 0.4
    style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.15, 0.8):.2f}em;padding:{rng.uniform(0, 0.5):.1f}em;border-radius:{rng.choice([0, 5])}px"
    chosen = rng.randrange(12)
    for index in pane.rows(1.4):
        symbol = (
            "" if not lead else pane.symbols.status() if lead == 1 else pane.symbols.icon(theme)
        )
        text = (
            escape(pane.texts.path(rng).split("/")[-1])
            if tree and pane.language == "en"
            else rng.choice([pane.label(), pane.sentence()[:60].split("&")[0]])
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
            + pane.chance(0.7, pane.symbols.widget(theme, rng.choice(["open", "closed"])))
            if tree
            else ""
        )
        if lead == 3 and chosen < 8:
            both = pane.symbols.control(theme, "checkbox", chosen + pane.width) + symbol
            symbol = (
                span(both, f"display:flex;align-items:center;gap:{chosen % 4}px")
                if chosen % 3
                else span(both.replace("padding:1px", "padding:1px;margin:-1px"), "display:flex")
            )
        end += pane.chance(0.15, pane.badge())
        own = (
            (f"{style};{pane.selection()}", "data-area=selected data-band")
            if index == chosen
            else (style, "")
        )
        rows.append(
            div(indent + symbol + span(text) + end, *own)
            + pane.chance(0.06, div("", f"border-top:{pane.line()};margin:.3em 0"))
        )
    return "".join(rows)


def form(pane: Pane) -> str:
    rng, theme, rows = pane.rng, pane.theme, []
    style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.2, 0.8):.2f}em;margin:{rng.uniform(0.1, 0.8):.1f}em 0"
    for _ in pane.rows(3):
        kind, look = (
            rng.choice(
                [
                    "checkbox",
                    "checkbox",
                    "radio",
                    "radio",
                    "toggle",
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
                inner = "".join(
                    span(pane.command() + rng.choice(["", ":", " *"])) + pane.field()
                    for _ in range(rng.randint(1, 2))
                )
            elif kind == "buttons":
                inner = "".join(pane.button() for _ in range(rng.randint(1, 4)))
            else:
                pairs = [
                    [
                        pane.symbols.status()
                        if kind == "status"
                        else pane.symbols.control(theme, kind, look),
                        span(pane.command(), "margin-right:1em"),
                    ]
                    for _ in range(rng.choice([1, 1, 2, 3]))
                ]
                inner = "".join(
                    part for pair in pairs for part in pair[:: -1 if look % 5 == 0 else 1]
                )
            rows.append(div(inner, style))
        if rng.random() < 0.15:
            legend = f'<legend style="font:inherit;float:none;width:auto;padding:0 .2em">{pane.label()}</legend>'
            rows[-1] = (
                f'<fieldset data-band style="border:{pane.line()};padding:.2em .6em">{legend}{rows[-1]}</fieldset>'
            )
        rows.append(
            pane.chance(
                0.3,
                div(
                    pane.sentence(),
                    f"font-size:.87em;color:{rng.choice([theme.shade(0.5), '#d33'])}",
                ),
            )
        )
    return "".join(rows)


def bars(pane: Pane) -> str:
    rng, theme, rows = pane.rng, pane.theme, []
    for _ in pane.rows(2):
        style = f"display:flex;align-items:center;white-space:nowrap;gap:{rng.uniform(0.3, 1.5):.1f}em;padding:{rng.uniform(0.1, 0.5):.1f}em;background:{theme.shade(rng.choice([0, 0.05, 0.1]))};{pane.chance(0.6, f'border-bottom:{pane.line()}')}"
        if rng.random() < 0.45:
            accent, chosen = css(theme.accent), rng.randrange(5)
            active = rng.choice(
                [
                    f"box-shadow:inset 0 -2px {accent}",
                    f"box-shadow:inset 0 -2px {accent};color:{accent}",
                    pane.selection() + ";border-radius:5px",
                    f"background:{theme.shade(0)};border:{pane.line()};border-bottom:0",
                ]
            )
            items = [
                span(
                    pane.label(),
                    f"padding:.35em .6em;{active if i == chosen else ''}",
                    "data-area=selected" * (i == chosen),
                )
                for i in range(rng.randint(3, 7))
            ]
        elif rng.random() < 0.3:  # small icons in a close row are like ideographs
            style += f";gap:{rng.randint(1, 8)}px"
            items = [pane.symbols.picture() for _ in range(rng.randint(4, 24))]
        else:
            bar = span("", f"height:1.2em;border-left:{pane.line()}")
            makers = (
                [lambda: pane.symbols.icon(theme)] * 5
                + [lambda: span(pane.command())] * 3
                + [pane.button, pane.field, pane.badge, pane.symbols.status]
                + [lambda: clutter.gauge(pane, rng.getrandbits(32))]
            )
            items = [
                rng.choice(makers)() + pane.chance(0.1, bar) for _ in range(rng.randint(4, 14))
            ]
        rows.append(div("".join(items), style))
    return "".join(rows)


def _plot(pane: Pane, width: int, height: int) -> str:
    rng, ink = pane.rng, pane.theme.shade(0.9)
    tick = f'<svg style="display:inline;width:6px;height:.6em"><path d="M2 .5h4" stroke="{ink}"/></svg>'
    step, unit = rng.choice([1, 2, 5, 10, 20, 250]), rng.choice(["", "", "%", "k", ".5"])
    labels = "".join(div(f"{step * n}{unit}{tick}") for n in range(height // 40, -1, -1))
    axis = "display:flex;flex-direction:column;justify-content:space-between;text-align:right"
    title = f'<svg style="flex:none;width:1.4em;height:{height}px"><text transform="rotate(-90)" x=-{height} y=1em fill="{ink}">{pane.label()}</text></svg>'
    legend = "".join(div(drawings.swatch(rng) + pane.label()) for _ in range(rng.randrange(4)))
    parts = [
        pane.chance(0.5, title),
        div(labels, axis),
        drawings.chart(rng, pane.theme, width, height),
    ]
    return div("".join(parts), "display:flex") + legend


def plot(pane: Pane) -> str:
    frame = pane.chance(0.6, f"outline:1px solid {pane.theme.shade(0.9)}")
    html = _plot(pane, max(pane.width - 120, 60), max(pane.height - 110, 50))
    return div(pane.label(), "text-align:center") + html.replace(
        "display:block;", f"display:block;{frame};"
    )


def cards(pane: Pane) -> str:
    rng, theme, cards = pane.rng, pane.theme, []
    for _ in pane.rows(4):
        width, height = rng.randint(60, 380), rng.randint(50, 220)
        art = rng.choice(
            [
                _plot(pane, width, height),
                _plot(pane, width, height),
                drawings.picture(rng, width, height),
                span(pane.symbols.icon(theme), f"font-size:{rng.uniform(1.5, 4):.1f}em"),
                "",
            ]
        )
        edge = rng.choice(
            [
                f"border:{pane.line()}",
                f"background:{theme.wash(rng)}",
                "box-shadow:0 1px 5px #0005",
                f"border:1px solid {theme.colour(rng)};background:{theme.wash(rng)}",
            ]
        )
        title = div(pane.label(), f"font-weight:600;font-size:{rng.uniform(1, 2):.1f}em")
        cards.append(
            div(
                title + art + div(pane.sentence()) + pane.button(),
                f"{edge};max-width:420px;padding:.8em;border-radius:{rng.choice([0, 6, 14])}px",
            )
        )
    return div("".join(cards), "display:flex;flex-wrap:wrap;gap:1em;align-items:start")


def diagram(pane: Pane) -> str:
    rng, theme = pane.rng, pane.theme
    nodes = [
        (x, y)
        for y in range(30, pane.height, 90)
        for x in range(90, pane.width, 210)
        if rng.random() < 0.6
    ]
    style = f"position:absolute;transform:translate(-50%,-50%);white-space:nowrap;padding:.4em {rng.uniform(0.3, 1):.1f}em;border:1px solid {theme.colour(rng)};background:{theme.wash(rng)};border-radius:{rng.choice(['0', '6px', '50%'])}"
    boxes = "".join(
        div(
            pane.label()[:18].split("&")[0] + drawings.inlet(rng, theme),
            f"{style};left:{x}px;top:{y}px",
        )
        for x, y in nodes
    )
    dots = pane.chance(
        0.5,
        f"background:radial-gradient({theme.shade(0.4)} 1px,#0000 1.5px) 0 0/{rng.randint(12, 24)}px {rng.randint(12, 24)}px",
    )
    return div(
        drawings.edges(rng, theme, pane.width, pane.height, nodes) + boxes,
        f"position:relative;{dots}",
    )
