"""Run the recogniser on one line of ink, and say where each character was and how sure it is."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array
from .models import open_session, recogniser_parts

TEXT_PX = 24
MARGIN_PX = 4
FEATURE_PX = 4
LAG_PX = 1.8  # the model names a character this far to the right of its centre
#: A frame whose best common character scores below this may hold a rare one.
COMMON_LOGIT = 13.0
RARE_SYMBOL_PENALTY = 2.5  # logits: a prime or a logical "and" is far rarer than " or ^
ASCII = "".join(map(chr, range(33, 127)))
_EQUALS = np.array([char == "=" for char in ASCII], np.float32)
_FREQUENT = "–—‘’“”•…€™←↑→↓✔✘●，。：；（）、"


class _View(NamedTuple):
    height_px: int
    #: Frames for each feature.
    rate: float
    #: Attention is quadratic, so longer lines are read in pieces.
    max_width_px: int


#: Screen text reads as well at 32 px in two thirds the time, if narrow letters get more frames.
_SCREEN = _View(32, 0.75, 900)
#: As the model was trained. Blurred and broken print needs all of it.
_PAPER = _View(48, 0.5, 1800)


class Glyph(NamedTuple):
    char: str
    #: The centre, in the pixels of the ink that was read.
    x: float
    confidence: float
    #: The chance of a space before it; 0.5 when the recogniser did not see what came before.
    space: float
    #: The chance of each character of `ASCII`.
    odds: Array


def _resized(ink: Array, size: tuple[int, int], scale: float) -> Array:
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _with_equals_rows(glyphs: list[Glyph]) -> list[Glyph]:
    """A row of `=` is read as its look-alikes, which no language repeats so."""
    for row in re.finditer("[=二ニ2]{6,}", "".join(glyph.char for glyph in glyphs)):
        text = row[0].strip("2")
        if text.count("2") < len(text) / 2:
            first = row.start() + row[0].index(text)
            for i in range(first, first + len(text)):
                glyphs[i] = glyphs[i]._replace(char="=", odds=_EQUALS)
    return glyphs


class Recogniser:
    """Safe to call from several threads; each call uses one core."""

    def __init__(self, size: str, cache: Path) -> None:
        parts = recogniser_parts(size, cache)
        self._session = open_session(parts["graph"].tobytes(), threads=1, arena=True)
        self._input = self._session.get_inputs()[0].name
        alphabet = parts["alphabet"]
        common = (alphabet < "\u0180") | np.isin(alphabet, list(_FREQUENT))
        rare = (alphabet >= "\u2030") & (alphabet < "\u2e80") & ~common
        rare |= np.isin(alphabet, list("´¨¸¦ǀǁǃ"))
        bias = parts["bias"] - RARE_SYMBOL_PENALTY * rare.astype(np.float32)
        # Blank, space and ASCII sort first, so that they are slices; then the other common ones.
        order = np.lexsort((alphabet, ~common))
        self._alphabet, self._bias = alphabet[order], bias[order]
        self._weights = parts["weights"].T[order]
        self._common = int(common.sum())

    def read(self, ink: Array, stretch: float, height: float) -> list[Glyph]:
        """Read ink whose line is `height` tall, `stretch` times as wide as its true shape."""
        scale = TEXT_PX / height
        width = max(round(ink.shape[1] * scale * stretch), 1)
        size = (width, max(round(len(ink) * scale), 1))
        line = _resized(ink, size, scale)
        return self._read_line(line, ink.shape[1] / width, _SCREEN)

    def read_paper(self, ink: Array, stretch: float) -> list[Glyph]:
        """Read a line with the margins that the detector gave it."""
        scale = _PAPER.height_px / len(ink)
        size = max(round(ink.shape[1] * scale * stretch), 1), _PAPER.height_px
        return self._read_line(_resized(ink, size, scale), ink.shape[1] / size[0], _PAPER)

    def _read_line(self, line: Array, scale: float, view: _View) -> list[Glyph]:
        glyphs: list[Glyph] = []
        start, width, most = 0, line.shape[1], view.max_width_px
        while start < width:
            end = width
            if end - start > most:
                low = start + most // 2
                load = line[:, low : low + most // 3].sum(axis=0)
                end = low + int(np.convolve(load, np.ones(7), "valid").argmin()) + 3
            glyphs += self._decode(self._chances(line[:, start:end], view), start, scale, view)
            start = end
        return _with_equals_rows(glyphs)

    def odds_between(self, ink: Array, x0: float, x1: float) -> Array:
        """Return the chance of each `ASCII` character between two columns of ink `TEXT_PX` high."""
        first, last = (int((x + MARGIN_PX) * _SCREEN.rate / FEATURE_PX) for x in (x0, x1 - 1))
        chances = self._chances(ink, _SCREEN, only_common=True)
        return np.asarray(chances[first : last + 1, 2 : 2 + len(ASCII)].max(axis=0))

    def _chances(self, line: Array, view: _View, only_common: bool = False) -> Array:
        height, width = line.shape
        # Whole groups of four features make a whole number of frames.
        padded = max(-(-(width + 2 * MARGIN_PX) // (4 * FEATURE_PX)) * 4 * FEATURE_PX, 32)
        image = np.ones((1, 1, view.height_px, padded), np.float32)
        top = (view.height_px - height) // 2
        image[0, 0, top : top + height, MARGIN_PX : MARGIN_PX + width] -= line * np.float32(2 / 255)
        rates = np.array([1, 1, 1, view.rate], np.float32)
        features = self._session.run(None, {self._input: image, "rate": rates})[0][0]
        logits = features @ self._weights[: self._common].T + self._bias[: self._common]
        best = logits.max(axis=1)
        if not only_common and (unsure := best < COMMON_LOGIT).any():
            rare = self._weights[self._common :] @ features[unsure].T
            if ((rare + self._bias[self._common :, None]) > best[unsure]).any():
                logits = features @ self._weights.T + self._bias
                best = logits.max(axis=1)
        chances = np.exp(logits - best[:, None])
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _decode(self, chances: Array, offset: int, scale: float, view: _View) -> list[Glyph]:
        best = chances.argmax(axis=1)
        edges = np.flatnonzero(np.concatenate([[True], best[1:] != best[:-1], [True]]))
        starts = edges[:-1]
        is_char = best[starts] > 1
        firsts = starts[is_char]
        if not len(firsts):
            return []
        odds = np.maximum.reduceat(chances[:, 2 : 2 + len(ASCII)], starts)[is_char]
        confidence = np.maximum.reduceat(chances[np.arange(len(best)), best], starts)[is_char]
        space = [0.5, *np.maximum.reduceat(chances[:, 1], firsts)[:-1].tolist()]
        frames = (firsts + edges[1:][is_char]) / 2
        xs = (frames * FEATURE_PX / view.rate - MARGIN_PX - LAG_PX + offset) * scale
        chars = self._alphabet[best[firsts]].tolist()
        return list(map(Glyph, chars, xs.tolist(), confidence.tolist(), space, odds))
