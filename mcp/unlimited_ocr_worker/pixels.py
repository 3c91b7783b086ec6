"""Small measurements of pixels and boxes."""

from __future__ import annotations

import numpy as np

from .arrays import Array, Box
from .ocr.lines import Colour, Edges

#: A channel of a flat colour varies this much, and this much once the image is compressed.
CLEAN_LEVELS, LOSSY_LEVELS = 1, 4
#: In a compressed capture, more than this share of the steps between neighbours are tiny.
LOSSY_SHARE = 0.5


def grown(box: Edges, x: float, y: float | None = None) -> Edges:
    y = x if y is None else y
    return box[0] - x, box[1] - y, box[2] + x, box[3] + y


def inside(box: Edges, image: Array) -> Box:
    """Return the whole pixels of the box that the image has."""
    x0, y0, x1, y1 = (min(max(round(v), 0), image.shape[1 - i % 2]) for i, v in enumerate(box))
    return x0, y0, x1, y1


def window(image: Array, box: Edges) -> Array:
    x0, y0, x1, y1 = inside(box, image)
    return image[y0:y1, x0:x1]


def middle(box: Edges) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def holds(box: Edges, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def covers(outer: Edges, inner: Edges) -> bool:
    return holds(outer, *inner[:2]) and holds(outer, *inner[2:])


def around(*boxes: Edges) -> Edges:
    x0, y0, x1, y1 = zip(*boxes)
    return min(x0), min(y0), max(x1), max(y1)


def area(box: Edges) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def commonest(pixels: Array) -> Colour:
    flat = pixels.reshape(-1, 3)
    codes = flat[:: len(flat) // 4000 + 1].astype(np.int32) @ np.array([65536, 256, 1], np.int32)
    values, counts = np.unique(codes, return_counts=True)
    code = int(values[counts.argmax()])
    return code >> 16, code >> 8 & 255, code & 255


def apart(a: Colour, b: Colour) -> int:
    return max(abs(x - y) for x, y in zip(a, b))


def strongest(steps: Array) -> Array:
    """Return the largest of each pixel's three channels."""
    return np.asarray(np.maximum(np.maximum(steps[..., 0], steps[..., 1]), steps[..., 2]))


def noise(image: Array) -> int:
    """Return how many levels apart two pixels of one flat colour may be."""
    rows = image[:: len(image) // 100 + 1, :, 1].astype(np.int16)
    steps = abs(np.diff(rows))
    tiny = np.count_nonzero((steps > 0) & (steps <= 2 * LOSSY_LEVELS))
    return LOSSY_LEVELS if tiny > LOSSY_SHARE * np.count_nonzero(steps) else CLEAN_LEVELS
