"""Read doubtful words again, in other crops and by another model, and let the readings vote."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from .crops import Baseline
from .lines import MARGIN_EMS, Line, Word, joined

#: Reads places in the image. It gives None for one that it has no opinion on.
Opinion = Callable[[Sequence[Baseline]], Sequence[Sequence[Word] | None]]

#: A word is read again below this chance, and named as doubtful below that share of the votes.
REREAD, NAMED = 0.9, 0.7
#: The most that is read again for one word, either side of it.
CONTEXT_EMS = 5


@dataclass
class Doubt:
    """A run of doubtful words in one line, and what the readers have made of it."""

    line: int
    words: slice
    #: The place to read again, which has some words either side.
    place: Baseline
    #: The run reaches from x0 to x1, halfway to its neighbours.
    x0: float
    x1: float
    readings: list[tuple[Word, ...]] = field(default_factory=list)
    votes: dict[str, float] = field(default_factory=dict)

    def add(self, words: Sequence[Word], weight: float = 1) -> None:
        """Count a reading, unless it has joined the run to a neighbour."""
        inside = tuple(word for word in words if word.xs[-1] > self.x0 and word.xs[0] < self.x1)
        if inside and (inside[0].xs[0] < self.x0 or inside[-1].xs[-1] > self.x1):
            return
        self.readings.append(inside)
        weakest = min(inside, key=lambda word: word.chance, default=Word("", (), 0.7))
        self._vote(joined(inside), weight * (0.1 + weakest.chance))
        if weakest.other is not None:
            other = [
                word._replace(text=weakest.other) if word is weakest else word for word in inside
            ]
            self._vote(joined(other).strip(), weight * (1 - weakest.chance) * 0.8)

    def _vote(self, text: str, weight: float) -> None:
        self.votes[text] = self.votes.get(text, 0) + weight

    def verdict(self) -> tuple[tuple[Word, ...], float, str | None]:
        """Return the best reading, its share of the votes, and the best of the others."""
        words = max(self.readings, key=lambda reading: self.votes[joined(reading)])
        others = {text: votes for text, votes in self.votes.items() if text != joined(words)}
        other = max(others, key=others.__getitem__, default=None)
        return words, self.votes[joined(words)] / sum(self.votes.values()), other


def find_doubts(lines: Sequence[Line]) -> Iterator[Doubt]:
    for number, line in enumerate(lines):
        words, place = line.words, line.place
        for index, word in enumerate(words):
            if word.chance >= REREAD or line.script:
                continue
            edges = [place.x0, *((a.xs[-1] + b.xs[0]) / 2 for a, b in pairwise(words)), place.x1]
            reach = (CONTEXT_EMS + MARGIN_EMS) * place.size
            x0 = min(edge for edge in edges if edge > edges[index] - reach)
            x1 = max(edge for edge in edges if edge < edges[index + 1] + reach)
            doubt = Doubt(
                number,
                slice(index, index + 1),
                replace(place, x0=x0, x1=x1, y=place.y_at(x0)),
                edges[index],
                edges[index + 1],
            )
            doubt.add([word])
            yield doubt
