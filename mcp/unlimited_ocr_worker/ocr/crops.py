"""Cut out what the models look at. Training cuts its samples with the same functions."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array

HEIGHT_PX = 24
BASELINE_PX = 17.7
EM_PX = 16.5
FRAME_PX = 2
#: The finder gives one value for each cell, and two for lines, which can lie closer together.
CELL_PX = 4
#: It marks the band of a line that lies this far above the baseline.
MIDDLE_EMS = 0.33
#: It gives sizes as the logarithm of their ratio to this.
USUAL_PX = 16
PATCH_PX = 32
#: A patch is this many times as wide as its symbol.
PATCH_ROOM = 1.45


class Baseline(NamedTuple):
    """Where a line of text stands. A crop made from this is not moved by underlines or marks."""

    x0: float
    x1: float
    #: The height of the baseline at `x0`.
    y: float
    #: The size of the font, had it the proportions of a usual sans-serif one.
    size: float
    slope: float = 0.0

    @property
    def ems(self) -> float:
        return (self.x1 - self.x0) / self.size

    def y_at(self, x: float) -> float:
        return self.y + self.slope * (x - self.x0)

    def between(self, x0: float, x1: float) -> Baseline:
        return Baseline(x0, x1, self.y_at(x0), self.size, self.slope)


def cut(image: Array, line: Baseline, height_px: int = HEIGHT_PX, stretch: float = 1.0) -> Array:
    """Return the line, level and at a fixed size."""
    zoom = height_px / HEIGHT_PX
    step = line.size / EM_PX / zoom
    width = max(round((line.x1 - line.x0) / step * stretch), 1)
    across = (line.x1 - line.x0) / width
    top = line.y - BASELINE_PX * zoom * step
    to_image = np.array([[across, 0, line.x0], [line.slope * across, step, top]])
    return _sample(image, to_image, width, height_px)


def ink(crop: Array) -> Array:
    """Return each pixel's distance from the background, so that all themes look alike."""
    some = crop[1::3, ::3].reshape(-1, 3)
    background = np.sort(some, axis=0, kind="stable")[len(some) // 2]
    return cv2.absdiff(crop, (*background.tolist(), 0))  # type: ignore[call-overload, no-any-return]


def patch(image: Array, x: float, y: float, side: float) -> Array:
    """Return the square around a symbol whose longer side is `side`."""
    step = side * PATCH_ROOM / PATCH_PX
    half = step * PATCH_PX / 2
    return _sample(image, np.array([[step, 0, x - half], [0, step, y - half]]), PATCH_PX, PATCH_PX)


def halved(image: Array) -> Array:
    even = image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2]
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _sample(image: Array, to_image: Array, width: int, height: int) -> Array:
    """Resample through an affine map of pixel edges, averaging first where it shrinks much."""
    (across, _, left), (rise, step, top) = to_image.tolist()
    rows, columns = image.shape[:2]
    x0, y0 = (
        min(max(int(left) - 1, 0), columns - 1),
        min(max(int(top + min(rise * width, 0)) - 1, 0), rows - 1),
    )
    x1 = max(int(left + across * width) + 2, x0 + 1)
    y1 = max(int(top + step * height + max(rise * width, 0)) + 2, y0 + 1)
    part, shrunk = image[y0:y1, x0:x1], 1
    while step / shrunk > 1.6 and min(part.shape[:2]) >= 2:
        part, shrunk = halved(part), shrunk * 2
    x, y = left - x0 + (across - shrunk) / 2, top - y0 + (rise + step - shrunk) / 2
    matrix = np.array([[across, 0, x], [rise, step, y]]) / shrunk
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(part, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
