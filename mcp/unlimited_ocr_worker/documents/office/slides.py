"""What the formats of presentations share: the order of a slide's shapes, and where it ends."""

from __future__ import annotations

from typing import NamedTuple
from xml.etree.ElementTree import Element

#: The text of a slide that is put between each two.
SLIDE_BREAK = "slidebreak7c1f09d2e5b84a63"


class Shape(NamedTuple):
    element: Element
    x0: float
    y0: float
    x1: float
    y1: float
    title: bool
    #: A picture or a panel must not tie together the texts that lie on it.
    has_text: bool

    def is_outside(self, width: float, height: float) -> bool:
        return self.x1 < 0 or self.y1 < 0 or self.x0 > width or self.y0 > height


def hidden_slides(numbers: list[int]) -> list[str]:
    return [f"Hidden slides are included: {', '.join(map(str, numbers))[:200]}."] * bool(numbers)


def in_reading_order(shapes: list[Shape]) -> list[Element]:
    """The title comes first. The rest is read from top to bottom, and then from the left."""
    rest = [
        s if s.has_text else s._replace(x1=s.x0 + 1, y1=s.y0 + 1) for s in shapes if not s.title
    ]
    return [shape.element for shape in (*(s for s in shapes if s.title), *_ordered(rest))]


def _ordered(shapes: list[Shape]) -> list[Shape]:
    bands: list[list[Shape]] = []
    for band in _split(shapes, across=True):
        if bands and _heads(bands[-1], band):
            bands[-1] += band
        else:
            bands.append(band)
    parts = bands if len(bands) > 1 else _split(shapes, across=False)
    if len(parts) < 2:
        return sorted(shapes, key=lambda shape: (shape.y0, shape.x0))
    return [shape for part in parts for shape in _ordered(part)]


def _split(shapes: list[Shape], across: bool) -> list[list[Shape]]:
    """Cut wherever no shape is in the way. The margins of text boxes often overlap a little."""
    parts: list[list[Shape]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.y0 if across else shape.x0):
        start, end = (shape.y0, shape.y1) if across else (shape.x0, shape.x1)
        margin = 0.1 * (end - start)
        if start + margin >= reach:
            parts.append([])
        parts[-1].append(shape)
        reach = max(reach, end - margin)
    return parts


def _heads(above: list[Shape], band: list[Shape]) -> bool:
    """Say whether each of a row of low boxes is the heading of a column under it."""
    columns = {len(_split(shapes, across=False)) for shapes in (above, band, above + band)}
    heights = [max(shape.y1 - shape.y0 for shape in shapes) for shapes in (above, band)]
    return len(columns) == 1 and min(columns) > 1 and heights[1] > 1.8 * heights[0]
