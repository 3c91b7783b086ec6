"""A strip is one run of text on its way through the reader, with what can be measured of it."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from ..arrays import Array, Box, runs
from .recogniser import Glyph

INKED = 90  # of 255: above the haze around small smoothed glyphs
STANDING = frozenset("abcdehiklmnorstuvwxzABCDEFGHIKLMNOPRSTUVWXYZ0123456789")
MONO_FIT = 0.5  # monospace lines fit a wave at 0.55 to 0.85, others mostly below 0.45


#: What the recogniser makes of boxes, circles, arrows and bars.
SHAPES = frozenset("口□■一二三日目回田区〇○●◎丨川十人个中工王へヘ△▲▼▽▶▷◆◇☐█")


def is_ideograph(char: str) -> bool:
    return is_wide(char) and char.isalpha() and char not in SHAPES


def is_wide(char: str) -> bool:
    return char >= "\u2e80" and unicodedata.east_asian_width(char) in "WF"


@dataclass
class Word:
    text: str
    x0: float
    x1: float
    confidence: float


@dataclass(eq=False)
class Strip:
    box: Box
    ink: Array
    #: The ink before its contrast was stretched, which is equal wherever a glyph is drawn alike.
    #: None for a photo or scan, where no two are.
    tone: Array | None = None
    #: The box to report, if that is not the ink's.
    outline: tuple[float, float, float, float] | None = None
    #: Where the ink's corners lie on the page, if it was cut out at a slant.
    corners: Array | None = None
    #: The characters that were read on each of `pieces`.
    labels: list[list[Glyph]] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    text: str = ""
    #: The width of a cell, once the strip is known to be monospace.
    pitch: float | None = None

    @property
    def height(self) -> int:
        return len(self.ink)

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    @cached_property
    def glyphs(self) -> list[Glyph]:
        """All of `labels`, once they are final."""
        return [glyph for label in self.labels for glyph in label]

    @cached_property
    def chars(self) -> str:
        return "".join(glyph.char for glyph in self.glyphs)

    @cached_property
    def xs(self) -> Array:
        return np.array([glyph.x for glyph in self.glyphs])

    @cached_property
    def columns(self) -> Array:
        """The strongest ink in each column."""
        return np.asarray(self.ink.max(axis=0))

    @cached_property
    def pieces(self) -> Array:
        """The (start, end) of each stretch of inked columns: a glyph, or a few that touch."""
        return runs(self.columns >= min(INKED, self.columns.max()))

    @cached_property
    def ripple(self) -> Array:
        """`columns` less its local mean: the rise and fall from glyph to gap."""
        profile = self.columns.astype(np.float32)[None]
        return np.asarray((profile - cv2.blur(profile, (int(0.7 * self.height) | 1, 1)))[0])

    @cached_property
    def rhythm(self) -> tuple[float, float]:
        """The period that the glyphs repeat at, and how well they keep to it, from 0 to 1."""
        if self.width < 3.5 * self.height or self.height < 6:
            return 0.0, 0.0
        size = cv2.getOptimalDFTSize(8 * self.width)
        low, high = int(size / self.height), int(size / max(0.4 * self.height, 3))
        spectrum = abs(np.fft.rfft(self.ripple, size)[low : high + 1])
        energy = np.sqrt(self.ripple @ self.ripple * self.width / 2) + 1e-6
        return size / (low + int(spectrum.argmax())), float(spectrum.max() / energy)

    @cached_property
    def sides(self) -> Array:
        """How much each row's ink rises and falls: 510 for each upright stroke that crosses it."""
        padded = cv2.copyMakeBorder(self.ink, 0, 2, 1, 1, cv2.BORDER_CONSTANT, value=[0])
        return np.asarray(cv2.absdiff(padded[:, 1:], padded[:, :-1]).sum(axis=1, dtype=np.int32))

    @property
    def stems(self) -> float:
        """How many upright strokes cross the row of the small letters."""
        return float(self.sides[self.ascent * 2 // 3] / 510)

    @property
    def most_stems(self) -> float:
        """How many cross the busiest row, wherever the script has it."""
        return float(self.sides.max() / 510)

    @property
    def is_clearly_mono(self) -> bool:
        return self.rhythm[1] > MONO_FIT + 0.1

    @cached_property
    def ascent(self) -> int:
        """How many rows lie above the feet of the letters."""
        # Counting the sides of strokes, not ink, keeps dashes from passing for feet.
        rows, half = self.sides, self.height // 2
        drops = 2 * rows[half:-2] - rows[half + 1 : -1] - rows[half + 2 :]
        last = half + int((drops >= 0.75 * drops.max()).argmax())
        return last + 1 + int(rows[last + 1] - rows[last + 2] > rows[last] - rows[last + 1])

    @cached_property
    def baseline(self) -> int:
        """The page row under the letters that stand on the line, once they have been read."""
        feet = [
            i
            for i, label in enumerate(self.labels)
            if label and all(g.char in STANDING for g in label)
        ]
        if len(feet) < 2:
            return self.box[1] + self.ascent
        inked = np.maximum.reduceat(self.ink, self.pieces[:, 0], axis=1)[::-1, feet] > 128
        return self.box[3] - int(np.sort(inked.argmax(axis=0))[len(feet) // 2])

    def report(self, slant: float) -> dict[str, Any]:
        """Return the strip as a block of the JSONL protocol.

        On a page whose lines run at `slant`, `level` is the box that it has once they are level.
        """
        _, top, _, bottom = box = self.outline or self.box
        words = [
            (w.text, self._on_page((w.x0, top, w.x1, bottom)), round(w.confidence, 3))
            for w in self.words
        ]
        sure = sum(w.confidence * len(w.text) for w in self.words) / max(
            sum(len(w.text) for w in self.words), 1
        )
        block = {
            "text": self.text,
            "box": self._on_page(box),
            "confidence": round(sure, 3),
            "words": words,
        }
        if self.corners is not None:
            block["level"] = self._on_page(box, slant)
        return block | {"pitch": self.pitch}

    def _on_page(
        self, box: tuple[float, float, float, float], slant: float | None = None
    ) -> list[int]:
        if self.corners is None:
            return [round(value) for value in box]
        origin, right, _, below = self.corners
        xs = (np.array(box[::2]) - self.box[0]) / self.width
        points = (
            origin + xs[:, None, None] * (right - origin) + [[0], [1]] * (below - origin)
        ).reshape(-1, 2)
        if slant is not None:
            points = points @ np.array(
                [[np.cos(slant), -np.sin(slant)], [np.sin(slant), np.cos(slant)]]
            )
            middle, half = points[:, 1].mean(), np.linalg.norm(below - origin) / 2
            points[:, 1] = middle + np.array([-half, half, -half, half])
        return [round(float(value)) for value in (*points.min(axis=0), *points.max(axis=0))]


def trimmed(ink: Array, tone: Array | None, x: int, y: int) -> Strip | None:
    """Return the strip of the ink whose corner is at (x, y), without its blank margins."""
    rows, columns = (np.flatnonzero(ink.max(axis=axis) > INKED * 0.7) for axis in (1, 0))
    if not len(rows):
        return None
    x0, y0, x1, y1 = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    window = np.s_[y0:y1, x0:x1]
    return Strip(
        (x + x0, y + y0, x + x1, y + y1), ink[window], None if tone is None else tone[window]
    )
