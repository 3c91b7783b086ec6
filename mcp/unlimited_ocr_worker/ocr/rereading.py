"""Read doubtful words again, in another crop and by another model, and let the readings vote."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from .crops import Baseline
from .lines import MARGIN_EMS, Line, Word, joined

Opinion = Callable[[Sequence[Baseline]], Sequence[Sequence[Word]]]

#: Below this chance a word is read again by our model, and below that share of the votes by PP-OCR.
REREAD, ASKED = 0.92, 0.85
#: A word with less than this share of the votes is named in the header.
NAMED = 0.62
#: PP-OCR is the larger model, and its mistakes are not ours, so its vote counts for more.
OTHER_WEIGHT = 2
#: It costs as much for a word as ours does for a paragraph, so it gets only the most doubtful.
MOST_ASKED = 60
#: A second crop shows the glyphs this much larger, and this much of the line either side.
ZOOM, CONTEXT_EMS = 1.1, 4
_BEYOND = re.compile(r"[\u0309\u031b\u0323\u0370-\u1fff\u2e80-\U0010ffff]")
_LIKE_LATIN = set("пПгГивкмнтαυνικρχ")


@dataclass
class _Doubt:
    line: int
    word: int
    place: Baseline
    #: Where the line may be cut between words, and the two such places that enclose this word.
    cuts: list[float]
    x0: float
    x1: float
    readings: list[tuple[Word, ...]] = field(default_factory=list)
    votes: dict[str, float] = field(default_factory=dict)

    def with_context(self) -> Baseline:
        reach = CONTEXT_EMS * self.place.size
        near = [x for x in self.cuts if self.x0 - reach < x < self.x1 + reach]
        return replace(self.place.between(near[0], near[-1]), size=self.place.size / ZOOM)

    def alone(self) -> Baseline:
        return self.place.between(self.x0, self.x1)

    def add(self, words: Sequence[Word], weight: float = 1) -> None:
        """Count a reading, unless it has joined the word to a neighbour, or lost it."""
        inside = tuple(word for word in words if word.xs[-1] > self.x0 and word.xs[0] < self.x1)
        if inside and (inside[0].xs[0] < self.x0 or inside[-1].xs[-1] > self.x1):
            return
        if not inside and any(map(str.isalnum, joined(self.readings[0]))):
            return
        self.readings.append(inside)
        weakest = min(inside, key=lambda word: word.chance, default=Word("", (), 0.7))
        self._vote(inside, weight * (0.1 + weakest.chance))
        if weakest.other is not None:
            other = [w._replace(text=weakest.other) if w is weakest else w for w in inside]
            self._vote(other, weight * (1 - weakest.chance) * 0.8)

    def as_spaced(self, words: Sequence[Word]) -> Sequence[Word]:
        """PP-OCR drops narrow spaces, so where it agrees on the letters our spacing stands."""
        letters = "".join(_key(words).split())
        same = [one for one in self.readings if "".join(_key(one).split()) == letters]
        return max(same, key=lambda one: self.votes[_key(one)], default=words)

    def _vote(self, words: Sequence[Word], weight: float) -> None:
        text = _key(words)
        self.votes[text] = self.votes.get(text, 0) + weight

    @property
    def share(self) -> float:
        return max(self.votes.values()) / sum(self.votes.values())

    def verdict(self) -> Iterator[Word]:
        words = max(self.readings, key=lambda reading: self.votes[_key(reading)])
        others = {text: votes for text, votes in self.votes.items() if text != _key(words)}
        share = self.votes[_key(words)] / sum(self.votes.values())
        other = max(others, key=others.__getitem__) if share < NAMED else None
        for word in words:
            named = other if len(words) == 1 and _is_word(word.text) else None
            yield word._replace(chance=share, other=named, styles=self.readings[0][0].styles)


def reread(lines: Sequence[Line], ours: Opinion, other: Opinion) -> list[Line]:
    """Only a word that stays in doubt keeps its other reading."""
    # Where no letter is plainly Cyrillic or Greek, those that look like Latin ones are suspect.
    letters = {c for c in _BEYOND.findall("".join(line.text for line in lines)) if c < "\u0530"}
    foreign = any(c.isalpha() for c in letters - _LIKE_LATIN)
    if letters & _LIKE_LATIN and not foreign:
        lines = [replace(line, words=tuple(map(_suspected, line.words))) for line in lines]
    doubts = list(_doubts(lines))
    for doubt, words in zip(doubts, ours([doubt.with_context() for doubt in doubts])):
        doubt.add(words)
    asked = [
        d for d in doubts if d.share < ASKED or _LIKE_LATIN.intersection(d.readings[0][0].text)
    ]
    asked = [d for d in asked if _is_known(lines[d.line], d.readings[0][0], foreign)]
    if asked := sorted(asked, key=lambda doubt: doubt.share)[:MOST_ASKED]:
        for doubt, words in zip(asked, other([doubt.alone() for doubt in asked])):
            if words and not _BEYOND.search(joined(words)):
                doubt.add(doubt.as_spaced(words), OTHER_WEIGHT)
    verdicts = {(doubt.line, doubt.word): doubt for doubt in doubts}

    def settled(number: int, line: Line) -> Iterator[Word]:
        for index, word in enumerate(line.words):
            if doubt := verdicts.get((number, index)):
                yield from doubt.verdict()
            else:
                yield word if word.other is None else word._replace(other=None)

    return [
        replace(line, words=tuple(_split(settled(number, line))))
        for number, line in enumerate(lines)
    ]


def _suspected(word: Word) -> Word:
    stray = _is_word(word.text) and _LIKE_LATIN.intersection(word.text)
    return word._replace(chance=0.4, other=word.other or word.text) if stray else word


def _split(words: Iterable[Word]) -> Iterator[Word]:
    """Part words at the doubtful spaces that were left in them."""
    for word in words:
        if " " not in word.text:
            yield word
            continue
        for found in re.finditer(r"\S+", word.text):
            xs = word.xs[found.start() : found.end()] or word.xs[-1:]
            yield word._replace(text=found[0], xs=xs, other=None)


def _key(words: Sequence[Word]) -> str:
    return unicodedata.normalize("NFC", joined(words).strip())


def _is_word(text: str) -> bool:
    return sum(map(str.isalnum, text)) > 1


def _is_known(line: Line, word: Word, foreign: bool) -> bool:
    """PP-OCR takes other alphabets for Latin, and drops raised marks and Vietnamese accents."""
    beyond = sum(foreign or c not in _LIKE_LATIN for c in _BEYOND.findall(line.text))
    return _is_word(word.text) and "^" not in word.text and beyond < 1 + (not foreign)


def _doubts(lines: Sequence[Line]) -> Iterator[_Doubt]:
    for number, line in enumerate(lines):
        words, place = line.words, line.place
        open_words = [
            i for i, word in enumerate(words) if word.chance < REREAD and word.other is not None
        ]
        if not open_words or line.script:
            continue
        room = MARGIN_EMS * place.size
        cuts = [
            place.x0 - room,
            *((a.xs[-1] + b.xs[0]) / 2 for a, b in pairwise(words)),
            place.x1 + room,
        ]
        for index in open_words:
            doubt = _Doubt(number, index, place, cuts, cuts[index], cuts[index + 1])
            doubt.add([words[index]])
            yield doubt
