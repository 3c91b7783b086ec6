"""A page's words with what is known of each, and how a row of them is written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .. import notation
from .art import Colour

BULLETS = "•●▪■◦○‣∙·◆◇❖➢➤►▶▸□❑✓✔⁃"
#: What starts an item of a list.
MARKER = re.compile(
    rf"[{BULLETS}\ufffd]|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{2,4}})\)|(?:\d{{1,2}}|[a-z]|[ivx]{{2,4}})\."
)
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile(r"[^\W\d_]")


class Style(NamedTuple):
    size: float
    bold: bool
    #: Whether the font is monospace.
    fixed: bool
    #: Degrees anticlockwise from the page's usual text, from 0 to 359.
    angle: int = 0
    colour: Colour = (0, 0, 0)
    alpha: int = 255
    #: False for text that is drawn with no ink, as a scan's OCR layer is.
    inked: bool = True


@dataclass(slots=True, eq=False)
class Word:
    """Characters with no space between them, in one style."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    #: The y of its baseline. For a raised or lowered word, that of its line.
    base: float
    style: Style
    #: PDFium's indexes of its characters, which are none for a word that we supply.
    indexes: Sequence[int] = ()
    #: The address of the text object that draws its first character.
    source: int = 0
    #: Whether it goes on from the word before with no space.
    glued: bool = False
    #: 1 if raised, -1 if lowered.
    lift: int = 0
    struck: bool = False
    link: str = ""

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        """The middle of its small letters, which unlike its box does not vary with the font."""
        return (self.y0 + self.y1) / 2 if self.style.angle else self.base - 0.3 * self.style.size

    @property
    def space(self) -> float:
        return self.style.size * (0.6 if self.style.fixed else 0.28)


def rows_of(words: Iterable[Word]) -> list[list[Word]]:
    """Group words by their baselines, top to bottom and each row left to right."""
    rows: list[list[Word]] = []
    reach = 0.0
    for word in sorted(words, key=lambda word: word.base):
        if rows and word.base <= reach:
            rows[-1].append(word)
        else:
            rows.append([word])
            reach = word.base + 0.4 * word.style.size
    return [sorted(row, key=lambda word: word.x0) for row in rows]


def reads_leftwards(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > len(
        _LEFT_TO_RIGHT.findall(text)
    )


def written(words: Sequence[Word]) -> str:
    """Write the words of one line, which are given from left to right."""
    text = " ".join([word.text for word in words])
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        words = _in_reading_order(words, reads_leftwards(text))
    elif not any(w.glued or w.lift or w.struck or w.link for w in words):
        return text
    linked = groupby(words, key=lambda word: word.link)
    text = "".join(notation.link(_struck(group), url) for url, group in linked)
    return text.replace(" ", "", not words[0].glued)


def _struck(words: Iterable[Word]) -> str:
    pieces = ((struck, _lifted(group)) for struck, group in groupby(words, lambda w: w.struck))
    return "".join(notation.struck(text) if struck else text for struck, text in pieces)


def _lifted(words: Iterable[Word]) -> str:
    return "".join(
        notation.lifted("".join(" " * (not word.glued) + word.text for word in group), lift)
        for lift, group in groupby(words, key=lambda word: word.lift)
    )


def _in_reading_order(words: Sequence[Word], leftwards: bool) -> list[Word]:
    """Turn the stretches of right-to-left words, with the numbers and stops inside them."""
    sides = [
        True if RIGHT_TO_LEFT.search(w.text) else False if _LEFT_TO_RIGHT.search(w.text) else None
        for w in words
    ]
    settled = []
    for index, side in enumerate(sides):
        if side is None:
            left = next((s for s in reversed(sides[:index]) if s is not None), leftwards)
            right = next((s for s in sides[index:] if s is not None), leftwards)
            side = left if left == right else leftwards
        settled.append(side)
    stretches = [
        [word for _, word in group][:: -1 if side else 1]
        for side, group in groupby(zip(settled, words), key=lambda pair: pair[0])
    ]
    return [word for stretch in stretches[:: -1 if leftwards else 1] for word in stretch]
