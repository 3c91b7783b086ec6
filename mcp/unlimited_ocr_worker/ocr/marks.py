"""Check small marks against their ink: the recogniser skips some, and names others twice."""

from __future__ import annotations

import numpy as np

from .recogniser import ASCII, Glyph
from .strip import INKED, Strip, is_wide

QUOTES = frozenset("\"'“”‘’`")
#: Characters that are drawn in several pieces, side by side.
SPLIT = frozenset('"“”%…«»‰')
MEASURED = 0.8  # the confidence given to a mark that was named by its shape alone


def mend_marks(strip: Strip) -> None:
    labels = strip.labels
    suspects = [
        i
        for i, label in enumerate(labels)
        if not label or (len(label) > 1 and label[0].char in QUOTES)
    ]
    if strip.tone is None or not suspects or len(suspects) > 0.4 * len(labels) or strip.ascent < 7:
        return
    pieces = strip.pieces.tolist()
    for i in suspects:
        near = [
            j
            for j in (i - 1, i + 1)
            if 0 <= j < len(labels)
            and labels[j]
            and max(pieces[j][0] - pieces[i][1], pieces[i][0] - pieces[j][1]) < 0.35 * strip.ascent
        ]
        beside = "".join(labels[j][-1 if j < i else 0].char for j in near)
        if labels[i]:
            if labels[i][1].char in QUOTES and pieces[i][1] - pieces[i][0] < 0.45 * strip.ascent:
                del labels[i][0]
        elif beside and not any(c in SPLIT or is_wide(c) for c in beside):
            if char := _by_shape(strip, *pieces[i], beside):
                odds = np.array([MEASURED * (c == char) for c in ASCII], np.float32)
                labels[i] = [Glyph(char, sum(pieces[i]) / 2, MEASURED, 0.5, odds)]


def _by_shape(strip: Strip, x0: int, x1: int, beside: str) -> str:
    inked = strip.ink[:, x0:x1] > INKED
    rows = np.flatnonzero(inked.any(axis=1))
    if not len(rows) or strip.ink[:, x0:x1].max() < 170:
        return ""
    size = strip.ascent
    foot = strip.baseline - strip.box[1]
    top, bottom, width = (foot - rows[0]) / size, (foot - rows[-1] - 1) / size, (x1 - x0) / size
    whole = len(rows) == rows[-1] - rows[0] + 1
    if width > 0.42:
        return (
            "" if top - bottom > 0.2 else "_" if top < 0.05 else "-" if 0.2 < bottom < 0.55 else ""
        )
    if bottom > 0.5:
        lean = np.flatnonzero(inked[rows[-1]]).mean() - np.flatnonzero(inked[rows[0]]).mean()
        return "`" if lean > 0.5 else "" if not QUOTES.isdisjoint(beside) else "'"
    if top < 0.3 and bottom < 0.05:
        return "," if bottom < -0.12 else "."
    if width < 0.3 and top - bottom > 0.85:
        if bottom < -0.15:
            return "" if whole else "¡"
        return ("l" if whole else "i") if beside.islower() else ""
    return ""
