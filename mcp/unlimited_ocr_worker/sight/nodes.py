"""The nodes of a diagram: closed, convex shapes with their text in the middle."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array, Box
from ..ocr.lines import Edges, Line, Word, usual_size
from ..pixels import around, covers, grown, holds, inside, middle

#: A node's fill is flat to within this many levels, and its rim differs by more.
FLAT_LEVELS = 14
#: How far a node's side may be from its text.
REACH_EMS = 7
MAX_NAME_CHARS = 60
#: A cylinder's cap, or a subroutine's side, is no deeper than this.
CAP_EMS = 2.2
#: Letters whose middles are further apart belong to different texts.
APART_EMS = 1.4
#: More things than this beside a shape are the text of a page.
MOST_CROSSINGS = 6
#: Less than this share of a drawn shape differs from its mirror images.
LOPSIDED = 0.1
#: A frame that is no more than this taller than its text may be a label's.
TAG_EMS = 1.0
_LETTERS = re.compile(r"[^\W_](?:.*[^\W_])?")


@dataclass(frozen=True, eq=False)
class Node:
    #: The corners of its fill's convex hull, as x and y.
    hull: Array
    #: The box and the size of its text.
    text: Edges
    em: float

    @property
    def box(self) -> Box:
        x, y, width, height = cv2.boundingRect(self.hull)
        return x, y, x + width, y + height

    def holds(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(self.hull, (float(x), float(y)), False) >= 0


def word_runs(lines: Sequence[Line]) -> Iterator[Line]:
    """Yield each run of close words. Rims and arrows in a line are read as signs, and part it."""
    for line in lines:
        em, runs = line.place.size, list[list[Word]]()
        for word in line.words:
            if found := _LETTERS.search(word.text):
                xs = word.xs[slice(*found.span())] if len(word.xs) == len(word.text) else word.xs
                if not runs or xs[0] - runs[-1][-1].xs[-1] > APART_EMS * em:
                    runs.append([])
                runs[-1].append(Word(found[0], xs, word.chance))
        for run in runs:
            x0, x1 = run[0].xs[0] - 0.3 * em, run[-1].xs[-1] + 0.3 * em
            yield Line(line.place.between(x0, x1), tuple(run))


def centred(image: Array, lines: Sequence[Line]) -> list[tuple[Line, float]]:
    """Return the lines that lie midway between two rims, and how far those are."""
    lines = [line for line in lines if len(line.text) <= MAX_NAME_CHARS]
    if len(lines) < 2:
        return []
    x0, x1, y, em = np.array([(n.place.x0, n.place.x1, n.place.y, n.place.size) for n in lines]).T
    rows = (y - 0.35 * em).astype(int).clip(0, len(image) - 1)[:, None]
    steps = np.arange(int(REACH_EMS * min(usual_size(lines), 48)) + 1)
    gaps = []
    for start, way in ((x0 - 0.25 * em, -1), (x1 + 0.25 * em, 1)):
        columns = (start.astype(int)[:, None] + way * steps).clip(0, image.shape[1] - 1)
        ray = image[rows, columns, 1].astype(np.int16)
        differs = abs(ray - ray[:, :1]) > FLAT_LEVELS
        gaps.append(np.where(differs.any(axis=1), differs.argmax(axis=1), np.nan))
    even = np.flatnonzero(abs(gaps[0] - gaps[1]) < 0.8 * em).tolist()
    found = ((lines[i], float(max(gaps[0][i], gaps[1][i]))) for i in even)
    return [(line, gap) for line, gap in found if _is_walled(image, line, gap)]


def _is_walled(image: Array, line: Line, gap: float) -> bool:
    """A rim goes on above or below the letters, where a neighbouring word does not."""
    place = line.place
    x, half = int((place.x0 + place.x1) / 2), int((place.x1 - place.x0) / 2 + gap + place.size / 2)
    for y in (int(place.y - 0.88 * place.size), int(place.y + 0.3 * place.size)):
        if 0 <= y < len(image) and 0 <= x < image.shape[1]:
            row = image[y, max(x - half, 0) : x + half, 1].astype(np.int16)
            walls = np.flatnonzero(abs(row - row[min(x, half)]) > FLAT_LEVELS) - min(x, half)
            after = int(np.searchsorted(walls, 0))
            left, right = (
                walls[after - 1 : after + 1].tolist() if 0 < after < len(walls) else (0, 0)
            )
            if abs(left + right) < place.size and right > 0.3 * (place.x1 - place.x0):
                return True
    return False


def stands_free(image: Array, node: Node) -> bool:
    """Say whether the node has open ground around it, crossed only by a few lines."""
    x0, y0, x1, y1 = inside(grown(node.box, node.em), image)
    part = image[y0:y1, x0:x1, 1]
    ring = np.concatenate([part[0], part[:, -1], part[-1, ::-1], part[::-1, 0]]).astype(np.int16)
    inked = abs(ring - np.sort(ring)[len(ring) // 2]) > 2 * FLAT_LEVELS
    crossings = np.count_nonzero(inked[1:] & ~inked[:-1])
    return bool(0 < crossings <= MOST_CROSSINGS and inked.sum() < 0.6 * node.em * crossings)


def is_tag(image: Array, node: Node, em: float) -> bool:
    """An edge's label may have a frame. That hugs its text, and one line runs in and out of it.

    `em` is the diagram's usual size, since a word without tall letters is taken for a smaller one.
    """
    x0, y0, x1, y1 = node.box
    if y1 - y0 > max(node.text[3] - node.text[1], em) + TAG_EMS * max(node.em, em):
        return False
    room = grown(node.box, 0.7 * node.em)
    if not covers((0, 0, image.shape[1], len(image)), room):
        return False
    x0, y0, x1, y1 = inside(room, image)
    part, deep = image[y0:y1, x0:x1, 1].astype(np.int16), int(0.4 * node.em) + 1
    sides = part[:deep], part[-deep:], part.T[:deep], part.T[-deep:]
    top, bottom, left, right = (
        (abs(side - np.median(side)) > 2 * FLAT_LEVELS).any() for side in sides
    )
    return bool((top and bottom) or (left and right))


def whole(nodes: Sequence[Node]) -> list[Node]:
    """Join the compartments of a record: boxes that share a side."""
    joined = list(nodes)
    for axis in (0, 1):
        parts, joined = sorted(joined, key=lambda node: node.box[axis]), []
        for node in parts:
            for index, last in enumerate(joined):
                level = all(abs(node.box[k] - last.box[k]) <= 2 for k in (1 - axis, 3 - axis))
                if level and abs(node.box[axis] - last.box[axis + 2]) < 0.3 * node.em:
                    hull = cv2.convexHull(np.concatenate([last.hull, node.hull]))
                    joined[index] = Node(hull, around(last.text, node.text), last.em)
                    break
            else:
                joined.append(node)
    return joined


def without_gaps(nodes: Sequence[Node]) -> list[Node]:
    """Leave out groups, and the ground between two edges, which has a label and touches nodes."""
    nodes = [n for n in nodes if not any(o is not n and covers(n.box, o.box) for o in nodes)]

    def touch(a: Node, b: Node) -> bool:
        (ax0, ay0, ax1, ay1), (bx0, by0, bx1, by1) = grown(a.box, a.em), b.box
        if ax0 > bx1 or bx0 > ax1 or ay0 > by1 or by0 > ay1:
            return False
        ends = ((one, point) for one, two in ((a, b), (b, a)) for point in two.hull[:, 0].tolist())
        return any(cv2.pointPolygonTest(one.hull, at, True) > -0.8 * a.em for one, at in ends)

    ranked = sorted(nodes, key=_lopsidedness)
    return [
        node
        for index, node in enumerate(ranked)
        if _lopsidedness(node) < LOPSIDED or not any(touch(node, o) for o in ranked[:index])
    ]


def _lopsidedness(node: Node) -> float:
    x0, y0, x1, y1 = node.box
    mask = np.zeros((y1 - y0, x1 - x0), np.uint8)
    cv2.fillConvexPoly(mask, node.hull - np.array([x0, y0], np.int32), [1])
    uneven = np.count_nonzero(mask != mask[:, ::-1]) + np.count_nonzero(mask != mask[::-1])
    return float(uneven / np.count_nonzero(mask))


def node_around(image: Array, line: Line, lines: Sequence[Line], gap: float) -> Node | None:
    """`gap` is how far its sides may be from the line."""
    em, (x0, top, x1, bottom) = line.place.size, line.box
    room = grown(line.box, gap + 2 * em, min((x1 - x0) / 2 + gap, REACH_EMS * em) + 2 * em)
    left, y0, right, y1 = inside(room, image)
    part, corner = image[y0:y1, left:right], np.array([left, y0], np.int32)
    box = inside((x0 - left, top - y0, x1 - left, bottom - y0), part)
    if box[2] - box[0] < 3 or box[3] - box[1] < 3:
        return None
    # Letters are rarely as tall as their line, so the fill is what its first and last rows show.
    rows = part[[box[1], box[3] - 1], box[0] : box[2]].reshape(-1, 3)
    fill = np.sort(rows, axis=0)[len(rows) // 2].astype(int)
    flat = cv2.inRange(part, fill - FLAT_LEVELS, fill + FLAT_LEVELS)
    x, y = map(int, middle(box))
    flat[y - int(em / 4) : y + int(em / 4) + 1, box[0] + 1 : box[2] - 1] = 255
    if (hull := _enclosed(flat, x, y)) is None:
        return None
    x, y, width, height = cv2.boundingRect(hull)
    body = left + x, y0 + y, left + x + width, y0 + y + height
    own = [n for n in lines if holds(body, *middle(n.box))]
    own = [n for n in own if cv2.pointPolygonTest(hull + corner, middle(n.box), False) > 0]
    if not own or not _is_filled_by(image, body, text := around(*(n.box for n in own)), em):
        return None
    return Node(_with_caps(flat, hull, em) + corner, text, em)


def _enclosed(flat: Array, x: int, y: int, mark: int = 1) -> Array | None:
    """Return the hull of the unvisited region at a point, if it is closed and about convex."""
    if not (0 <= y < len(flat) and 0 <= x < flat.shape[1] and flat[y, x] == 255):
        return None
    x, y, width, height = cv2.floodFill(flat, np.empty(0), (x, y), [mark])[3]
    if not covers((1, 1, flat.shape[1] - 1, len(flat) - 1), (x, y, x + width, y + height)):
        return None
    part = flat[y : y + height, x : x + width]
    own = part == mark
    outline = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
    hull = cv2.convexHull(outline)
    # The ground that edges enclose is lopsided. A node is the same on its left and its right.
    moments = cv2.moments(hull)
    even = abs(moments["m10"] - moments["m00"] * (width - 1) / 2) <= 0.03 * width * moments["m00"]
    convex = cv2.contourArea(outline) > 0.8 * moments["m00"]
    return np.asarray(hull + np.array([x, y], np.int32)) if even and convex else None


def _is_filled_by(image: Array, body: Box, text: Edges, em: float) -> bool:
    """A group's title is at its top. An edge's label has a tight ground, and no rim around that."""
    (x, y), (text_x, text_y) = middle(body), middle(text)
    if abs(x - text_x) > 0.7 * em or abs(y - text_y) > 0.9 * em:
        return False
    spare_x, spare_y = (body[i + 2] - body[i] - text[i + 2] + text[i] for i in (0, 1))
    if spare_x > 0.9 * em or spare_y > 1.4 * em:
        return True
    below = image[body[3] - 1 : body[3] + int(em / 6) + 3, body[0] : body[2], 1]
    levels = np.median(below, axis=1)
    low, high = sorted(levels[[0, -1]])
    return bool(levels.min() < low - FLAT_LEVELS or levels.max() > high + FLAT_LEVELS)


def _with_caps(flat: Array, hull: Array, em: float) -> Array:
    x, y, width, height = cv2.boundingRect(hull)
    rim = int(em / 6) + 2
    seeds = (x + width // 2, y - 1), (x - rim, y + height // 2), (x + width + rim, y + height // 2)
    for mark, (axis, seed) in enumerate(zip((0, 1, 1), seeds), 2):
        if (cap := _enclosed(flat, *seed, mark)) is not None:
            sides = cv2.boundingRect(cap)[2:]
            matches = abs(sides[axis] - (width, height)[axis]) < 0.6 * em
            if matches and sides[1 - axis] < CAP_EMS * em:
                hull = cv2.convexHull(np.concatenate([hull, cap]))
    return hull
