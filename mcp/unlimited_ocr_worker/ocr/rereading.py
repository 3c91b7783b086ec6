"""Read doubtful words again, in other crops and by another model, and let the readings vote."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from .alphabet import LIKE_LATIN, ORPHANS
from .crops import Baseline
from .lines import MARGIN_EMS, Line, Word, joined

Opinion = Callable[[Sequence[Baseline]], Sequence[Sequence[Word]]]

#: Below this chance a word is read again by our model, and below that share of the votes by PP-OCR.
REREAD, ASKED = 0.97, 0.7
#: A word with less than this share of the votes is named in the header.
NAMED = 0.65
#: PP-OCR is the larger model, and its mistakes are not ours, so its vote counts for more.
OTHER_WEIGHT = 2
#: It costs as much for a word as ours does for a paragraph, so it reads no more than this.
ASKED_EMS = 12
#: Other crops show the glyphs this many times as large, and this much of the line either side.
ZOOMS, CONTEXT_EMS = (1.1, 0.93), 3
#: What PP-OCR takes for Latin or drops: other alphabets, Vietnamese accents and raised text.
_BEYOND = re.compile(r"[\u0309\u031b\u0323\u0370-\u1fff\u2e80-\U0010ffff]|\w\^")


class _Doubt:
    def __init__(self, line: Line, index: int) -> None:
        place, room = line.place, MARGIN_EMS * line.place.size
        gaps = ((a.xs[-1] + b.xs[0]) / 2 for a, b in pairwise(line.words))
        cuts = [place.x0 - room, *gaps, place.x1 + room]
        self.word, self.alone = line.words[index], place.between(*cuts[index : index + 2])
        reach = CONTEXT_EMS * place.size
        near = [x for x in cuts if self.alone.x0 - reach < x < self.alone.x1 + reach]
        self.context = place.between(near[0], near[-1])
        self.readings: dict[str, Sequence[Word]] = {}
        self.votes = defaultdict[str, float](float)
        self.add([self.word])

    def add(self, words: Sequence[Word], weight: float = 1) -> None:
        """Count a reading, unless it has joined the word to a neighbour, or lost it."""
        x0, x1 = self.alone.x0, self.alone.x1
        inside = [word for word in words if word.xs[-1] > x0 and word.xs[0] < x1]
        if inside and (inside[0].xs[0] < x0 or inside[-1].xs[-1] > x1):
            return
        if not inside and any(map(str.isalnum, self.word.text)):
            return
        weakest = min(inside, key=lambda word: word.chance, default=Word("", (), 0.7))
        self.readings.setdefault(text := _key(inside), inside)
        self.votes[text] += weight * (0.1 + weakest.chance) / (5 if ORPHANS.search(text) else 1)
        if weakest.other is not None:
            other = [w._replace(text=weakest.other) if w is weakest else w for w in inside]
            self.votes[_key(other)] += weight * (1 - weakest.chance) * 0.8

    def as_spaced(self, words: Sequence[Word]) -> Sequence[Word]:
        """PP-OCR drops narrow spaces, so where it agrees on the letters our spacing stands."""
        same = [
            text for text in self.readings if text.replace(" ", "") == _key(words).replace(" ", "")
        ]
        return self.readings[max(same, key=self.votes.__getitem__)] if same else words

    @property
    def share(self) -> float:
        return max(self.votes[text] for text in self.readings) / sum(self.votes.values())

    def verdict(self) -> list[Word]:
        """Only a word that stays in doubt keeps its other reading."""
        best = max(self.readings, key=self.votes.__getitem__)
        words = [part for word in self.readings[best] for part in _split(word)]
        other = max(self.votes.keys() - {best}, key=lambda t: (self.votes[t], t), default=None)
        named = self.share < NAMED and any(map(str.isalnum, best))
        longest = max(words, key=lambda word: len(word.text), default=None)
        return [
            word._replace(
                chance=self.share,
                other=other if named and word is longest else None,
                styles=self.word.styles,
            )
            for word in words
        ]


def reread(lines: Sequence[Line], ours: Opinion, other: Opinion) -> list[Line]:
    doubts = {
        (number, index): _Doubt(line, index)
        for number, line in enumerate(lines)
        for index, word in enumerate(line.words)
        if word.chance < REREAD and word.other is not None and not line.script
    }
    again = [(doubt, zoom) for doubt in doubts.values() for zoom in ZOOMS]
    places = [doubt.context._replace(size=doubt.context.size / zoom) for doubt, zoom in again]
    for (doubt, _), words in zip(again, ours(places)):
        doubt.add(words)
    asked, left = [], ASKED_EMS
    for (number, _), doubt in sorted(doubts.items(), key=lambda pair: pair[1].share):
        ems = doubt.alone.ems
        if doubt.share < ASKED and ems < left and _is_known(lines[number], doubt.word):
            asked.append(doubt)
            left -= round(ems) + 1
    for doubt, words in zip(asked, other([doubt.alone for doubt in asked]) if asked else ()):
        if words and not _BEYOND.search(joined(words)):
            doubt.add(doubt.as_spaced(words), OTHER_WEIGHT)

    def settled(number: int, line: Line) -> Iterator[Word]:
        for index, word in enumerate(line.words):
            doubt = doubts.get((number, index))
            yield from doubt.verdict() if doubt else _split(word)

    return [line._replace(words=tuple(settled(n, line))) for n, line in enumerate(lines)]


def _split(word: Word) -> Iterator[Word]:
    """Part a word at the doubtful spaces that were left in it."""
    if word.other is None and " " not in word.text:
        yield word
        return
    for found in re.finditer(r"\S+", word.text):
        xs = word.xs[found.start() : found.end()] or word.xs[-1:]
        yield word._replace(text=found[0], xs=xs, other=None)


def _key(words: Sequence[Word]) -> str:
    return unicodedata.normalize("NFC", joined(words).strip())


def _is_known(line: Line, word: Word) -> bool:
    """A lone glyph tells PP-OCR too little, and a letter that is like a Latin one may be that."""
    is_word = sum(map(str.isalnum, word.text)) > 1
    return is_word and not _BEYOND.search(line.text.translate(LIKE_LATIN))
