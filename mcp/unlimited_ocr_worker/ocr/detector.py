"""PP-OCR's detector, which finds lines at any angle, in photos and rough scans."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Array
from ..networks import model_path, open_session, run_paddle

TILE_PX = 640  # the detector needs about 200 bytes a pixel, so it sees a band at a time
OVERLAP_PX = 32
GIANT_PX = 110  # the model breaks lines that are taller than this into pieces
#: A first look at this share of the size costs half, and is enough unless it shows small lines.
COARSE, SMALL_PX = 0.7, 14
TEXT_CHANCE = 0.3
LINE_CHANCE = 0.5
GROWTH = 1.7  # the model marks a line's core; this grows it back, as in the DB paper


class Detector:
    def __init__(self, size: str, cache: Path, max_side_px: int) -> None:
        self._session = open_session(model_path("det", size, cache), arena=False)
        self._max_side_px = max_side_px

    def find(self, image: Array, pool: Executor) -> list[Array]:
        """Return each line's corners, clockwise from its top left."""
        height, width = image.shape[:2]
        # A long page is scaled by its width, or its text would shrink to nothing.
        side = min(max(height, width), 1.45 * min(height, width))
        scale = min(self._max_side_px / side, max(1, min(320 / max(height, width), 2)))
        for tried in sorted({min(scale, COARSE * self._max_side_px / side), scale}):
            quads = self._find_at(image, tried, pool)
            sides = [np.linalg.norm(quad[[1, 3]] - quad[0], axis=1).min() * tried for quad in quads]
            if sides and np.percentile(sides, 10) >= SMALL_PX:
                break
        if sides and (usual := np.percentile(sides, 70)) > GIANT_PX:
            return self._find_at(image, tried * GIANT_PX / 2 / usual, pool) or quads
        return quads

    def _find_at(self, image: Array, scale: float, pool: Executor) -> list[Array]:
        height, width = image.shape[:2]
        size = [max(round(length * scale / 32), 1) * 32 for length in (width, height)]
        small = cv2.resize(
            image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        )
        turned = size[0] > size[1]
        length = max(size)
        count = max(-(-size[0] * size[1] // TILE_PX**2), 1)
        step = max(-(-length // count // 32) * 32, 4 * OVERLAP_PX)

        def band(start: int) -> Array:
            low, high = max(start - OVERLAP_PX, 0), start + step + OVERLAP_PX
            part = small[:, low:high] if turned else small[low:high]
            chances = run_paddle(self._session, part)[0]
            return np.asarray((chances.T if turned else chances)[start - low : start - low + step])

        chances = np.vstack(list(pool.map(band, range(0, length, step))))
        chances = np.ascontiguousarray(chances.T) if turned else chances
        return [quad * [width / size[0], height / size[1]] for quad in _quads(chances)]


def _quads(chances: Array) -> Iterator[Array]:
    mask = cv2.dilate((chances > TEXT_CHANCE).astype(np.uint8), np.ones((2, 2), np.uint8))
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (a, b), angle = cv2.minAreaRect(contour)
        x, y, w, h = cv2.boundingRect(contour)
        window = np.s_[y : y + h, x : x + w]
        if min(a, b) < 3 or cv2.mean(chances[window], mask[window])[0] < LINE_CHANCE:
            continue
        grown = 2 * GROWTH * a * b / (2 * (a + b))
        corners = cv2.boxPoints((centre, (a + grown, b + grown), angle))
        left, right = np.split(corners[np.argsort(corners[:, 0])], 2)
        left, right = left[np.argsort(left[:, 1])], right[np.argsort(right[:, 1])]
        yield np.array([left[0], right[0], right[1], left[1]])
