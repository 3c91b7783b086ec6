"""Draw on a page as a person would: boxes, circles, arrows, underlines and highlights."""

import math
from random import Random

import cv2
import numpy as np

from unlimited_ocr_worker.arrays import Array

from .pages import Box, Page
from .render.themes import Colour, hsv

#: The name of a finder's map, and the line or, if it has no width, the polygon that belongs on it.
Stroke = tuple[str, Array, float]
SHIFT = 3  # OpenCV's fractional bits


def draw_marks(image: Array, page: Page, rng: Random, count: int) -> list[Stroke]:
    strokes: list[Stroke] = []
    for _ in range(count if page.rows else 0):
        row = rng.choice(page.rows)
        box = row.box(rng.choice(row.pieces(1)))
        if box[2] - box[0] > 12 * row.size and rng.random() < 0.7:
            start = rng.uniform(box[0], box[2] - 6 * row.size)
            box = start, box[1], min(start + rng.uniform(3, 14) * row.size, box[2]), box[3]
        hue = rng.choice(
            [rng.gauss(0, 0.012)] * 5 + [0.08, 0.15, 0.33, 0.35, 0.6, 0.85, rng.random()]
        )
        colour = hsv(
            hue, rng.choice([1, rng.uniform(0.65, 1)]), rng.choice([1, rng.uniform(0.45, 1)])
        )
        width = rng.choice([2, 2, 3, 3, 3, 4, 5, 7]) * max(row.size / 15, 1) ** 0.7
        shape = rng.choices([_box, _circle, _arrow, _underline, _highlight], [30, 16, 20, 10, 24])[
            0
        ]
        drawn = shape(box, width, rng)
        if rng.random() < 0.15:  # some tools set a mark off with a white edge or a shadow
            edge, shift = rng.choice([((255, 255, 255), 0), ((150, 150, 150), 1.5)])
            for name, points, own in drawn:
                if name in ("outline", "arrow"):
                    paint(image, (name, points + shift, own + 3 - shift), edge)
        for stroke in drawn:
            if stroke[0] == "highlight":
                _wash(image, stroke[1], rng)
            elif stroke[0] != "tip":
                paint(image, stroke, colour)
            strokes.append(stroke)
    return strokes


def pen_mask(image: Array, strokes: list[Stroke]) -> Array:
    """Return where the marks hide what is under them."""
    mask = np.zeros(image.shape[:2], np.uint8)
    for stroke in strokes:
        if stroke[0] not in ("highlight", "tip"):
            paint(mask, stroke, (255, 255, 255))
    return mask


def paint(image: Array, stroke: Stroke, colour: Colour, scale: float = 1) -> None:
    _, points, width = stroke
    fixed = [np.round((points * scale - 0.5) * 2**SHIFT).astype(np.int32)]
    if not width:
        cv2.fillPoly(image, fixed, colour, cv2.LINE_AA, SHIFT)
    elif len(points) == 5 and scale == 1 and width < 3:  # a thin box lies on whole pixels
        for inset in range(round(width)):
            corners = np.add(points[[0, 2]].astype(int), [[inset], [-inset]])
            cv2.rectangle(image, corners[0].tolist(), corners[1].tolist(), colour)
    else:  # OpenCV's smooth lines come out about a pixel wider than asked
        cv2.polylines(
            image, fixed, False, colour, max(round(width * scale - 1), 1), cv2.LINE_AA, SHIFT
        )


def _wobble(points: Array, reach: float, rng: Random) -> Array:
    along = np.linspace(0, 1, len(points))[:, None]
    for waves in (3, 7, 15):
        phases = np.array([rng.uniform(0, 7), rng.uniform(0, 7)])
        points = points + reach * 3 / waves * np.sin(along * waves * rng.uniform(0.7, 1.4) + phases)
    return points


def _around(box: Box, rng: Random) -> Box:
    line = box[3] - box[1]
    left, top, right, bottom = (rng.uniform(0.15, 0.9) * line for _ in range(4))
    if rng.random() < 0.35:
        more = line * rng.choice([1, 1, 2.5])
        right, bottom = right + rng.uniform(0, 12) * more, bottom + rng.uniform(0, 6) * more
    return box[0] - left, box[1] - top, box[2] + right, box[3] + bottom


def _box(box: Box, width: float, rng: Random) -> list[Stroke]:
    x0, y0, x1, y1 = map(round, _around(box, rng))
    corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], float)
    if rng.random() < 0.6:
        return [("outline", corners, width)]
    radius = rng.uniform(3, min(rng.choice([8, 14, 24]), (y1 - y0) / 2, (x1 - x0) / 2) + 0.1)
    centres = corners[:4] + radius * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    angles = math.pi / 2 * (np.arange(4)[:, None] + np.linspace(2, 3, 6))
    points = (centres[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], -1)).reshape(
        -1, 2
    )
    points = _wobble(np.vstack([points, points[:1]]), rng.choice([0, 0, 0, 2]), rng)
    return [("outline", points, width)]


def _circle(box: Box, width: float, rng: Random) -> list[Stroke]:
    x0, y0, x1, y1 = _around(box, rng)
    freehand = rng.random() < 0.6
    angles = rng.uniform(0, 7) + np.linspace(
        0, 2 * math.pi * (rng.uniform(0.95, 1.15) if freehand else 1), 70
    )
    radii = np.array([x1 - x0, y1 - y0]) * [rng.uniform(0.52, 0.65), rng.uniform(0.55, 0.8)]
    points = np.stack([np.cos(angles), np.sin(angles)], -1) * radii + [(x0 + x1) / 2, (y0 + y1) / 2]
    return [("outline", _wobble(points, freehand * rng.uniform(1, 4), rng), width)]


def _arrow(box: Box, width: float, rng: Random) -> list[Stroke]:
    angle = rng.choice([rng.uniform(0, 2 * math.pi)] * 3 + [rng.randrange(4) * math.pi / 2])
    back = np.array([math.cos(angle), math.sin(angle)])
    side = np.array([-back[1], back[0]])
    half = np.array([box[2] - box[0], box[3] - box[1]]) / 2
    tip = box[:2] + half + np.clip(back * 1e3, -half, half) + back * rng.uniform(3, 14)
    along, length = np.linspace(0, 1, 24)[:, None], rng.uniform(45, 240)
    bend = rng.choice([0, 0, rng.uniform(-0.4, 0.4)])
    head, spread = min(width * rng.uniform(3, 6) + 4, length / 2), rng.uniform(0.35, 0.7)
    shaft = tip + back * head * 0.3 + length * (along * back + along**2 * bend * side)
    barbs = np.array(
        [tip + head * (back + spread * side), tip, tip + head * (back - spread * side)]
    )
    neck = tip + back * head * rng.uniform(0.7, 1)
    parts: list[Stroke] = rng.choice(
        [
            [("arrow", shaft, width), ("arrow", np.vstack([barbs, neck]), 0)],
            [("arrow", shaft, width), ("arrow", np.vstack([barbs, neck]), 0)],
            [("arrow", _wobble(shaft, 1.2, rng), width), ("arrow", barbs, width)],
            [
                (
                    "arrow",
                    np.vstack(
                        [barbs, neck - side * width, tip + back * length, neck + side * width]
                    ),
                    0,
                )
            ],
        ]
    )
    return [*parts, ("tip", np.array([tip, neck]), head * 0.7)]


def _underline(box: Box, width: float, rng: Random) -> list[Stroke]:
    y = box[3] + width / 2 + rng.uniform(0, 4)
    ends = [
        (box[0] - rng.uniform(0, 10), y),
        (box[2] + rng.uniform(0, 10), y + rng.choice([0, rng.gauss(0, 2)])),
    ]
    return [
        (
            "underline",
            _wobble(np.linspace(ends[0], ends[1], 20), rng.choice([0, 1, 1.5]), rng),
            width,
        )
    ]


def _highlight(box: Box, width: float, rng: Random) -> list[Stroke]:
    line = box[3] - box[1]
    x0, y0, x1, y1 = np.array(box) + [
        rng.uniform(-0.05, most) * line for most in (-1, -0.45, 1, 0.45)
    ]
    middle = _wobble(np.linspace((x0, 0), (x1, 0), 16), rng.choice([0, 0.08 * line]), rng)
    return [("highlight", np.vstack([np.add(middle, [0, y0]), np.add(middle[::-1], [0, y1])]), 0)]


def _wash(image: Array, polygon: Array, rng: Random) -> None:
    x0, y0 = np.maximum(polygon.min(axis=0).astype(int) - 8, 0)
    x1, y1 = polygon.max(axis=0).astype(int) + 9
    part = image[y0:y1, x0:x1]
    if not part.size:
        return
    mask = np.zeros(part.shape[:2], np.uint8)
    paint(mask, ("", polygon - [x0, y0], 0), (255, 255, 255))
    if rng.random() < 0.4:  # a round brush
        side = max(int(np.ptp(polygon[:, 1]) * 0.7), 1)
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        mask = np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, brush), np.uint8)
    cover = cv2.GaussianBlur(mask, (0, 0), rng.choice([0.3, 0.3, 1, 2, 3, 4]))[..., None] / 255
    hue = rng.choice(
        [rng.uniform(0.13, 0.18)] * 4 + [rng.uniform(0.25, 0.36)] * 3 + [0.9, 0.5, 0.09]
    )
    colour = np.array(hsv(hue, rng.uniform(0.4, 1), rng.choice([1, rng.uniform(0.7, 1)])))
    if part.mean() > 140 and rng.random() < 0.5:
        part[:] = part * (1 - cover + cover * colour / 255)
    else:
        part[:] = part + cover * rng.uniform(0.3, 0.6) * (colour - part)
