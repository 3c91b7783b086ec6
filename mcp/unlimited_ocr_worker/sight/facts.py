"""A thing that was seen, and the words and colours to tell it by."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

from ..ocr.lines import Colour, Edges, Line, joined

#: The name of each range of hues, with the degree at which it ends.
HUES = (
    *((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (195, "cyan")),
    *((255, "blue"), (290, "purple"), (335, "pink"), (360, "red")),
)


@dataclass(frozen=True)
class Fact:
    """The members are those of the core's `Seen`."""

    kind: str
    box: Edges
    text: str = ""
    colour: str = ""
    origin: str = ""
    near: str = ""


def chroma(colour: Sequence[float]) -> float:
    return max(colour) - min(colour)


def colour_name(colour: Colour) -> str:
    hue = 360 * colorsys.rgb_to_hsv(*colour)[0]
    return next(name for end, name in HUES if hue <= end)


def in_order(lines: Sequence[Line]) -> list[Line]:
    """Sort row by row, each from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.place.y):
        if not rows or line.place.y - rows[-1][0].place.y > 0.5 * line.place.size:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.place.x0)]


def text_in(lines: Sequence[Line], box: Edges) -> str:
    """Return the words that lie in the box, or mostly in it."""
    x0, y0, x1, y1 = box
    level = [line for line in lines if y0 <= line.place.y - 0.3 * line.place.size <= y1]
    parts = (
        joined([word for word in line.words if x0 <= (word.xs[0] + word.xs[-1]) / 2 <= x1])
        for line in in_order(level)
    )
    return " ".join(" ".join(parts).split())


def distance(box: Edges, x: float, y: float) -> float:
    return abs(complex(max(box[0] - x, x - box[2], 0), max(box[1] - y, y - box[3], 0)))


def nearest(lines: Sequence[Line], x: float, y: float) -> Line | None:
    return min(
        (line for line in lines if line.words),
        key=lambda line: distance(line.box, x, y),
        default=None,
    )
