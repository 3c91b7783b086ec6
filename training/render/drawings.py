"""Charts, pictures and diagrams: what is neither text nor a mark that a person drew."""

import math
from itertools import pairwise
from random import Random

from .themes import Theme, css, hsv

DASHES = ("", "", "2 2", "6 3", "8 3 2 3")


def _colour(rng: Random) -> str:
    return css(hsv(rng.random(), rng.uniform(0.3, 1), rng.uniform(0.3, 1)))


def _paint(rng: Random, colour: str) -> tuple[str, str]:
    """Return what an SVG must define for a fill, and the fill: plain, hatched or dotted."""
    if rng.random() < 0.6:
        return "", colour
    name, side = f"p{rng.getrandbits(32)}", rng.randint(3, 12)
    tile = rng.choice(["M0 0V9", "M0 0V9M0 0H9", "M1 1h1", "M0 2h3M5 7h3"])
    return (
        f'<pattern id={name} viewBox="0 0 9 9" width={side} height={side} patternUnits=userSpaceOnUse patternTransform=rotate({rng.choice([0, 45, 90, 135])})>'
        f'<path d="{tile}" stroke="{colour}" stroke-linecap=square stroke-width={rng.uniform(2, 5):.1f} /></pattern>',
        f"url(#{name})",
    )


def swatch(rng: Random) -> str:
    """Return a legend's key, which is no checkbox and no dash."""
    defined, paint = _paint(rng, colour := _colour(rng))
    shape = rng.choice(
        [
            f'<rect x=12 y=1 width=10 height=10 fill="{paint}" stroke="{colour}"/>',
            f'<path d="M0 6H22" stroke="{colour}" stroke-width=2 stroke-dasharray="{rng.choice(DASHES)}"/>',
        ]
    )
    return f'<svg style="display:inline;width:24px;height:12px">{defined}{shape}</svg>'


def chart(rng: Random, theme: Theme, width: int, height: int) -> str:
    shapes, kind = [], rng.choice(["line", "line", "bar", "bar", "scatter", "pie"])
    if kind != "pie" and rng.random() < 0.7:
        shapes += [
            f'<path d="M0 {y}H{width}" stroke="{theme.shade(0.15)}"/>' for y in range(0, height, 37)
        ]
    for series in range(rng.randint(1, 3)):
        colour, count, y = _colour(rng), rng.randint(2, 6) ** 2, rng.uniform(0, height)
        points = [
            (width * (i + 0.5) / count, y := min(max(y + rng.gauss(0, height / 6), 4), height - 4))
            for i in range(count)
        ]
        if kind == "line":
            path = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
            shapes.append(
                f'<polyline points="{path}" fill=none stroke="{colour}" stroke-width={rng.uniform(1, 3)} stroke-dasharray="{rng.choice(DASHES)}"/>'
            )
        elif kind == "bar":
            defined, paint = _paint(rng, rng.choice([colour, theme.shade(0.9)]))
            shapes.append(defined)
            shapes += [
                f'<rect x={x - series * width / count * 0.3} y={y} width={width / count * 0.4} height={height} fill="{paint}" stroke="{colour}"/>'
                for x, y in points
            ]
        elif kind == "scatter":
            size, fill = rng.uniform(1.5, 5), rng.choice([colour, "none"])
            shapes += [
                f'<circle cx={rng.gauss(x, 30):.0f} cy={rng.gauss(y, 30):.0f} r={size} fill="{fill}" stroke="{colour}"/>'
                for x, y in points * rng.randint(1, 12)
            ]
        else:
            radius = min(width, height) * 0.36
            arc = f"{2 * math.pi * radius * (1 - series / 3.3)} 9999"
            shapes.append(
                f'<circle cx=50% cy=50% r={radius} fill=none stroke="{colour}" stroke-width={radius * rng.uniform(0.1, 0.6)} stroke-dasharray="{arc}"/>'
            )
    return _svg(width, height, "".join(shapes), "data-area=drawing")


def picture(rng: Random, width: int, height: int) -> str:
    """Return soft and hard shapes that stand in for a photo or an illustration."""
    shapes = [f'<rect width=100% height=100% fill="{_colour(rng)}"/>']
    for _ in range(rng.randint(6, 50)):
        x, y, reach = rng.uniform(0, width), rng.uniform(0, height), rng.uniform(2, 12) ** 2
        curve = " ".join(f"{rng.gauss(0, reach):.0f}" for _ in range(6))
        paint = f'fill="{rng.choice([_colour(rng), "none"])}" stroke="{_colour(rng)}" stroke-width={rng.uniform(0, 4):.1f}'
        shapes.append(
            f'<path d="M{x:.0f} {y:.0f}c{curve}z" {paint} opacity={rng.uniform(0.3, 1):.1f} />'
        )
    return _svg(width, height, "".join(shapes), "data-area=drawing")


def edges(rng: Random, theme: Theme, width: int, height: int, nodes: list[tuple[int, int]]) -> str:
    """Return the thin arrows of a diagram, which must not be taken for a person's."""
    colour = theme.shade(rng.uniform(0.5, 1))
    shapes = f'<marker id=m refX=7 refY=3 markerWidth=8 markerHeight=6 orient=auto><path d="M0 0L8 3L0 6z" fill="{colour}"/></marker>'
    for (x0, y0), (x1, y1) in pairwise(nodes):
        path = f"M{x0} {y0}Q{rng.choice([x0, (x0 + x1) / 2])} {(y0 + y1) / 2} {x1} {y1 - 18}"
        shapes += f'<path d="{path}" fill=none stroke="{colour}" stroke-width={rng.uniform(1, 1.6):.1f} marker-end="url(#m)"/>'
    return _svg(width, height, shapes, "")


def inlet(rng: Random, theme: Theme) -> str:
    """Return an arrow that ends at the side of a diagram's box, close to its label."""
    colour, (side, turn) = (
        theme.shade(rng.uniform(0.5, 1)),
        rng.choice([("right", 0), ("left", 180)]),
    )
    head = rng.uniform(6, 12)
    return (
        f'<svg style="position:absolute;{side}:100%;top:calc(50% - 10px);width:50px;height:20px;rotate:{turn}deg">'
        f'<path d="M0 {rng.choice([10, 10, 2, 18])}Q25 10 45 10" fill=none stroke="{colour}" stroke-width={rng.uniform(1, 2):.1f} />'
        f'<path d="M50 10l-{head} -{head * 0.45}v{head * 0.9}z" fill="{colour}"/></svg>'
    )


def _svg(width: int, height: int, shapes: str, area: str) -> str:
    return f'<svg {area} style="display:block;flex:none;width:{width}px;height:{height}px">{shapes}</svg>'
