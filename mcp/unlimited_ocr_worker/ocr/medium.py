"""Tell a screen capture from a scan or a photo, and find the photos within a capture."""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Array, Box, kernel, outline_boxes
from .bitmaps import Bitmaps
from .edges import Edges
from .strip import MONO_FIT, Strip

FLAT_SHARE = 0.35  # of pixels equal to both neighbours: captures have more, photos and scans less
TILE_PX = 16
#: Among this many glyphs, the share that are like no other: under half on a screen.
SAMPLE_GLYPHS, UNIQUE_SHARE = 320, 0.72


def is_grainy(step: Array) -> bool:
    rough = cv2.countNonZero(cv2.threshold(step, 1, 1, cv2.THRESH_BINARY)[1])
    return bool(rough > (1 - FLAT_SHARE) * step.size > 50_000)


def is_printed(strips: list[Strip], unit: float) -> bool:
    """Recognise a scan that was cleaned and straightened: no two of its letters are alike."""
    if sum(len(strip.pieces) for strip in strips) < SAMPLE_GLYPHS:
        return False
    if np.median([strip.rhythm[1] for strip in strips]) > MONO_FIT - 0.1:
        return False  # a grid reads even a blurred terminal better, and ideographs seldom repeat
    bitmaps = Bitmaps(unit)
    keys = [key for strip in strips for key in bitmaps.number(strip)]
    return len(set(keys)) > UNIQUE_SHARE * len(keys)


def find_pictures(step: Array) -> list[Box]:
    """Return the parts of a capture that are photographs: wide areas with no flat pixels."""
    height, width = step.shape
    if min(height, width) < 4 * TILE_PX:
        return []
    rough = cv2.threshold(
        step[: height // TILE_PX * TILE_PX, : width // TILE_PX * TILE_PX], 2, 255, cv2.THRESH_BINARY
    )[1]
    tiles = cv2.resize(rough, None, fx=1 / TILE_PX, fy=1 / TILE_PX, interpolation=cv2.INTER_AREA)
    strong = cv2.resize(
        cv2.threshold(step[: len(rough), : rough.shape[1]], 24, 255, cv2.THRESH_BINARY)[1],
        tiles.shape[::-1],
        interpolation=cv2.INTER_AREA,
    )
    # Dense text in a JPEG is rough too, but much of it is sharp, and a picture's grain is not.
    grainy = ((tiles > 128) & (strong < 0.15 * tiles)).astype(np.uint8)
    areas = cv2.morphologyEx(
        grainy, cv2.MORPH_OPEN, kernel(3, 3), borderType=cv2.BORDER_CONSTANT, borderValue=[0]
    )
    areas = cv2.dilate(areas, kernel(9, 9))
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in (outline_boxes(areas) * TILE_PX).tolist()]


def is_crooked(boxes: Array, owner: Array, edges: Edges) -> bool:
    """Say whether the glyphs of the longer lines drift up or down, as on a skewed scan."""
    if (
        len(boxes) > 200
        and np.median(boxes[:, 2] - boxes[:, 0]) < 1.2 * edges.unit
        and np.percentile(boxes[:, 2] - boxes[:, 0], 95) < 4 * edges.unit
    ):
        return True
    drifts = []
    for index in np.argsort(boxes[:, 0] - boxes[:, 2])[:8].tolist():
        glyphs = edges.boxes[owner[1:] == index]
        if len(glyphs) >= 8:
            first, _, last = np.array_split(glyphs[np.argsort(glyphs[:, 0]), 1::2], 3)
            # Descenders move the feet alone, and capitals the tops.
            drift = np.median(first, axis=0) - np.median(last, axis=0)
            drifts.append(np.median([*drift, 0]) / edges.unit)
    return bool(drifts) and abs(np.median(drifts)) > 0.2
