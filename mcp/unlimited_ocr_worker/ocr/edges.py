"""Turn a screen capture into glyph outlines and rules.

Edges do not care whether text is dark or light, or what lies behind it. Long straight ones are
borders, which are reported as rules and taken out, so that what is left is glyphs and icons.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array, components, kernel, outline_boxes, weighted_median

GLYPH_STEP = 20  # levels between neighbouring pixels; the dimmest comments in editors give 30
PANEL_STEP = 4  # side bars differ from the editor by as little as 7 levels
RINGING = 0.2  # JPEG echoes stay below this share of the edge that causes them
MAX_CELL_PX = 24
RULE_HEIGHTS = 2.6  # a straight edge this many glyphs long is no part of a glyph


@dataclass
class Edges:
    mask: Array
    labels: Array
    boxes: Array
    areas: Array
    #: The usual height of a glyph, in pixels.
    unit: float
    across: Array
    down: Array


def steps(image: Array) -> tuple[Array, Array]:
    """Return each pixel's change to its right and downwards. Hue counts less than brightness."""
    dx = np.zeros(image.shape[:2], np.uint8)
    dy = np.zeros_like(dx)
    if min(dx.shape) > 1:
        planes = [cv2.convertScaleAbs(plane, alpha=0.55) for plane in cv2.split(image)[::2]]
        for plane in (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), *planes):
            cv2.max(dx[:, :-1], cv2.absdiff(plane[:, 1:], plane[:, :-1]), dx[:, :-1])
            cv2.max(dy[:-1], cv2.absdiff(plane[1:], plane[:-1]), dy[:-1])
    return dx, dy


def find_edges(dx: Array, dy: Array, step: Array) -> Edges:
    """`step` is the greater of `dx` and `dy`."""
    floor = cv2.convertScaleAbs(cv2.dilate(step, kernel(9, 9)), alpha=RINGING)
    mask = cv2.bitwise_and(cv2.compare(step, floor, cv2.CMP_GT), _above(step, GLYPH_STEP))
    del floor
    labels, boxes, areas = components(mask)
    unit = _glyph_height(boxes, areas)
    length = int(max(24, RULE_HEIGHTS * unit))
    spared = [box for box in _large_glyphs(boxes, length, unit) if not _is_frame(mask, box)]
    across, across_erased = _erase_rules(mask, dy, dx, spared, length, vertical=False)
    down, down_erased = _erase_rules(mask, dx, dy, spared, length, vertical=True)
    if len(across_erased) or len(down_erased):
        del labels
        labels, boxes, areas = components(mask)
    for label in {
        *_corners(labels, boxes, areas, across_erased, down_erased),
        *_echoes(step, boxes, unit),
    }:
        x0, y0, x1, y1 = boxes[label - 1]
        mask[y0:y1, x0:x1][labels[y0:y1, x0:x1] == label] = 0
        areas[label - 1] = 0
    return Edges(mask, labels, boxes, areas, unit, across, down)


def _above(values: Array, level: int) -> Array:
    return cv2.threshold(values, level, 255, cv2.THRESH_BINARY)[1]


def _erase_rules(
    mask: Array, rise: Array, along: Array, spared: list[list[int]], length: int, vertical: bool
) -> tuple[Array, Array]:
    """Return the boxes of the rules in one direction, and of those strong enough for `mask`."""
    shape = kernel(length, 1) if vertical else kernel(1, length)
    cores = cv2.erode(
        _above(rise, PANEL_STEP), shape, borderType=cv2.BORDER_CONSTANT, borderValue=[0]
    )
    for x0, y0, x1, y1 in spared:
        cores[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2] = 0
    boxes = outline_boxes(cores)
    if vertical:
        boxes, cores, mask, rise, along = boxes[:, [1, 0, 3, 2]], cores.T, mask.T, rise.T, along.T
    rules, erased = [], []
    for x0, y0, x1, y1 in boxes.tolist():
        left, right = max(x0 - length // 2, 0), x1 + length // 2
        rows = []
        for y in range(y0, min(y1, y0 + 12)):
            inside = np.flatnonzero(cores[y, x0:x1])
            span = slice(max(x0 + inside[0] - length // 2, 0), x0 + inside[-1] + 1 + length // 2)
            sides = along[y : y + 2, span]
            # The first letter of a highlight stands against its edge, so one side is never even.
            crisp = vertical and (sides <= 2).mean(axis=1).max() > 0.9
            if crisp or _is_even(rise[y, span], sides.max(axis=0)):
                rows.append((y, span))
        if not rows:
            continue
        rules.append((left, rows[0][0], min(right, mask.shape[1]), rows[-1][0] + 1))
        if any(mask[y, span].mean() > 100 for y, span in rows):
            erased.append(rules[-1])
            for y, span in rows:  # glyphs that cross the rule keep their own edges
                mask[y, span][along[y, span] <= np.maximum(rise[y, span] // 3, GLYPH_STEP)] = 0
    order = [1, 0, 3, 2] if vertical else [0, 1, 2, 3]
    found, strong = (np.array(some, np.int32).reshape(-1, 4)[:, order] for some in (rules, erased))
    return found, strong


def _is_even(rise: Array, along: Array) -> bool:
    """Tell a rule from JPEG noise, or from the feet of bold letters, which line up but vary."""
    usual = float(np.partition(rise, len(rise) // 2)[len(rise) // 2])
    steady = (along <= 0.2 * usual + 1) & (rise > 0.6 * usual) & (rise < 1.5 * usual)
    return bool(np.count_nonzero(steady) > 0.7 * len(rise)) and not _is_typed(rise < 0.5 * usual)


def _is_typed(broken: Array) -> bool:
    """A row of `=` or `-` can be nearly solid, but it breaks at every cell."""
    steps = np.diff(np.flatnonzero(broken[1:] & ~broken[:-1]))
    if len(steps) < 5 or not 5 <= (usual := np.median(steps)) <= MAX_CELL_PX:
        return False
    return bool((abs(steps - usual) <= 1).sum() * usual > 0.7 * len(broken))


def _corners(
    labels: Array, boxes: Array, areas: Array, across: Array, down: Array
) -> Iterator[int]:
    """Yield the labels of what erasing left of frames: their corners and short sides."""
    for axis, rules in enumerate((across, down)):
        side = 1 - axis
        for rule in rules.tolist():
            for end, outwards in ((rule[axis], -1), (rule[axis + 2], 1)):
                window = [
                    slice(max(end - 5, 0), end + 3),
                    slice(max(rule[side] - 2, 0), rule[side + 2] + 2),
                ]
                for label in set(labels[window[side], window[axis]].ravel().tolist()) - {0}:
                    box = boxes[label - 1].tolist()
                    flush = (
                        min(abs(box[side] - rule[side]), abs(box[side + 2] - rule[side + 2])) <= 2
                    )
                    width, height = box[2] - box[0], box[3] - box[1]
                    beyond = (box[axis + 1 + outwards] - end) * outwards > 0 or min(
                        width, height
                    ) <= 4
                    if flush and beyond and areas[label - 1] <= 5 * (width + height):
                        yield label


def _echoes(step: Array, boxes: Array, unit: float) -> Iterator[int]:
    """Yield the labels of specks that are far weaker than an edge in their JPEG block."""
    small = np.flatnonzero((boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 0.55 * unit)
    for index, (x0, y0, x1, y1) in zip(small.tolist(), boxes[small].tolist()):
        peak = int(step[y0:y1, x0:x1].max())
        if peak < 45 and peak < 0.33 * step[max(y0 - 8, 0) : y1 + 8, max(x0 - 8, 0) : x1 + 8].max():
            yield index + 1


def _glyph_height(boxes: Array, areas: Array) -> float:
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    likely = (heights >= 6) & (widths <= 12 * heights) & (heights <= 8 * widths)
    if not likely.any():
        return 12.0
    # Capping each shape's weight stops one frame or picture from outvoting the text.
    weights = np.minimum(areas / heights.clip(1), 30)
    return weighted_median(heights[likely], weights[likely])


def _is_frame(mask: Array, box: list[int]) -> bool:
    """A table's cell with a short word in it is as empty as a big letter, but wide and square."""
    x0, y0, x1, y1 = box
    return bool(x1 - x0 > 1.2 * (y1 - y0) and mask[[y0, y1 - 1], x0:x1].mean(axis=1).min() > 230)


def _large_glyphs(boxes: Array, length: int, unit: float) -> list[list[int]]:
    """Find the letters of big headings, whose stems are as long as rules.

    Unlike buttons and cards they hold no text, and they stand close beside their like.
    """
    x0, y0, x1, y1 = boxes.T
    widths, heights = x1 - x0, y1 - y0
    sized = (heights > 0.5 * length) & (widths < 4 * heights) & (heights < 14 * widths)
    legible = heights > 0.6 * unit
    peers = boxes[sized]
    holds = [(legible & (x0 > a) & (y0 > b) & (x1 < c) & (y1 < d)).sum() for a, b, c, d in peers]
    peers = peers[np.array(holds) <= 2]
    widths, heights = (peers[:, 2:] - peers[:, :2]).T
    found = []
    for box in peers[np.maximum(heights, widths) >= length].tolist():
        left, top, right, bottom = box
        height = bottom - top
        gaps = np.maximum(peers[:, 0] - right, left - peers[:, 2])
        level = np.minimum(abs(peers[:, 3] - bottom), abs(peers[:, 1] - top)) < 0.1 * height
        alike = (heights > 0.6 * height) & (heights < 1.6 * height)
        if (level & alike & (gaps > -0.2 * height) & (gaps < 0.5 * height)).any():
            found.append(box)
    return found
