"""Run the recogniser on one line of ink, and say where each character was and how sure it is."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array
from .models import open_session, recogniser_parts

HEIGHT_PX = 32  # the model was trained at 48; 32 reads screen text as well in two thirds the time
TEXT_PX = 24
MARGIN_PX = 4
FEATURE_PX = 4
#: Frames for each feature. The model's own 0.5 leaves narrow letters too few frames to be told in.
RATE = 0.75
FRAME_PX = FEATURE_PX / RATE
LAG_PX = 1.8  # the model names a character this far to the right of its centre
MAX_WIDTH_PX = 900  # attention is quadratic, so longer lines are read in pieces
#: A frame whose best common character scores below this may hold a rare one.
COMMON_LOGIT = 13.0
RARE_SYMBOL_PENALTY = 2.5  # logits: a prime or a logical "and" is far rarer than " or ^
ASCII = "".join(map(chr, range(33, 127)))
_FREQUENT = "–—‘’“”•…€™←↑→↓✔✘●，。：；（）、"
_RATES = np.array([1, 1, 1, RATE], np.float32)


class Glyph(NamedTuple):
    char: str
    #: The centre, in the pixels of the ink that was read.
    x: float
    confidence: float
    #: The chance of a space before it; 0.5 when the recogniser did not see what came before.
    space: float
    #: The chance of each character of `ASCII`.
    odds: Array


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
        line = cv2.resize(
            ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        )
        glyphs: list[Glyph] = []
        start = 0
        while start < width:
            end = width
            if end - start > MAX_WIDTH_PX:
                low = start + MAX_WIDTH_PX // 2
                load = line[:, low : low + MAX_WIDTH_PX // 3].sum(axis=0)
                end = low + int(np.convolve(load, np.ones(7), "valid").argmin()) + 3
            glyphs += self._decode(self._chances(line[:, start:end]), start, ink.shape[1] / width)
            start = end
        return glyphs

    def odds_between(self, ink: Array, x0: float, x1: float) -> Array:
        """Return the chance of each `ASCII` character between two columns of ink `TEXT_PX` high."""
        first, last = (int((x + MARGIN_PX) // FRAME_PX) for x in (x0, x1 - 1))
        chances = self._chances(ink, only_common=True)
        return np.asarray(chances[first : last + 1, 2 : 2 + len(ASCII)].max(axis=0))

    def _chances(self, line: Array, only_common: bool = False) -> Array:
        height, width = line.shape
        # Whole groups of four features make a whole number of frames.
        padded = max(-(-(width + 2 * MARGIN_PX) // (4 * FEATURE_PX)) * 4 * FEATURE_PX, 32)
        image = np.ones((1, 1, HEIGHT_PX, padded), np.float32)
        top = (HEIGHT_PX - height) // 2
        image[0, 0, top : top + height, MARGIN_PX : MARGIN_PX + width] -= line * np.float32(2 / 255)
        features = self._session.run(None, {self._input: image, "rate": _RATES})[0][0]
        logits = features @ self._weights[: self._common].T + self._bias[: self._common]
        best = logits.max(axis=1)
        if not only_common and (unsure := best < COMMON_LOGIT).any():
            rare = self._weights[self._common :] @ features[unsure].T
            if ((rare + self._bias[self._common :, None]) > best[unsure]).any():
                logits = features @ self._weights.T + self._bias
                best = logits.max(axis=1)
        chances = np.exp(logits - best[:, None])
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _decode(self, chances: Array, offset: int, scale: float) -> list[Glyph]:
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
        xs = ((firsts + edges[1:][is_char]) / 2 * FRAME_PX - MARGIN_PX - LAG_PX + offset) * scale
        chars = self._alphabet[best[firsts]].tolist()
        return list(map(Glyph, chars, xs.tolist(), confidence.tolist(), space, odds))
