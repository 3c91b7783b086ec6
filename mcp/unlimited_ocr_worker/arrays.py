"""Array helpers. Boxes are (x0, y0, x1, y1), with the far edges excluded."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[int, int, int, int]


def components(mask: Array, connectivity: int = 8) -> tuple[Array, Array]:
    """Return the label image of a boolean mask, and the box of each label from 1 up."""
    bytes_ = np.ascontiguousarray(mask).view(np.uint8)
    if not cv2.hasNonZero(bytes_):  # as most of the finder's maps are
        return np.zeros(mask.shape, np.int32), np.empty((0, 4), np.int32)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(bytes_, connectivity=connectivity)
    boxes: Array = stats[1:, :4].copy()
    boxes[:, 2:] += boxes[:, :2]
    return labels, boxes
