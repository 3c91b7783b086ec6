"""Read an upright image with our own models, stage by stage."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise

from ..arrays import Array
from .crops import Baseline
from .decoding import decode, measured, spaced
from .finder import Finder, Maps
from .lines import Line, Word, rows_of, to_read
from .neighbours import better_places, is_better
from .paddle import Paddle
from .photo import sureness
from .recogniser import Frames, Recogniser
from .rereading import reread
from .sifting import sift, without_stray_scripts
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
        self._recogniser = loading.result()

    def read(self, image: Array) -> Screen:
        maps = self._finder.find(image)
        finding = self._pool.submit(self._classifier.find, image, maps)
        large = self._headlines(image, maps)
        pieces = [one for one in maps.baselines if not any(_is_part(one, row) for row in large)]
        rows = rows_of(pieces) + large
        frames = self._recogniser.read(image, [to_read(row) for row in rows])
        read = without_stray_scripts([decode(one) for one in frames], maps)
        moved = dict(better_places(read))
        for index, one in zip(moved, self._recogniser.read(image, list(moved.values()))):
            if is_better(line := decode(one), read[index]):
                frames[index], read[index] = one, line
        if han := [index for index, line in enumerate(read) if line.script == "Han"]:
            for index, words in zip(han, self._by_paddle(image, [read[i].place for i in han])):
                if any(ord(c) >= 0x2E80 for word in words for c in word.text):
                    read[index] = replace(read[index], words=spaced(words, frames[index]))
                read[index] = replace(read[index], script="")
        symbols = finding.result()
        blank = [piece for row, line in zip(rows, read) if not line.words for piece in row]
        for lone in self._classifier.among(image, blank):
            x, y = (lone.box[0] + lone.box[2]) / 2, (lone.box[1] + lone.box[3]) / 2
            symbols += [] if any(other.holds(x, y) for other in symbols if other.state) else [lone]
        lines, dropped = [], []
        for row, one, whole in zip(rows, frames, read):
            for line in _parted(whole, row):
                kept, reasons = sift(line, symbols, maps)
                dropped += reasons
                if kept.words or kept.script:
                    lines.append(measured(kept, one))
        return Screen(image, maps, symbols, frames, lines, dropped)

    def _headlines(self, image: Array, maps: Maps) -> list[list[Baseline]]:
        """At a coarse look any row of shapes is like text, so it must also read well."""
        rows = rows_of(self._finder.headlines(image, maps))
        lines = map(decode, self._recogniser.read(image, [to_read(row) for row in rows]))
        return [
            row
            for row, line in zip(rows, lines)
            if sureness([line]) > 0.6 * max(len(line.text.replace(" ", "")), 3)
        ]

    def settle(self, screen: Screen) -> list[Line]:
        """Return the final text, which is worth its cost only if this reading is the one kept."""

        def ours(places: Sequence[Baseline]) -> list[tuple[Word, ...]]:
            return [decode(one).words for one in self._recogniser.read(screen.image, places)]

        lines = reread(screen.lines, ours, partial(self._by_paddle, screen.image))
        return [line for line in spell(lines) if line.words or line.script]

    def _by_paddle(self, image: Array, places: Sequence[Baseline]) -> list[tuple[Word, ...]]:
        return list(self._pool.map(partial(self._paddle().read, image), places))


def _is_part(piece: Baseline, headline: Sequence[Baseline]) -> bool:
    whole = to_read(headline)
    inside = whole.x0 < piece.x1 and piece.x0 < whole.x1
    return inside and -0.15 < (whole.y - piece.y) / whole.size < 0.7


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
        yield replace(line, place=line.place.between(x0, x1), words=words)
