"""Number the pieces of a page so that equal numbers mean the same glyph, drawn alike.

Equal pixels are found by hashing. A glyph in another colour, or at another fraction of a pixel,
is found by comparing slightly blurred pictures, centred on their ink.
"""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Array
from .strip import Strip

ROWS, COLUMNS = 18, 14
ROWS_ABOVE = 13
#: The most that two pictures of one glyph may differ at any point, as a share of full ink.
ALIKE = 0.12
MAX_PICTURES = 4096
_WEIGHTS = np.random.default_rng(0).integers(1, 2**62, (2, 4096))


class Bitmaps:
    def __init__(self, unit: float) -> None:
        self._step = max(unit / 9, 0.9)
        self._numbers: dict[int, int] = {}
        self._pictures = np.empty((MAX_PICTURES, ROWS * COLUMNS), np.float32)
        self._energies = np.empty(MAX_PICTURES, np.float32)
        self._owners: list[int] = []

    def number(self, strip: Strip) -> list[int]:
        assert strip.tone is not None
        hashes = _hashes(strip, strip.tone)
        new = {key: i for i, key in enumerate(hashes) if key not in self._numbers}
        self._numbers.update((key, key) for key in new)
        step = self._step
        if (
            strip.ascent < (ROWS_ABOVE - 0.5) * step
            and strip.height - strip.ascent < (ROWS - ROWS_ABOVE) * step
        ):
            widths = (strip.pieces[:, 1] - strip.pieces[:, 0]).tolist()
            if small := {key: i for key, i in new.items() if widths[i] <= (COLUMNS - 2) * step}:
                self._match(list(small), self._picture(strip, strip.pieces[list(small.values())]))
        return [self._numbers[key] for key in hashes]

    def _picture(self, strip: Strip, pieces: Array) -> Array:
        """Return a picture of each piece, with none of its neighbours in it."""
        step, count = self._step, len(pieces)
        slot = int(COLUMNS * step) + 6
        columns = pieces[:, :1] - 3 + np.arange(slot)
        own = (columns >= np.maximum(pieces[:, :1] - 1, 0)) & (
            columns < np.minimum(pieces[:, 1:] + 1, strip.width)
        )
        sheet = (strip.ink[:, columns.clip(0, strip.width - 1)] * own).astype(np.float32)
        mass = sheet.sum(axis=0)
        centres = mass @ np.arange(slot) / mass.sum(axis=1)
        offsets = centres[:, None] + (np.arange(COLUMNS) - COLUMNS / 2 + 0.5) * step
        xs = (
            (offsets.clip(0, slot - 1) + slot * np.arange(count)[:, None])
            .astype(np.float32)
            .ravel()
        )
        ys = (strip.ascent + 1.5 + (np.arange(ROWS) - ROWS_ABOVE + 0.5) * step).astype(np.float32)
        padded = cv2.copyMakeBorder(
            sheet.reshape(strip.height, -1), 2, 2, 0, 0, cv2.BORDER_CONSTANT, value=[0]
        )
        blurred = cv2.GaussianBlur(padded, (0, 0), max(0.5 * step, 0.8), sigmaY=0.45 * step)
        sampled = cv2.remap(
            blurred,
            np.tile(xs, (ROWS, 1)),
            np.repeat(ys, len(xs)).reshape(ROWS, -1),
            cv2.INTER_LINEAR,
        )
        pictures = sampled.reshape(ROWS, count, COLUMNS).transpose(1, 0, 2).reshape(count, -1)
        return np.asarray(pictures / (pictures.max(axis=1, keepdims=True) + 1))

    def _match(self, keys: list[int], pictures: Array) -> None:
        known = len(self._owners)
        if known + len(keys) > MAX_PICTURES:
            return
        total = known + len(keys)
        self._pictures[known:total] = pictures
        self._energies[known:total] = (pictures**2).sum(axis=1) / 2
        nearness = pictures @ self._pictures[:total].T - self._energies[:total]
        nearness[:, known:][~np.tri(len(keys), k=-1, dtype=bool)] = -np.inf
        nearest = nearness.argmax(axis=1)
        alike = abs(pictures - self._pictures[nearest]).max(axis=1) < ALIKE
        alike[0] &= known > 0
        owners = self._owners + keys
        for key, index, same in zip(keys, nearest.tolist(), alike.tolist()):
            if same:
                self._numbers[key] = self._numbers[owners[index]]
        # Only originals are kept, so that a chain of near copies cannot drift to another glyph.
        fresh = np.flatnonzero(~alike)
        self._pictures[known : known + len(fresh)] = pictures[fresh]
        self._energies[known : known + len(fresh)] = self._energies[known + fresh]
        self._owners += [keys[i] for i in fresh]


def _hashes(strip: Strip, tone: Array) -> list[int]:
    """Hash each piece's pixels, with their height above the baseline."""
    starts = strip.pieces[:, 0]
    columns = _WEIGHTS[0, (np.arange(strip.height) - strip.ascent) % 4096] @ tone
    widths = strip.pieces[:, 1] - starts
    firsts = np.cumsum(widths) - widths
    offsets = np.arange(widths.sum()) - np.repeat(firsts, widths)
    terms = columns[np.repeat(starts, widths) + offsets] * _WEIGHTS[1, offsets % 4096]
    hashes: list[int] = np.add.reduceat(terms, firsts).tolist()
    return hashes
