"""Group glyph outlines into runs of text. A run ends at a wide gap or at a vertical rule."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, components, connect, group_boxes
from .edges import Edges

WORD_GAP = 1.15  # in line heights: wider than a monospace space, narrower than table padding
MIN_HEIGHT_PX = 6  # the outline of the smallest legible letter


def find_lines(edges: Edges) -> tuple[Array, Array]:
    """Return the runs' boxes, and for each label of `edges` the run that owns it (or -1)."""
    for last_try in (False, False, True):
        kept = np.flatnonzero(~_debris(edges))
        boxes = edges.boxes[kept]
        group = _chain(boxes, edges)
        cuts = [] if last_try else list(_touching_lines(boxes, group, edges))
        if not cuts:
            break
        for x0, x1, y in cuts:
            edges.mask[y, x0:x1] = 0
        edges.labels, edges.boxes, edges.areas = components(edges.mask)
    lines = group_boxes(boxes, group)
    for _ in range(4):
        merged = _gather(lines, edges)
        if merged.max(initial=-1) + 1 == len(lines):
            break
        group, lines = merged[group], group_boxes(lines, merged)
    owner = np.full(len(edges.boxes) + 1, -1, np.int32)
    owner[kept + 1] = group
    return lines, owner


def _debris(edges: Edges) -> Array:
    """Flag specks, empty frames and separators."""
    widths, heights = (edges.boxes[:, 2:] - edges.boxes[:, :2]).T
    debris: Array = edges.areas < 2
    debris |= (heights > 3 * edges.unit) & (edges.areas < 0.02 * widths * heights)
    debris |= (heights > 1.8 * edges.unit) & (widths <= 3)
    return debris


def _side_by_side(boxes: Array, top: Array, bottom: Array, unit: float) -> tuple[Array, Array]:
    """Return the pairs (left, right) of near neighbours whose bands [top, bottom] meet."""
    pitch = max(unit / 5, 2)
    first, last = (top // pitch).astype(int), (bottom // pitch).astype(int)
    counts = last - first + 1
    index = np.repeat(np.arange(len(boxes)), counts)
    row = np.arange(len(index)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    order = np.lexsort((boxes[index, 0], row))
    index, row = index[order], row[order]
    pairs = [(index[:-k][same], index[k:][same]) for k in (1, 2) for same in [row[:-k] == row[k:]]]
    codes = np.unique(np.concatenate([a * len(boxes) + b for a, b in pairs]))
    return codes // max(len(boxes), 1), codes % max(len(boxes), 1)


def _divided(a: Array, b: Array, edges: Edges) -> Array:
    """Flag the pairs of boxes with a vertical rule between them.

    A rule that runs through a word, as an editor's margin line does, divides nothing.
    """
    divided = np.zeros(len(a), bool)
    middle = (a[:, 1] + a[:, 3] + b[:, 1] + b[:, 3]) / 4
    order = np.argsort(middle)
    middle = middle[order]
    for x0, y0, x1, y1 in edges.down.tolist():
        near = order[np.searchsorted(middle, y0) : np.searchsorted(middle, y1)]
        divided[near[(a[near, 2] <= x1 + 1) & (b[near, 0] >= x0 - 1)]] = True
    return divided & (b[:, 0] - a[:, 2] > 0.3 * edges.unit)


def _chain(boxes: Array, edges: Edges) -> Array:
    """Group neighbours of like height on one level."""
    heights, middle = boxes[:, 3] - boxes[:, 1], (boxes[:, 1] + boxes[:, 3]) / 2
    i, j = _side_by_side(boxes, middle - heights / 5, middle + heights / 5, edges.unit)
    tall, short = np.maximum(heights[i], heights[j]), np.minimum(heights[i], heights[j])
    linked = (tall <= 1.8 * short) & (abs(middle[i] - middle[j]) <= 0.33 * tall)
    linked &= boxes[j, 0] - boxes[i, 2] <= 0.8 * np.maximum(short, 0.8 * edges.unit)
    i, j = i[linked], j[linked]
    free = ~_divided(boxes[i], boxes[j], edges)
    return connect(len(boxes), i[free], j[free])


def _touching_lines(boxes: Array, group: Array, edges: Edges) -> Iterator[tuple[int, int, int]]:
    """Yield (x0, x1, y) cuts between lines that a descender or a bracket has tied together."""
    lines = group_boxes(boxes, group)
    heights = lines[:, 3] - lines[:, 1]
    for x0, y0, x1, y1 in lines[heights > max(1.6 * edges.unit, 2 * MIN_HEIGHT_PX)].tolist():
        reach = int(0.5 * edges.unit)
        left, right = max(x0 - reach, 0), x1 + reach
        profile = np.count_nonzero(edges.mask[y0:y1, left:right], axis=1)
        above, below = np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1]
        depth = profile / np.maximum(np.minimum(above, below), 1)
        margin = int(max(0.6 * edges.unit, MIN_HEIGHT_PX - 1))
        depth[:margin] = depth[-margin:] = 1
        # Big letters and icons have waists too. Two lines show by whole glyphs on either side.
        near = boxes[
            (boxes[:, 3] > y0) & (boxes[:, 1] < y1) & (boxes[:, 2] > left) & (boxes[:, 0] < right)
        ]
        near = near[near[:, 3] - near[:, 1] >= margin]
        while depth.min() < 0.35:
            row = int(depth.argmin())
            depth[max(row - margin, 0) : row + margin] = 1
            whole = (near[:, 3] <= y0 + row + 2) | (near[:, 1] >= y0 + row - 1)
            thin = profile[row] < 0.12 * above[row] and x1 - x0 > 2 * (y1 - y0)
            if whole.mean() >= 0.4 or thin:
                yield x0, x1, y0 + row


def _gather(lines: Array, edges: Edges) -> Array:
    """Join the pieces of each line, and give each dot, accent or underscore to one line."""
    widths, heights = (lines[:, 2:] - lines[:, :2]).T
    reach = 0.3 * heights
    i, j = _near(lines, reach, edges.unit)
    swap = heights[j] > heights[i]
    host, guest = np.where(swap, j, i), np.where(swap, i, j)
    a, b, size, small = lines[host], lines[guest], heights[host], heights[guest]
    gap = np.maximum(a[:, 0] - b[:, 2], b[:, 0] - a[:, 2])
    overlap = np.minimum(a[:, 3], b[:, 3]) - np.maximum(a[:, 1], b[:, 1])
    close = gap <= np.maximum(WORD_GAP * size.clip(edges.unit, 1.45 * edges.unit), 0.55 * size)

    comma = (widths[guest] < 0.5 * size) & (b[:, 3] > a[:, 3]) & (overlap < 0.6 * small)
    mark = small < np.where(comma, 0.7, 0.55) * size
    # An icon or a heading beside smaller text must not swallow it as if it were punctuation.
    text = (small >= 0.7 * edges.unit) & (size > 1.9 * edges.unit)
    text &= (widths[guest] > 1.5 * small) | (widths[host] < 1.5 * size)
    level = overlap >= 0.6 * small
    accent = (
        (b[:, 1] < a[:, 1]) & (overlap >= -0.15 * size) & (widths[guest] < 1.2 * size) & (gap < 0)
    )
    foot = (b[:, 3] > a[:, 3]) & (overlap >= -0.25 * size)
    foot &= (small <= np.maximum(0.25 * size, 3)) | (overlap > 0)
    foot &= (widths[guest] < 2.5 * size) | (gap > -0.5 * size)
    joins = close & ~(text & (small < 0.7 * size)) & (level | mark & (accent | foot))
    # The halves of a colon or of an equals sign, with no letter near enough to hold them.
    halves = (gap < 0) & (overlap >= -0.3 * edges.unit) & (size < 0.5 * edges.unit)
    halves &= np.maximum(widths[i], widths[j]) <= 2 * np.minimum(widths[i], widths[j]) + 1
    twins = (abs(a[:, ::2] - b[:, ::2]).max(axis=1) <= 1) & (widths[guest] > 0.6 * edges.unit)
    halves |= twins & (overlap >= -0.45 * edges.unit) & (size < 0.35 * edges.unit)
    counters = (
        (a[:, :2] <= b[:, :2]).all(axis=1)
        & (a[:, 2:] >= b[:, 2:]).all(axis=1)
        & (widths[guest] < size)
    )
    joins |= halves | counters
    joins &= ~_divided(lines[i], lines[j], edges)

    # A mark between two lines goes to the one that it overlaps most, or it would tie them.
    ranked = np.flatnonzero(joins & mark)
    ranked = ranked[np.lexsort((gap[ranked], -overlap[ranked], guest[ranked]))]
    best = ranked[np.unique(guest[ranked], return_index=True)[1]]
    chosen = np.concatenate([np.flatnonzero(joins & ~mark), best])
    return connect(len(lines), host[chosen], guest[chosen])


def _near(lines: Array, reach: Array, unit: float) -> tuple[Array, Array]:
    """Return the pairs (left, right) of boxes within `reach` vertically and a word gap sideways."""
    top, bottom = lines[:, 1] - reach, lines[:, 3] + reach
    order = np.argsort(top)
    counts = np.searchsorted(top[order], bottom[order]) - np.arange(len(lines)) - 1
    first = np.repeat(np.arange(len(lines)), counts)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    i, j = order[first], order[second]
    size = np.maximum(np.maximum(lines[i, 3] - lines[i, 1], lines[j, 3] - lines[j, 1]), unit)
    close = np.maximum(lines[i, 0] - lines[j, 2], lines[j, 0] - lines[i, 2]) <= WORD_GAP * size
    i, j = i[close], j[close]
    swap = lines[j, 0] < lines[i, 0]
    return np.where(swap, j, i), np.where(swap, i, j)
