"""Array helpers. Boxes are (x0, y0, x1, y1), with the far edges excluded."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[int, int, int, int]


def runs(flags: Array) -> Array:
    """Return the (start, end) of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def components(mask: Array) -> tuple[Array, Array, Array]:
    """Return the label image, then the box and the area of each label from 1 up."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    boxes: Array = stats[1:, :4].copy()
    boxes[:, 2:] += boxes[:, :2]
    return labels, boxes, stats[1:, 4]


def outline_boxes(mask: Array) -> Array:
    """Return the boxes of a sparse mask's shapes, without the cost of a label image."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(c) for c in contours], np.int32).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def connect(count: int, left: Array, right: Array) -> Array:
    """Number the groups that the pairs (left[i], right[i]) join, from 0 up."""
    group = np.arange(count)
    while (apart := group[left] != group[right]).any():
        a, b = group[left[apart]], group[right[apart]]
        np.minimum.at(group, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(parent := group[group], group):
            group = parent
    return np.unique(group, return_inverse=True)[1]


def group_boxes(boxes: Array, group: Array) -> Array:
    """Return the box around each group."""
    merged = np.empty((group.max(initial=-1) + 1, 4), np.int32)
    merged[group] = boxes
    np.minimum.at(merged[:, :2], group, boxes[:, :2])
    np.maximum.at(merged[:, 2:], group, boxes[:, 2:])
    return merged


def weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(total, total[-1] / 2)])


def kernel(height: int, width: int) -> Array:
    """Return a rectangle with odd sides, which OpenCV's morphology does not shift."""
    return np.ones((height | 1, width | 1), np.uint8)
