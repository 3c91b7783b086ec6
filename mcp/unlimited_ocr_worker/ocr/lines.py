"""Lines and words as they are read, and how the finder's pieces are joined to be read."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from .crops import USUAL_PX, Baseline

Edges = tuple[float, float, float, float]
Colour = tuple[int, int, int]

#: Pieces this near each other are read together, since a font is known better from more letters.
JOIN_EMS = 1.5
#: A lone glyph, such as a diff's sign, is hardly told from an icon without some text beside it.
LONE_JOIN_EMS = 3
#: The room that a crop leaves at each end, for a letter that the finder cut.
MARGIN_EMS = 0.5
#: A piece under the first length has a few glyphs, and one over the second is a word.
SHORT_EMS, WORD_EMS = 3, 1.6
ASCENT_EMS, DESCENT_EMS = 0.78, 0.22


class Word(NamedTuple):
    text: str
    #: The middle of each character that was read, or at least of the first and the last.
    xs: Sequence[float]
    chance: float
    #: The next likeliest reading, if there is any doubt.
    other: str | None = None
    styles: frozenset[str] = frozenset()
    #: How many spaces precede it.
    spaces: int = 1


class Line(NamedTuple):
    place: Baseline
    words: tuple[Word, ...]
    #: The chances that it is monospace, and that it is bold.
    mono: float = 0.0
    bold: float = 0.0
    #: The width of a character, if it is set on a grid.
    pitch: float | None = None
    #: The script of what could not be read in it, and the length of that.
    script: str = ""
    script_ems: float = 0.0
    #: The colours of its text and of what lies behind that.
    colours: tuple[Colour, Colour] | None = None

    @property
    def text(self) -> str:
        return joined(self.words)

    @property
    def box(self) -> Edges:
        return self.box_between(self.place.x0, self.place.x1)

    def box_between(self, x0: float, x1: float) -> Edges:
        place = self.place
        top, bottom = sorted((place.y_at(x0), place.y_at(x1)))
        return x0, top - ASCENT_EMS * place.size, x1, bottom + DESCENT_EMS * place.size

    def box_of(self, word: Word) -> Edges:
        half = (self.pitch or 0.55 * self.place.size) / 2
        return self.box_between(word.xs[0] - half, word.xs[-1] + half)


def usual_size(lines: Sequence[Line]) -> float:
    return median([line.place.size for line in lines] or [USUAL_PX])


def joined(words: Sequence[Word]) -> str:
    return "".join(" " * word.spaces + word.text for word in words).lstrip()


def rows_of(pieces: Sequence[Baseline]) -> list[list[Baseline]]:
    """Group the pieces that follow each other closely on one baseline."""
    rows: list[list[Baseline]] = []
    ends: dict[int, list[Baseline]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.x0):
        level, reach = round(piece.y), int(0.2 * piece.size) + 1
        near = (ends[y] for y in range(level - reach, level + reach + 1) if y in ends)
        row = next((row for row in near if _continues(row[-1], piece)), None)
        if row is None:
            rows.append(row := [])
        row.append(piece)
        ends[round(piece.y_at(piece.x1))] = row
    return sorted(rows, key=lambda row: row[0].y)


def _continues(last: Baseline, piece: Baseline) -> bool:
    size, gap = max(last.size, piece.size), piece.x0 - last.x1
    alike = min(last.size, piece.size) > (0.6 if gap < 0.4 * size else 0.8) * size
    lone = min(last.x1 - last.x0, piece.x1 - piece.x0) < 1.2 * size
    return (
        alike
        and gap < (LONE_JOIN_EMS if lone else JOIN_EMS) * size
        and abs(last.y_at(piece.x0) - piece.y) < 0.2 * size
    )


def levelled(pieces: Sequence[Baseline]) -> Iterator[Baseline]:
    """A few glyphs do not show their size, nor so their case. A word level with them does."""
    words = sorted((p for p in pieces if p.ems >= WORD_EMS and not p.slope), key=lambda p: p.y)
    levels = [word.y for word in words]
    for piece in pieces:
        near = (bisect_left(levels, piece.y + way * 0.15 * piece.size) for way in (-1, 1))
        level = words[slice(*near)] if piece.ems < SHORT_EMS else ()
        mates = (w for w in level if w.ems > piece.ems and 0.7 < w.size / piece.size < 1.45)
        mate = min(mates, key=lambda word: abs(word.x0 - piece.x0), default=piece)
        yield piece._replace(y=mate.y, size=mate.size)


def to_read(row: Sequence[Baseline]) -> Baseline:
    """Return the place to crop for a row of pieces. The longer a piece, the more it counts."""
    lengths = [piece.x1 - piece.x0 for piece in row]

    def mean(values: list[float]) -> float:
        return sum(value * length for value, length in zip(values, lengths)) / sum(lengths)

    size, slope = mean([piece.size for piece in row]), mean([piece.slope for piece in row])
    x0, x1 = row[0].x0 - MARGIN_EMS * size, max(piece.x1 for piece in row) + MARGIN_EMS * size
    middles = [(piece.x0 + piece.x1) / 2 for piece in row]
    y = mean([piece.y_at(x) - slope * (x - x0) for piece, x in zip(row, middles)])
    return Baseline(x0, x1, y, size, slope)
