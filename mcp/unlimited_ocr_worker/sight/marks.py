"""What a person drew. The finder says where; the mark's own colour gives its exact shape."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Array, components
from ..ocr.finder import Maps
from ..ocr.lines import Colour, Edges, Line
from .facts import Fact, chroma, colour_name, distance, nearest, text_in

PENS = ("outline", "arrow", "underline")
#: A pen is chosen to stand out. Grey lines are the program's.
PEN_CHROMA, HIGHLIGHT_CHROMA = 70, 45
#: How far a channel may be from the pen's colour, for smoothing and compression.
TOLERANCE = 48
#: The share of a shape that the finder must have taken for a mark.
AGREED = 0.45
#: The finder sees a long line a piece at a time, and is seldom sure. This logit is enough for it.
LIKELY = -1.2
#: A seed has this many cells, and a shape passes through that many of them.
LEAST_CELLS, LEAST_MET = 8, 3
#: A program's border is thinner than a pen. The blue ring of the focused control is less so.
HAIRLINE_EMS, FOCUS_RING_EMS = 0.085, 0.19
#: On macOS that ring is as thick as a pen's line, but translucent, and so duller.
GLOW_EMS, GLOW_CHROMA = 0.45, 150
#: A tint that spans this much of the image is a table's or an editor's row.
ROW_SHARE = 0.85
#: A page with more seeds than this is a chart or a picture, and tracing them all would be slow.
MOST_SEEDS = 24
#: How far from an arrow's end its note or its target may stand.
REACH_EMS = 3


@dataclass(frozen=True)
class Shape:
    pen: str
    colour: Colour
    #: Its pixels, as x and y.
    points: Array

    @property
    def box(self) -> Edges:
        x, y, width, height = cv2.boundingRect(self.points)
        return x, y, x + width, y + height


def drawn_shapes(image: Array, maps: Maps, text_px: float) -> list[Shape]:
    """This needs no words, so it can go on while they are being read."""
    bold = (shape for shape in _shapes(image, maps) if not _is_hairline(shape, text_px))
    return [part for shape in bold for part in _loops(shape)]


def find_marks(
    image: Array, maps: Maps, lines: Sequence[Line], shapes: Sequence[Shape]
) -> list[Fact]:
    facts = [_described(shape, maps, lines) for shape in shapes]
    facts += _highlights(image, maps, lines)
    return sorted(filter(None, facts), key=lambda fact: (fact.box[1], fact.box[0]))


def _strongest(image: Array, maps: Maps, cells: Array, share: float) -> Colour:
    """Return the colour of this share of the cells' pixels, those that are furthest from grey.

    Only the cells' diagonals are looked at, which any line through them crosses.
    """
    rows, columns = (
        axis[:, None] * int(maps.cell_px) + np.arange(int(maps.cell_px))
        for axis in np.nonzero(cells)
    )
    colours = image[rows.clip(max=len(image) - 1), columns.clip(max=image.shape[1] - 1)]
    chromas = np.ptp(colours, axis=2)
    return tuple(np.median(colours[chromas >= np.quantile(chromas, 1 - share)], axis=0).tolist())


def _shapes(image: Array, maps: Maps) -> Iterator[Shape]:
    pens = np.stack([maps.area(name) > LIKELY for name in PENS])
    if not (drawn := pens[0] | pens[1] | pens[2]).any():
        return
    labels, _ = components(drawn)
    sizes = np.bincount(labels[drawn])[1:]
    traced = np.zeros_like(drawn)
    for seed in np.argsort(-sizes)[:MOST_SEEDS].tolist():
        cells = labels == seed + 1 if sizes[seed] >= LEAST_CELLS else None
        if cells is None or traced[cells].mean() > 0.3:
            continue
        colour = _strongest(image, maps, cells, 0.1)
        if chroma(colour) < PEN_CHROMA:
            continue
        for points in _traced(image, colour, cells, maps.cell_px):
            at = tuple(
                (points[:, ::-1] / maps.cell_px).astype(int).clip(max=np.subtract(drawn.shape, 1)).T
            )
            in_chart = maps.area("drawing")[at].mean() > LIKELY
            if drawn[at].mean() >= AGREED and traced[at].mean() < 0.5 and not in_chart:
                pen = PENS[int(pens[:, at[0], at[1]].sum(axis=1).argmax())]
                yield Shape(pen, colour, points)
            traced[at] = True


def _traced(image: Array, colour: Colour, cells: Array, cell_px: float) -> Iterator[Array]:
    """Yield the shapes of this colour that pass through the cells."""
    x, y, width, height = (
        round(value * cell_px) for value in cv2.boundingRect(cells.view(np.uint8))
    )
    room = 2 * max(width, height) + 100
    x0, y0 = max(x - room, 0), max(y - room, 0)
    part = image[y0 : y + height + room, x0 : x + width + room]
    mask = cv2.inRange(part, np.subtract(colour, TOLERANCE), np.add(colour, TOLERANCE))
    joined = cv2.dilate(mask, np.ones((3, 3), np.uint8))
    rows, columns = (((axis + 0.5) * cell_px).astype(int) for axis in np.nonzero(cells))
    rows, columns = (rows - y0).clip(max=len(part) - 1), (columns - x0).clip(max=part.shape[1] - 1)
    while (waiting := np.flatnonzero(joined[rows, columns] == 255)).size >= LEAST_MET:
        seed = int(columns[waiting[0]]), int(rows[waiting[0]])
        left, top, width, height = cv2.floodFill(joined, np.empty(0), seed, [1], flags=8)[3]
        window = np.s_[top : top + height, left : left + width]
        own = joined[window] == 1
        if np.count_nonzero(joined[rows, columns] == 1) >= LEAST_MET:
            points = cv2.findNonZero(mask[window] & own.view(np.uint8)).reshape(-1, 2)
            yield points + np.array([x0 + left, y0 + top], np.int32)
        joined[window][own] = 0


def _is_hairline(shape: Shape, text_px: float) -> bool:
    _, y0, _, y1 = shape.box
    is_ring = colour_name(shape.colour) == "blue" and y1 - y0 < 2.6 * text_px
    ems = FOCUS_RING_EMS if is_ring else HAIRLINE_EMS
    if is_ring and chroma(shape.colour) < GLOW_CHROMA:
        ems = GLOW_EMS
    around = cv2.arcLength(cv2.convexHull(shape.points), True)
    return shape.pen == "outline" and len(shape.points) < ems * text_px * around


def _loops(shape: Shape) -> list[Shape]:
    """Part boxes of one colour that touch each other."""
    corner = shape.points.min(axis=0)
    mask = np.zeros(np.ptp(shape.points, axis=0)[::-1] + 1, np.uint8)
    mask[tuple((shape.points - corner).T[::-1])] = 1
    contours, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    holes = [
        one
        for one, node in zip(contours, tree[0])
        if node[3] >= 0 and cv2.contourArea(one) > 0.05 * mask.size
    ]
    square = (
        cv2.contourArea(cv2.convexHull(hole)) > 0.9 * np.prod(np.ptp(hole, axis=0))
        for hole in holes
    )
    if shape.pen != "outline" or len(holes) < 2 or not all(square):
        return [shape]
    return [replace(shape, points=hole[:, 0] + corner) for hole in holes]


def _described(shape: Shape, maps: Maps, lines: Sequence[Line]) -> Fact | None:
    x0, y0, x1, y1 = box = shape.box
    colour = colour_name(shape.colour)
    if max(x1 - x0, y1 - y0) < 18:
        return None
    if shape.pen == "arrow":
        return _arrow(shape, maps, lines)
    if shape.pen == "underline":
        above = [line for line in lines if 0 < (y0 + y1) / 2 - line.place.y < line.place.size]
        text = text_in(above, (x0, 0, x1, y1))
        return Fact("line", box, text, colour) if text and x1 - x0 > 3 * (y1 - y0) else None
    hull = cv2.convexHull(shape.points)
    area = cv2.contourArea(hull)
    if len(shape.points) > 0.6 * area or not _goes_round(shape.points, hull):
        return None
    text = text_in(lines, box)
    near = None if text else nearest(lines, (x0 + x1) / 2, (y0 + y1) / 2)
    # An ellipse fills 0.79 of its box.
    kind = "box" if area > 0.87 * (x1 - x0 - 1) * (y1 - y0 - 1) else "circle"
    return Fact(kind, box, text, colour, near=near.text if near else "")


def _goes_round(points: Array, hull: Array) -> bool:
    """Say whether a stroke lies in nearly every direction from its middle."""
    low, high = points.min(axis=0), points.max(axis=0)
    x, y = ((points - hull.mean(axis=(0, 1))) / (high - low + 1)).T
    return bool(
        min(high - low) >= 10 and len(np.unique(np.floor(np.arctan2(y, x) * 8 / np.pi))) >= 14
    )


def _arrow(shape: Shape, maps: Maps, lines: Sequence[Line]) -> Fact | None:
    points = shape.points
    tips = maps.area("tip")
    head = tips[
        tuple((points[:, ::-1] / maps.cell_px).astype(int).clip(max=np.subtract(tips.shape, 1)).T)
    ]
    if head.max() < -2:
        return None
    tail = points[np.linalg.norm(points - points[head.argmax()], axis=1).argmax()]
    tip = points[np.linalg.norm(points - tail, axis=1).argmax()]
    length = float(np.linalg.norm(tip - tail))
    if length < max(30, 2 * min(cv2.minAreaRect(points)[1])):  # such as the number of a step
        return None
    note = nearest(lines, *tail)
    is_note = (
        note
        and note.colours
        and chroma(note.colours[0]) > PEN_CHROMA / 2
        and colour_name(note.colours[0]) == colour_name(shape.colour)
    )
    origin = (
        note.text
        if note and is_note and distance(note.box, *tail) < REACH_EMS * note.place.size
        else ""
    )
    ahead = tip + (tip - tail) / length * 3 * maps.cell_px
    target = nearest([line for line in lines if not (origin and line is note)], *ahead)
    colour = colour_name(shape.colour)
    if target and distance(target.box, *ahead) < REACH_EMS * target.place.size:
        return Fact("arrow", target.box, target.text, colour, origin)
    x, y = ahead.tolist()
    return Fact(
        "arrow", (x - 8, y - 8, x + 8, y + 8), "", colour, origin, target.text if target else ""
    )


def _highlights(image: Array, maps: Maps, lines: Sequence[Line]) -> Iterator[Fact]:
    labels, boxes = maps.blobs("highlight", LIKELY)
    done: list[Edges] = []
    for index, (x0, y0, x1, y1) in enumerate(
        (boxes[:MOST_SEEDS] * maps.cell_px).astype(int).tolist()
    ):
        cells = labels == index + 1
        if cells.sum() < LEAST_CELLS or maps.area("highlight")[cells].max() < 0:
            continue
        colour = _strongest(image, maps, cells, 0.5)
        if chroma(colour) < HIGHLIGHT_CHROMA or any(
            not distance(box, x0 + 4, (y0 + y1) / 2) for box in done
        ):
            continue
        # A stroke goes on for as long as its colour does, though the finder may miss parts.
        tinted = cv2.inRange(
            image[y0:y1], np.subtract(colour, TOLERANCE), np.add(colour, TOLERANCE)
        ).any(axis=0)
        gaps = np.flatnonzero(np.convolve(tinted, np.ones(9), "same") == 0)
        done.append(
            (
                gaps[gaps < x0 + 4].max(initial=0),
                y0,
                gaps[gaps > x1 - 4].min(initial=image.shape[1]),
                y1,
            )
        )
        is_row = done[-1][2] - done[-1][0] > ROW_SHARE * image.shape[1] and len(lines) > 3
        if not is_row and (text := text_in(lines, done[-1])):
            yield Fact("highlight", done[-1], text, colour_name(colour))
