"""Find the flat shapes of a screen: cards, bars, buttons and fields, and the lines between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..arrays import Array, Box, components
from ..ocr.lines import Colour, Edges
from ..pixels import (
    CLEAN_LEVELS,
    apart,
    area,
    around,
    commonest,
    covers,
    grown,
    holds,
    inside,
    middle,
    noise,
    strongest,
    window,
)
from ..scene import Scene
from .elements import Element, find_elements

#: A thinner shape is a line or a border.
LEAST_SIDE_PX = 7
LEAST_LINE_PX = 28
#: The share of its box that a shape's outline must take in. A circle takes 0.79.
FULL = 0.74
#: A picture has detail all over a square of this side. Text and icons have flat ground in theirs.
PICTURE_PX = 17
#: With less of it flat than this, an image is a photo, whose flat patches are chance.
FLAT_SHARE = 0.35


def survey(scene: Scene) -> list[Element]:
    """Return all the elements of a scene. The first is the page itself."""
    image, elements = scene.image, find_elements(scene)
    page = Element("page", (0, 0, image.shape[1], len(image)), commonest(image[::3, ::3]))
    levels = noise(image)
    # Whether each pixel is like the one on its right, and like the one below it.
    padded = cv2.copyMakeBorder(image, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    across, down = (
        strongest(cv2.absdiff(image, other)) <= levels
        for other in (padded[:-1, 1:], padded[1:, :-1])
    )
    flat = across & down
    if flat.mean() < FLAT_SHARE:
        return [page, *elements]
    taken = [grown(one.box, 2) for one in elements if one.kind != "drawing"]
    if levels == CLEAN_LEVELS:
        elements += _pictures(flat, [one.box for one in elements])
    taken += [one.box for one in elements if one.kind == "picture"]
    panels = _visible(page, _joined(list(_panels(image, flat, taken, levels))), levels)
    lines = [*_lines(image, across, down, levels)]
    for line in _lines(image.swapaxes(0, 1), down.T, across.T, levels):
        x0, y0, x1, y1 = line.box
        lines.append(line._replace(box=(y0, x0, y1, x1)))
    taken += [one.box for one in elements if one.kind == "drawing"]
    lines = [
        line
        for line in lines
        if not any(covers(box, line.box) for box in taken)
        and not any(_is_rim(line.box, panel) for panel in panels)
    ]
    return [page, *panels, *lines, *elements]


def _pictures(flat: Array, taken: Sequence[Edges]) -> Iterator[Element]:
    detail: Array = (~flat).view(np.uint8)
    for box in taken:
        window(detail, grown(box, 2))[:] = 0
    detail = cv2.morphologyEx(detail, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    detail = cv2.morphologyEx(detail, cv2.MORPH_OPEN, np.ones((PICTURE_PX,) * 2, np.uint8))
    detail = cv2.morphologyEx(detail, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    for x0, y0, x1, y1 in components(detail > 0)[1].tolist():
        yield Element("picture", (x0, y0, x1, y1))


def _panels(image: Array, flat: Array, taken: Sequence[Edges], levels: int) -> Iterator[Element]:
    labels, boxes = components(flat, connectivity=4)
    large = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= LEAST_SIDE_PX - 1
    for index in np.flatnonzero(large).tolist():
        x0, y0, x1, y1 = boxes[index].tolist()
        box = inside((x0, y0, x1 + 1, y1 + 1), image)
        if any(covers(other, box) for other in taken):
            continue
        own = labels[y0:y1, x0:x1] == index + 1
        square = np.ones((LEAST_SIDE_PX - 2,) * 2, np.uint8)
        if not cv2.erode(own.view(np.uint8), square, borderValue=[0]).any():
            continue  # a frame, however large
        contours = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        outline = contours[0][0]
        # What a panel holds may reach its edge and bite into it, but its corners stay.
        hull = cv2.contourArea(cv2.convexHull(outline))
        if hull < FULL * (x1 - x0 - 1) * (y1 - y0 - 1) or cv2.contourArea(outline) < hull / 2:
            continue
        step = int(own.size**0.5) // 200 + 1
        sample = image[y0:y1:step, x0:x1:step][own[::step, ::step]]
        fill = commonest(sample if sample.size else image[y0:y1, x0:x1][own])
        radius = min(int(own[0].argmax()), int(own[:, 0].argmax()))
        yield _bordered(image, Element("panel", box, fill, radius=radius), levels)


def _is_blend(colour: Colour, one: Colour, other: Colour) -> bool:
    return all(min(a, b) <= c <= max(a, b) for a, b, c in zip(one, other, colour))


def _rim(strip: Array, fill: Colour, levels: int) -> tuple[Colour, int] | None:
    """Return the colour and width of the border, if any, at the start of a side's strip."""
    colours = [tuple(row) for row in np.median(strip, axis=1).astype(int).tolist()]
    # A border that does not lie on whole pixels starts with a blend.
    start = int(len(colours) > 1 and _is_blend(colours[0], fill, colours[1]))
    colour, contrast = colours[start], apart(colours[start], fill)
    ends = (i for i in range(start, len(colours)) if apart(colours[i], colour) > contrast / 3)
    if not (width := next(ends, 0)) or contrast <= 2 * levels:
        return None
    # Smoothing only blends the two sides, and a shadow fades. A border has a colour of its own.
    fades = apart(colours[width - 1], colours[width]) < contrast / 4
    beyond = colours[min(width + 1, len(colours) - 1)]
    return None if fades or _is_blend(colour, fill, beyond) else (colour, width)


def _bordered(image: Array, panel: Element, levels: int) -> Element:
    x0, y0, x1, y1 = inside(panel.box, image)
    xs, ys = (np.linspace(a, b - 1, 13)[3:-3].astype(int) for a, b in ((x0, x1), (y0, y1)))
    reach = LEAST_SIDE_PX
    strips = (
        image[ys, max(x0 - reach, 0) : x0].swapaxes(0, 1)[::-1],
        image[max(y0 - reach, 0) : y0, xs][::-1],
        image[ys, x1 : x1 + reach].swapaxes(0, 1),
        image[y1 : y1 + reach, xs],
    )
    assert panel.colour
    rims = [_rim(strip, panel.colour, levels) for strip in strips if len(strip)]
    if len(rims) < 3 or not all(rims):
        return panel
    colour, width = sorted(filter(None, rims), key=lambda rim: (rim[1], rim[0]))[1]
    box, radius = inside(grown(panel.box, width), image), panel.radius and panel.radius + width
    return panel._replace(box=box, border=colour, border_px=width, radius=radius)


def _joined(panels: list[Element]) -> list[Element]:
    """The cells of a table, or the rows of a card, are one panel with lines across it."""
    for axis in (0, 1):
        rows: dict[object, list[Element]] = {}
        for panel in sorted(panels, key=lambda panel: panel.box[axis]):
            key = panel.box[1 - axis], panel.box[3 - axis], panel.colour, panel.border_px
            row = rows.setdefault(key, [])
            if row and panel.box[axis] - row[-1].box[axis + 2] < 3 * (not panel.border_px):
                row[-1] = row[-1]._replace(box=around(row[-1].box, panel.box))
            else:
                row.append(panel)
        panels = [panel for row in rows.values() for panel in row]
    return panels


def _visible(page: Element, panels: list[Element], levels: int) -> list[Element]:
    """Leave out a shape that has the colour of what it lies on, and no border."""
    kept = [page]
    for panel in sorted(panels, key=lambda panel: -area(panel.box)):
        under = next(one for one in reversed(kept) if holds(one.box, *middle(panel.box)))
        assert panel.colour and under.colour
        if panel.border or apart(panel.colour, under.colour) > levels:
            kept.append(panel)
    return kept[1:]


def _lines(image: Array, along: Array, onward: Array, levels: int) -> Iterator[Element]:
    """Yield the level lines: a long step in colour, and another just below it."""
    for x0, y0, x1, y1 in _runs(along[1:] & ~onward[:-1]):
        if y1 - y0 > LEAST_SIDE_PX:
            continue
        for top in range(y0 + 1, y1 + 1):
            strip = image[top - 1 : top + LEAST_SIDE_PX, x0 : x1 : (x1 - x0) // 9]
            if len(strip) < 3:
                break
            above, colour, *below = map(tuple, np.median(strip, axis=1).astype(int).tolist())
            width = next((i + 1 for i, c in enumerate(below) if apart(c, colour) > levels), 0)
            sides = above, below[width - 1] if width else colour
            plain = min(apart(colour, side) for side in sides) > 4 * levels
            if plain and not _is_blend(colour, *sides):
                yield Element("line", (x0, top, min(x1 + 1, image.shape[1]), top + width), colour)
                break


def _runs(mask: Array) -> list[Box]:
    """Return the long level runs of a mask, bridged where another line crosses them."""
    runs: Array = np.ascontiguousarray(mask).view(np.uint8)
    if not runs.size:
        return []
    runs = cv2.morphologyEx(runs, cv2.MORPH_OPEN, np.ones((1, LEAST_LINE_PX + 1), np.uint8))
    runs = cv2.morphologyEx(runs, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    boxes: list[Box] = components(runs > 0)[1].tolist()
    return boxes


def _is_rim(line: Edges, panel: Element) -> bool:
    """Say whether the line is a panel's border, or only the gap beside the panel."""
    core = grown(panel.box, -panel.border_px - 1)
    near = covers(grown(panel.box, LEAST_SIDE_PX), line) and not holds(core, *middle(line))
    thickness = min(line[2] - line[0], line[3] - line[1])
    return near and (bool(panel.border) or thickness > 2)
