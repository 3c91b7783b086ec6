"""Measure a line in its crop: its colours, and where its ink begins and ends."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..ocr.lines import Line
from ..ocr.recogniser import Frames

#: A glyph's ink lies within this of its middle.
GLYPH_EMS = 0.5


def measured(line: Line, frames: Frames) -> Line:
    crop, place = frames.crop, frames.place
    per_px = (place.x1 - place.x0) / crop.shape[1]
    x0, x1 = line.place.x0, line.place.x1
    if line.words and not line.script:
        reach = GLYPH_EMS * place.size
        x0, x1 = line.words[0].xs[0] - reach, line.words[-1].xs[-1] + reach
    a = min(max(int((x0 - place.x0) / per_px), 0), crop.shape[1] - 1)
    part = crop[3:21, a : max(int((x1 - place.x0) / per_px), a) + 1]
    some = part.reshape(-1, 3)[:: part.shape[1] // 60 | 1].astype(np.int16)
    shades = (some[:, 0] >> 4 << 8) + (some[:, 1] & 240) + (some[:, 2] >> 4)
    flat = some[shades == np.bincount(shades).argmax()]
    paper = flat[flat[:, 1].argsort(kind="stable")[len(flat) // 2]]
    contrasts = _distances(some, paper)
    count = max(len(some) // 25, 1)
    strongest = np.argpartition(contrasts, -count)[-count:]
    ink = some[strongest].sum(axis=0) // count
    ends = np.concatenate([part[:, :12], part[:, -12:]], axis=1)
    first, last = (_distances(ends, paper).max(axis=0) > 0.3 * contrasts[strongest[0]]).reshape(
        2, -1
    )
    x0 = place.x0 + (a + int(first.argmax())) * per_px
    x1 = place.x0 + (a + part.shape[1] - int(last[::-1].argmax())) * per_px
    return replace(
        line, place=line.place.between(x0, x1), colours=(tuple(ink.tolist()), tuple(paper.tolist()))
    )


def _distances(colours: Array, paper: Array) -> Array:
    """This is several times faster than a sum over the last axis."""
    steps = abs(colours - paper)
    return np.asarray(steps[..., 0] + steps[..., 1] + steps[..., 2])
