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
    if strip.ascent < 7 or sum(not label for label in labels) > 0.4 * len(labels):
        return
    for i, label in enumerate(labels):
        if len(label) > 1:
            labels[i] = _without_phantoms(strip, i)
        elif not label:
            _name_skipped(strip, i)


def _named(char: str, x: float) -> Glyph:
    return Glyph(
        char, x, MEASURED, 0.5, np.array([MEASURED * (c == char) for c in ASCII], np.float32)
    )


def _without_phantoms(strip: Strip, index: int) -> list[Glyph]:
    """Undo the reading of one glyph as two."""
    label, (x0, x1) = strip.labels[index], strip.pieces[index].tolist()
    text, width = "".join(glyph.char for glyph in label), (x1 - x0) / strip.ascent
    if text[0] in QUOTES and text[1] in QUOTES and width < 0.45:
        return label[1:]
    before = strip.labels[index - 1][-1:] if index else []
    if text[0] in ".," and text[1].isupper() and before and before[0].char == text[0]:
        return label[1:]
    if text[1] in "VWY" and (text[0].islower() or text[0] in ".,"):
        # These letters start with an arm, where a stop or a small letter would have a foot.
        foot = strip.ink[strip.ascent * 2 // 3 :, x0 : x0 + max(strip.ascent // 8, 1)]
        return label[1:] if foot.max() < INKED else label
    rows = np.count_nonzero(strip.ink[:, x0:x1].max(axis=1) > INKED)
    if rows < 0.3 * strip.ascent and (marks := [g for g in label if not g.char.isalnum()]):
        return marks
    # A stop at the end would leave the last column blank above it.
    covered = strip.ink[: strip.ascent * 2 // 3, x1 - 1].max() > INKED
    if text.endswith("%6") or (covered and text[-1] in ".," and text[-2] in "023568abcdeghimnopqu"):
        return label[:-1]
    if len(text) > 2 and text.endswith("96") and label[-2].confidence < MEASURED:
        return [*label[:-2], _named("%", (label[-2].x + label[-1].x) / 2)]
    if text in ("96", "9%") and index:
        digits = [
            b - a
            for (a, b), own in zip(strip.pieces.tolist(), strip.labels)
            if len(own) == 1 and own[0].char in "023456789"
        ]
        if x1 - x0 < (1.9 * max(digits) if digits else 1.2 * strip.ascent):
            return [_named("%", (x0 + x1) / 2)]
    return label


def _name_skipped(strip: Strip, index: int) -> None:
    labels, pieces = strip.labels, strip.pieces
    x0, x1 = pieces[index].tolist()
    near = [
        j
        for j in (index - 1, index + 1)
        if 0 <= j < len(labels)
        and labels[j]
        and max(pieces[j, 0] - x1, x0 - pieces[j, 1]) < 0.35 * strip.ascent
    ]
    beside = "".join(labels[j][-1 if j < index else 0].char for j in near)
    if not beside or any(c in SPLIT or is_wide(c) for c in beside):
        return
    char = _by_shape(strip, x0, x1, beside)
    if char.isalpha():
        # The stem may have been read already: with a neighbour, or as part of a broken letter.
        for j in near:
            end = -1 if j < index else 0
            if len(labels[j]) > 1 and labels[j][end].char == char:
                labels[index] = [labels[j].pop(end)]
                return
        window = slice(max(index - 3, 0), index + 4)
        stems = np.count_nonzero(pieces[window, 1] - pieces[window, 0] < 0.25 * strip.ascent)
        if sum(g.char in "ilI1jt.,:;'!|" for label in labels[window] for g in label) >= stems:
            return
        for j in range(index + 1, min(index + 4, len(labels))):
            starts_with_stem = len(labels[j]) == 1 and labels[j][0].char in "bhkmnpru"
            if starts_with_stem and pieces[j, 1] - pieces[j, 0] < 0.5 * strip.ascent:
                return
    if char:
        labels[index] = [_named(char, (x0 + x1) / 2)]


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
    if bottom > 0.5 and beside[0] == "r" and top < 0.85:
        return ""  # the arm of a thin r comes loose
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
