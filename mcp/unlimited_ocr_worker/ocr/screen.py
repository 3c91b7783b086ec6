"""Read an upright image with our own models, stage by stage."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from ..arrays import Array
from ..sight.ink import measured
from ..sight.symbols import Classifier, Symbol, with_crosses
from .crops import Baseline
from .decoding import decode, spaced
from .finder import Finder, Maps
from .grid import on_grids
from .lines import Line, Word, levelled, rows_of, to_read
from .paddle import Paddle
from .photo import sureness
from .recogniser import Frames, Recogniser
from .rereading import reread
from .sifting import sift, without_stray_scripts
from .spelling import spell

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


class _Row(NamedTuple):
    """The finder's pieces that were read together, and what that gave."""

    pieces: list[Baseline]
    frames: Frames
    whole: Line
    parts: list[Line]

    @classmethod
    def of(cls, pieces: list[Baseline], frames: Frames, whole: Line) -> _Row:
        return cls(pieces, frames, whole, [measured(one, frames) for one in _parted(whole, pieces)])

    def reading(self, whole: Line) -> _Row:
        return self if whole is self.whole else self.of(self.pieces, self.frames, whole)


class ScreenReader:
    def __init__(self, pool: Executor, threads: int, paddle: Callable[[], Paddle]) -> None:
        self._pool, self._paddle = pool, paddle
        loading = pool.submit(Recogniser, pool)
        self._finder, self._classifier = Finder(threads), Classifier()
        self._recogniser = loading.result()

    def read(self, image: Array) -> Screen:
        maps = self._finder.find(image)
        finding = self._pool.submit(self._classifier.find, image, maps)
        # At a coarse look any row of shapes is like text, so a headline must also read well.
        rows = self._rows(image, self._finder.headlines(image, maps))
        rows = [row for row in rows if _is_sure(row.whole)]
        rest = [one for one in maps.baselines if not any(_is_part(one, row.whole) for row in rows)]
        rows = self._with_scripts(image, self._rows(image, rest) + rows)
        blank = [piece for row in rows if not row.whole.words for piece in row.pieces]
        symbols = finding.result()
        symbols += self._classifier.among(image, blank, symbols)
        lines, dropped = [], []
        parts = [(line, row.frames) for row in rows for line in row.parts]
        for line, (_, frames) in zip(with_crosses(parts, symbols), parts):
            kept, reasons = sift(line, symbols, maps)
            dropped += reasons
            if kept.words or kept.script:
                lines.append(line if kept.words == line.words else measured(kept, frames))
        return Screen(image, maps, symbols, [row.frames for row in rows], lines, dropped)

    def _rows(self, image: Array, pieces: list[Baseline]) -> list[_Row]:
        rows = {to_read(row): row for row in rows_of([*levelled(pieces)])}
        read = self._recogniser.read(image, list(rows))
        return [_Row.of(rows[frames.place], frames, decode(frames)) for frames in read]

    def _with_scripts(self, image: Array, rows: list[_Row]) -> list[_Row]:
        """Settle each row's script, and have PP-OCR read those with ideographs."""
        lines = without_stray_scripts([row.whole for row in rows])
        han = [index for index, line in enumerate(lines) if line.script == "Han"]
        for index, words in zip(han, self._by_paddle(image, [lines[i].place for i in han])):
            if any(ord(c) >= 0x2E80 for word in words for c in word.text):
                lines[index] = lines[index]._replace(words=spaced(words, rows[index].frames))
            lines[index] = lines[index]._replace(script="")
        return [row.reading(line) for row, line in zip(rows, lines)]

    def settle(self, screen: Screen) -> list[Line]:
        """Return the final text, which is worth its cost only if this reading is the one kept."""

        def ours(places: Sequence[Baseline]) -> list[tuple[Word, ...]]:
            return [decode(one).words for one in self._recogniser.read(screen.image, places)]

        lines = reread(screen.lines, ours, partial(self._by_paddle, screen.image))
        return on_grids([line for line in spell(lines) if line.words or line.script])

    def _by_paddle(self, image: Array, places: Sequence[Baseline]) -> list[tuple[Word, ...]]:
        return list(self._pool.map(partial(self._paddle().read, image), places)) if places else []


def _is_sure(line: Line) -> bool:
    """From afar, words in small print are a row of dots."""
    text = line.text.replace(" ", "")
    return any(map(str.isalnum, text)) and sureness([line]) > 0.6 * max(len(text), 3)


def _is_part(piece: Baseline, headline: Line) -> bool:
    whole = headline.place
    inside = whole.x0 < piece.x1 and piece.x0 < whole.x1
    return inside and -0.15 < (whole.y - piece.y) / whole.size < 0.7


def _parted(line: Line, row: Sequence[Baseline]) -> Iterator[Line]:
    """Part what was read together where the finder saw a wide gap, and nothing was read in it."""
    # A cell's border is no character, unless it is in code and was found as text.
    found = row if line.mono >= 0.5 else ()
    kept = (w for w in line.words if w.text != "│" or any(p.x0 < w.xs[0] < p.x1 for p in found))
    line = line._replace(words=tuple(kept))
    size, xs = line.place.size, [x for word in line.words for x in word.xs]
    gaps = [
        (a.x1, b.x0)
        for a, b in pairwise(row)
        if b.x0 - a.x1 > BREAK_EMS * size
        and bisect_left(xs, a.x1 + 0.2 * size) == bisect_left(xs, b.x0 - 0.2 * size)
    ]
    ends = [row[0].x0, *(x for gap in gaps for x in gap), max(piece.x1 for piece in row)]
    middles = [(a + b) / 2 for a, b in gaps]
    parts = groupby(line.words, lambda word: bisect_left(middles, word.xs[0]))
    for index, words in [(index, tuple(words)) for index, words in parts] or [(0, ())]:
        yield line._replace(place=line.place.between(*ends[2 * index : 2 * index + 2]), words=words)
