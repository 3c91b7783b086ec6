"""Read an upright image with our own models, stage by stage."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ..arrays import Array
from .crops import MIDDLE_EMS, Baseline
from .decoding import colours, decode
from .finder import Finder, Maps
from .lines import Line, Word, rows_of, to_read
from .paddle import Paddle
from .recogniser import Frames, Recogniser
from .spelling import spell
from .symbols import Classifier, Symbol

#: A narrower gap between two of the finder's pieces is a space, not the end of a line.
BREAK_EMS = 0.7


@dataclass(frozen=True)
class Screen:
    image: Array
    maps: Maps
    symbols: list[Symbol]
    frames: list[Frames]
    lines: list[Line]
    #: What was read and left out, with the reason.
    dropped: list[tuple[Line, str]]


class ScreenReader:
    def __init__(self, pool: Executor, threads: int, paddle: Callable[[], Paddle]) -> None:
        self._pool, self._paddle = pool, paddle
        loading = pool.submit(Recogniser, pool)
        self._finder, self._classifier = Finder(pool, threads), Classifier()
        self.recogniser = loading.result()

    def read(self, image: Array) -> Screen:
        maps = self._finder.find(image)
        finding = self._pool.submit(self._classifier.find, image, maps)
        rows = rows_of(maps.baselines)
        frames = self.recogniser.read(image, [to_read(row) for row in rows])
        read = [decode(one) for one in frames]
        if han := [index for index, line in enumerate(read) if line.script == "Han"]:
            paddle = self._paddle()
            for index, words in zip(
                han, self._pool.map(lambda i: paddle.read(image, read[i].place), han)
            ):
                read[index] = replace(read[index], words=words, script="")
        symbols = finding.result()
        lines, dropped = [], []
        for row, one, whole in zip(rows, frames, read):
            for line in _parted(whole, row):
                kept, reasons = _sifted(line, symbols)
                dropped += reasons
                if kept.words or kept.script:
                    lines.append(replace(kept, colours=colours(one, line.place.x0, line.place.x1)))
        return Screen(image, maps, symbols, frames, lines, dropped)

    def settle(self, screen: Screen) -> list[Line]:
        return spell(screen.lines)


def _parted(line: Line, row: Sequence[Baseline]) -> Iterator[Line]:
    """Part what was read together where the finder saw a wide gap."""
    size = line.place.size
    gaps = [(a.x1, b.x0) for a, b in pairwise(row) if b.x0 - a.x1 > BREAK_EMS * size]
    gaps = [
        (a, b)
        for a, b in gaps
        if not any(a + 0.2 * size < x < b - 0.2 * size for w in line.words for x in w.xs)
    ]
    starts, ends = (
        [row[0].x0, *(b for _, b in gaps)],
        [*(a for a, _ in gaps), max(p.x1 for p in row)],
    )
    middles = [(a + b) / 2 for a, b in gaps]
    parts = {
        key: tuple(words)
        for key, words in groupby(line.words, lambda word: bisect_left(middles, word.xs[0]))
    }
    for index, words in (parts or {0: ()}).items():
        x0, x1 = starts[index], ends[index]
        if words and not line.script:
            x0, x1 = min(x0, words[0].xs[0] - 0.2 * size), max(x1, words[-1].xs[-1] + 0.2 * size)
        yield replace(
            line, place=replace(line.place, x0=x0, x1=x1, y=line.place.y_at(x0)), words=words
        )


def _sifted(line: Line, symbols: Sequence[Symbol]) -> tuple[Line, list[tuple[Line, str]]]:
    place = line.place
    y = place.y - MIDDLE_EMS * place.size
    near = [
        s
        for s in symbols
        if s.box[1] <= y <= s.box[3] and s.box[0] < place.x1 and s.box[2] > place.x0
    ]

    def reason(word: Word) -> str:
        if (
            any(s.holds(word.xs[0], y) and s.holds(word.xs[-1], y) for s in near)
            and word.text not in "✓✗⚠"
        ):
            return "it is an icon"
        if len(line.words) == 1 and len(word.xs) <= 2 and word.chance < 0.5:
            return "a lone mark, and a doubtful one"
        return ""

    reasons = [(word, reason(word)) for word in line.words]
    dropped = [(replace(line, words=(word,)), why) for word, why in reasons if why]
    return replace(line, words=tuple(word for word, why in reasons if not why)), dropped
