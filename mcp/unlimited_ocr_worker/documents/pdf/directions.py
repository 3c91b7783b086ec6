"""Rebuild the words of lines that have right-to-left script, from where their characters stand.

PDFium's order for such lines depends on how the file draws them, and is often the reverse.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from .geometry import around, chains
from .layer import Layer
from .words import RIGHT_TO_LEFT, Word, reads_leftwards, rows_of

SPACE_EMS = 0.19  # wider than the gap after a letter that does not join, narrower than a space
_FORWARDS = re.compile(
    r"[#$€£]?[0-9A-Za-zÀ-ɏ\u0660-\u0669\u06f0-\u06f9]+"
    r"(?:[-+.,:/@_\u066b\u066c]+[0-9A-Za-zÀ-ɏ\u0660-\u0669\u06f0-\u06f9]+)*%?"
)
_OPENING, _CLOSING = "([{«", ")]}»"
_OPENED, _CLOSED = str.maketrans(_CLOSING, _OPENING), str.maketrans(_OPENING, _CLOSING)
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def rebuilt(layer: Layer, words: list[Word]) -> list[Word]:
    """Return the words row by row from the left, each with its own letters in reading order."""
    if not RIGHT_TO_LEFT.search(layer.text):
        return words
    result = [word for word in words if word.style.angle]
    for row in rows_of(word for word in words if not word.style.angle):
        text = "".join(word.text for word in row)
        if not RIGHT_TO_LEFT.search(text):
            result += row
            continue
        letters = [piece for word in row for _, piece in layer.cut(word, lambda index: index)]
        groups = chains(_with_vowels(letters), _touch)
        result += [_joined(group, reads_leftwards(text)) for group in groups]
    return result


def _with_vowels(letters: list[Word]) -> list[Word]:
    """Return the letters from the left, each with the marks that are set on it."""
    marks = [letter for letter in letters if letter.text and unicodedata.combining(letter.text[0])]
    bases = [letter for letter in letters if letter.text and letter not in marks]
    for mark in marks if bases else ():
        own = [base for base in bases if base.source == mark.source] or bases
        base = min(own, key=lambda base: max(base.x0 - mark.x, mark.x - base.x1))
        base.text, base.x0, base.x1 = (
            base.text + mark.text,
            min(base.x0, mark.x0),
            max(base.x1, mark.x1),
        )
    return sorted(bases, key=lambda base: base.x)


def _touch(left: Word, right: Word) -> bool:
    same = (left.link, left.struck) == (right.link, right.struck)
    return same and right.x0 - left.x1 < SPACE_EMS * right.style.size


def _joined(letters: list[Word], leftwards: bool) -> Word:
    text = "".join(letter.text for letter in letters)
    if RIGHT_TO_LEFT.search(text) or leftwards:
        text = "".join(letter.text[::-1] for letter in letters)
        text = _FORWARDS.sub(lambda found: found[0][::-1], text)[::-1]
        text = _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        # Some files name a mirrored bracket by its shape and some by its meaning.
        if inner := re.search(r"\w(?:.*\w)?", text):
            before, after = text[: inner.start()], text[inner.end() :]
            text = before.translate(_OPENED) + inner[0] + after.translate(_CLOSED)
    x0, y0, x1, y1 = around(letters)
    return replace(letters[0], text=text, x0=x0, y0=y0, x1=x1, y1=y1, indexes=(), glued=False)
