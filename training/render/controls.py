"""Checkboxes, radio buttons and toggles: those of component libraries, and our own drawings."""

from random import Random

from .themes import Theme, css, hsv, mix

STATES = {"checkbox": ("[ ]", "[x]"), "radio": ("( )", "(•)"), "toggle": ("[off]", "[on]")}
PLAIN = {"checkbox": "<input type=checkbox {on}>", "radio": "<input type=radio {on}>"}
_LABELLED = {
    kind: f'<input id={{id}} type={kind} {{on}}><label for={{id}} style="margin-left:20px;height:15px"></label>'
    for kind in PLAIN
}
#: Component libraries: the style sheet, and the markup of each control.
LIBRARIES: dict[str, dict[str, str]] = {
    "bootstrap/dist/css/bootstrap.min.css": {
        "checkbox": '<input class="form-check-input m-0" type=checkbox {on}>',
        "radio": '<input class="form-check-input m-0" type=radio {on}>',
        "toggle": '<span class="form-switch p-0 d-flex"><input class="form-check-input m-0" type=checkbox {on}></span>',
    },
    "@picocss/pico/css/pico.min.css": PLAIN | {"toggle": "<input type=checkbox role=switch {on}>"},
    "daisyui/daisyui.css": {
        "checkbox": '<input type=checkbox class="checkbox checkbox-sm checkbox-primary" {on}>',
        "radio": '<input type=radio class="radio radio-sm" {on}>',
        "toggle": '<input type=checkbox class="toggle toggle-sm toggle-success" {on}>',
    },
    "uikit/dist/css/uikit.min.css": {
        kind: f'<input class="uk-{kind} uk-margin-remove" type={kind} {{on}}>' for kind in PLAIN
    },
    "element-theme-chalk/lib/index.css": {
        kind: f'<span class="el-{kind}__input is-{{on}}"><span class=el-{kind}__inner></span></span>'
        for kind in PLAIN
    }
    | {"toggle": '<span class="el-switch is-{on}"><span class=el-switch__core></span></span>'},
    "spectre.css/dist/spectre.min.css": {
        kind: f'<label class=form-{name} style="margin:0;padding-right:0"><input type={tag} {{on}}><i class=form-icon></i></label>'
        for kind, name, tag in [("checkbox",) * 3, ("radio",) * 3, ("toggle", "switch", "checkbox")]
    },
    "@blueprintjs/core/lib/css/blueprint.css": {
        kind: f'<label class="bp6-control bp6-{name}" style="margin:0;display:flex"><input type={tag} {{on}}><span class=bp6-control-indicator style="margin-top:0;margin-right:0"></span></label>'
        for kind, name, tag in [("checkbox",) * 3, ("radio",) * 3, ("toggle", "switch", "checkbox")]
    },
    "98.css/dist/98.css": _LABELLED,
    "xp.css/dist/XP.css": _LABELLED,
    "7.css/dist/7.css": _LABELLED,
}
HELD_OUT_LIBRARIES: dict[str, dict[str, str]] = {
    "semantic-ui-css/semantic.min.css": {
        kind: f'<span class="ui {name} checkbox"><input type={tag} {{on}}><label></label></span>'
        for kind, name, tag in [
            ("checkbox", "", "checkbox"),
            ("radio", "radio", "radio"),
            ("toggle", "toggle", "checkbox"),
        ]
    },
    "carbon-components/css/carbon-components.min.css": {
        "checkbox": '<input class=bx--checkbox type=checkbox {on}><label class=bx--checkbox-label style="padding-left:18px"></label>',
        "radio": "<input class=bx--radio-button type=radio {on}><label class=bx--radio-button__label style=margin:0><span class=bx--radio-button__appearance style=margin:0></span></label>",
        "toggle": "<input class=bx--toggle-input type=checkbox {on}><label class=bx--toggle-input__label><span class=bx--toggle__switch style=margin:0></span></label>",
    },
    "@materializecss/materialize/dist/css/materialize.min.css": {
        "checkbox": '<label><input type=checkbox class=filled-in {on}><span style="padding-left:22px"></span></label>',
        "radio": '<label><input type=radio class=with-gap {on}><span style="padding-left:25px"></span></label>',
        "toggle": "<span class=switch><label><input type=checkbox {on}><span class=lever></span></label></span>",
    },
}


TICKS = (
    "M4 8.3l2.8 2.8l5.2-6",
    "M4.3 8.6l2.5 3l4.8-7.2",
    "M3.3 8l3.2 3.5l6.3-7",
    "M4 7l3.5 4l7-9.5",
    "M4.5 7.5l2.3 4l4.7-8",
)


def svg(width: float, height: float, ems: float, shapes: str) -> str:
    size = f"width:{ems * width / height:.2f}em;height:{ems:.2f}em"
    return f'<svg viewBox="0 0 {width} {height}" style="{size}">{shapes}</svg>'


def stroke(path: str, colour: str, width: float) -> str:
    return f'<path d="{path}" fill=none stroke="{colour}" stroke-width={width:.1f} stroke-linecap=round />'


def box(design: Random, theme: Theme, kind: str, on: bool) -> str:
    """Draw a checkbox or radio button, in the range of the native and the usual web designs."""
    radius = 8 if kind == "radio" else design.choice([0, 1, 2, 3, 4])
    edge = theme.shade(design.choice([0.1, 0.15, 0.25, 0.4, 0.6, 0.9, -0.1]))
    fill = design.choice([*map(theme.shade, (0, 0, 0.08, 0.22, -0.08)), "#fff", "#e8e8e8"])
    width = design.choice([1, 1, 1.3, 2])
    ems, weight = design.triangular(0.8, 1.8, 1.1), design.uniform(1.2, 2.8)
    filled, dot = design.random() < 0.5, design.uniform(2.4, 5)
    accent = design.choice([css(theme.accent)] * 4 + [theme.shade(0.8)])
    plain = "#222" if fill in ("#fff", "#e8e8e8") else css(theme.ink)
    mark = design.choice(["#fff", "#fff", css(theme.paper)] if filled else [accent, plain, plain])
    tick, solid = design.choice(TICKS), design.random() < 0.08 and not filled
    if edge == fill == theme.shade(0):
        edge = theme.shade(0.3)
    if on and (filled or mark == accent):
        edge, fill = accent, accent if filled else fill
    side = 16 - width
    shapes = f'<rect x={width / 2} y={width / 2} width={side} height={side} rx={radius} fill="{fill}" stroke="{edge}" stroke-width={width} />'
    if on and (kind == "radio" or solid):  # KDE fills a smaller square in place of a tick
        shapes += f'<rect x={8 - dot} y={8 - dot} width={2 * dot} height={2 * dot} rx={radius if kind == "radio" else 0} fill="{mark}"/>'
    elif on:
        shapes += stroke(tick, mark, weight)
    return svg(16, 16, ems, shapes)


def toggle(design: Random, theme: Theme, on: bool) -> str:
    width, ems = design.triangular(25, 44, 29), design.uniform(1, 2.2)
    accent = design.choice(
        [theme.accent, theme.accent, (52, 199, 89), hsv(design.random(), 0.7, 0.7)]
    )
    off = design.choice([theme.shade(design.uniform(0.07, 0.5))] * 3 + ["#e9e9ea"])
    inset, knob, edge = 0.5, design.uniform(5, 7.6), design.choice(["none", "none", "#0002"])
    fill, ball = css(accent) if on else off, design.choice(["#fff", "#fff", "#eee"])
    style = design.choice(["filled", "filled", "filled", "outlined", "slim"])
    if style == "outlined":
        knob, ball = design.uniform(3.6, 5.4), design.choice(["#fff", css(theme.paper)])
        if not on:
            edge, fill, ball = (
                theme.shade(0.7),
                theme.shade(design.uniform(0, 0.15)),
                theme.shade(0.7),
            )
    elif style == "slim":
        inset, knob = design.uniform(2, 5), 7.4
        fill, ball = (css(mix(accent, theme.paper, 0.5)), css(accent)) if on else (off, "#f4f4f4")
    corner, x = design.choice([8] * 6 + [2]), width - 8 if on else 8
    shapes = f'<rect x=.5 y={inset} width={width - 1} height={16 - 2 * inset} rx={min(corner, 8 - inset)} fill="{fill}" stroke="{edge}"/>'
    shapes += f'<rect x={x - knob} y={8 - knob} width={2 * knob} height={2 * knob} rx={corner} fill="{ball}" stroke="#000{design.randrange(5)}" stroke-width=.7 />'
    if design.random() < 0.15 and on:
        shapes += f'<g transform="translate({x - 5} 3) scale(.62)">{stroke(TICKS[0], fill, 2)}</g>'
    return svg(width, 16, ems, shapes)
