"""Read a line that the detector found: on a scan, a photo, or a picture within a capture."""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Array, components, kernel
from .placing import by_position
from .recogniser import Recogniser
from .strip import INKED, Strip, trimmed

#: The narrowest that upright strokes can be set at no cost in errors, in heights of the crop.
STEM_HEIGHTS = 0.25


def _erase_neighbours(ink: Array) -> None:
    """Take out what reaches in from the lines above and below, or the line would seem taller."""
    labels, boxes, _ = components((ink > 0.6 * INKED).astype(np.uint8))
    height = len(ink)
    above = (boxes[:, 1] <= 0.04 * height) & (boxes[:, 3] < 0.3 * height)
    below = (boxes[:, 3] >= 0.96 * height) & (boxes[:, 1] > 0.76 * height)
    specks = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 0.05 * height
    if (stray := above | below | specks).any():
        erased = np.concatenate([[False], stray])[labels].astype(np.uint8)
        ink[cv2.dilate(erased, kernel(3, 3)) > 0] = 0


def read_quad(recogniser: Recogniser, image: Array, quad: Array) -> Strip | None:
    """Return the line inside the corners, straightened and read."""
    width, height = (max(round(float(np.linalg.norm(quad[i] - quad[0]))), 2) for i in (1, 3))
    corners = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), corners)
    crop = cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if height > 1.8 * width:  # vertical writing, or a lone narrow character, which turning spoils
        crop = np.ascontiguousarray(np.rot90(crop)) if height > 3 * width else crop
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if grey.mean() < np.median(rim):
        grey = 255 - grey
    # Opening leaves the background, however unevenly it is lit.
    side = len(grey) * 2 // 3
    ink = cv2.subtract(
        grey,
        cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_OPEN, kernel(side, side)), (side | 1, side | 1)),
    )
    floor, full = np.percentile(ink, [40, 98.5])
    ink = np.asarray(((ink - floor) * (255 / max(full - floor, 12))).clip(0, 255), np.uint8)
    _erase_neighbours(ink)
    strip = trimmed(ink, None, 0, 0)
    if strip:
        # The recogniser does best on the picture as it is. The ink is for measuring.
        stems = strip.stems
        stretch = np.clip(STEM_HEIGHTS * len(grey) * stems / strip.width, 0.85, 1.2)
        plain = cv2.normalize(grey, np.empty(0), 0, 255, cv2.NORM_MINMAX)
        glyphs = recogniser.read_paper(plain, float(stretch) if stems >= 20 else 1)
        moved = [glyph._replace(x=glyph.x - strip.box[0]) for glyph in glyphs]
        strip.labels = by_position(moved, strip.pieces.tolist())
        x0, y0, x1, y1 = strip.box if grey.shape == (height, width) else (0, 0, width, height)
        back = cv2.transform(
            np.array([[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]], np.float32),
            cv2.invertAffineTransform(matrix),
        )
        strip.corners = back[0]
    return strip
