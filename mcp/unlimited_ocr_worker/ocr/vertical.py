"""Set a column of ideographs as a line. On its side, PP-OCR drops small kana and punctuation."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..arrays import Array
from . import crops


def set_upright(crop: Array) -> Array:
    """The crop is the column, turned anticlockwise. Its glyphs stand at even steps."""
    ink = crops.ink(crop).max(axis=2)
    ink = ink > ink.max() // 2
    side, along = max(int(ink.any(axis=1).sum()), 8), ink.sum(axis=0)
    grids = (
        np.arange(start, len(along), step).astype(int)
        for step in np.arange(side, 1.4 * side, 0.2)
        for start in range(int(step))
    )
    cuts = min(grids, key=lambda grid: along[grid].sum()).tolist()
    spans = [np.s_[:, a:b] for a, b in pairwise([0, *cuts, len(along)]) if b > a]
    return np.hstack([_cell(crop[span], ink[span]) for span in spans])


def _cell(pixels: Array, ink: Array) -> Array:
    side, width = ink.shape
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows) or np.ptp(rows) < np.ptp(columns) / 3:  # ー is right as it lies
        return pixels
    cell, start = np.full((side, side, 3), pixels[0, 0]), max(side - width, 0) // 2
    cell[:, start : start + width] = pixels[:, :side]
    # In a column, stops and small kana stand towards the top right, and in a line bottom left.
    is_small = max(np.ptp(rows), np.ptp(columns)) < 0.65 * width
    shift = side * 2 // 5 if rows[-1] < side / 2 else side // 8 * is_small
    return np.roll(np.rot90(cell, -1), (shift, -shift), (0, 1))
