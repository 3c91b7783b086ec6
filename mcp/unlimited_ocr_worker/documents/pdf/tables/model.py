"""The parts of a table: phrases in lines, columns, and the finished cells."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from ..geometry import Box, Rule, around, chains
from ..words import MARKER, Word, rows_of

#: A gap of this many spaces may part two cells. Numbers are set tighter, and are not justified.
PHRASE_GAP_SPACES, NUMBER_GAP_SPACES = 1.7, 1.4
CAPTION = re.compile(
    r"(?i)(?:tab(?:le|elle|leau|la|\.)|fig(?:ure|\.)|exhibit|chart|box)\s*[A-Z]{0,4}[-. ]?\d"
    r"|(?:sources?|notes?|key|abbreviations?)\s*[:.]"
)
_NUMBER = re.compile(
    r"[-–−+±<>≤≥~$€£¥#*†‡§¶(\[ ]*\.?\d[-–−+±\d.,:/%$€£()\[\]*†‡§¶ ]*(?:[kKMB]|bn|m)?"
    r"|[-–—−.…*†‡#]{1,4}|\(?(?:[nN][./]?[aA]\.?|X)\)?"
)
_PLAIN_NUMBER = re.compile(r"[-–−+$€£]?\d*[.,\d]*\d%?")
_LEADER = re.compile(r"(?:[.·…] ?){4,}$")
_CURRENCIES = ("$", "€", "£", "¥")


class Phrase:
    """Words that surely belong to one cell. `first` and `last` are the columns that it covers."""

    __slots__ = ("first", "last", "numeric", "text", "words", "x0", "x1")

    def __init__(self, words: list[Word]) -> None:
        self.words, self.x0, self.x1 = words, words[0].x0, words[-1].x1
        self.text = " ".join([word.text for word in words if not word.lift])
        self.numeric = bool(_NUMBER.fullmatch(self.text.partition("[^")[0]))
        self.first = self.last = 0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return self.words[0].y

    @property
    def size(self) -> float:
        return max(self.words[0].style.size, self.words[-1].style.size)

    @property
    def bold(self) -> bool:
        return self.words[0].style.bold

    def joined(self, other: Phrase) -> Phrase:
        both = Phrase(self.words + other.words)
        both.first, both.last = self.first, max(self.last, other.last)
        return both


@dataclass(eq=False)
class Line:
    phrases: list[Phrase]
    y: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]


@dataclass(frozen=True)
class Rules:
    across: list[Rule]
    down: list[Rule]

    def inside(self, box: Box) -> Rules:
        x0, y0, x1, y1 = box
        return Rules(
            [r for r in self.across if y0 - 3 <= r.at <= y1 + 3 and r.start < x1 and r.end > x0],
            [r for r in self.down if x0 - 3 <= r.at <= x1 + 3 and r.start < y1 and r.end > y0],
        )

    def between(self, top: float, bottom: float) -> list[Rule]:
        across = self.across
        return across[bisect_left(across, (top,)) : bisect_right(across, (bottom,))]

    def parts(self, top: float, bottom: float, x: float) -> bool:
        return any(rule.covers(x) for rule in self.between(top, bottom))

    def walls(self, y: float) -> list[float]:
        """Return the x of each rule that passes a height."""
        return [rule.at for rule in self.down if rule.start <= y <= rule.end]


@dataclass
class Column:
    #: The extent of its text.
    x0: float
    x1: float
    #: Where the next column's room begins.
    limit: float

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2


#: Each column's phrases, one for each line of the cell. A span stands in its first column.
Row = dict[int, list[Phrase]]


@dataclass
class Table:
    rows: list[Row]
    columns: list[Column]
    #: How many of the rows are headings.
    headings: int
    #: With the leaders and the rules of dashes, which are in no cell.
    words: list[Word] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return around(self.words)


def lines_of(words: list[Word], rules: Rules) -> list[Line]:
    lines = []
    for row in rows_of(_with_turned_text_level(words)):
        if row := _without_leaders(row):
            y = row[len(row) // 2].y
            walls = rules.walls(y)
            phrases = [Phrase(group) for group in chains(row, lambda a, b: _close(a, b, walls))]  # noqa: B023
            size = max(phrase.size for phrase in phrases)
            lines.append(Line(_with_prefixes(phrases, walls), y, size))
    return lines


def _with_turned_text_level(words: list[Word]) -> list[Word]:
    """Make one word of each line of sideways text, as narrow headings are set."""
    turned = [word for word in words if word.style.angle]
    level = [word for word in words if not word.style.angle]
    for group in chains(turned, lambda a, b: abs(a.x - b.x) < 2):
        box, style = around(group), group[0].style
        text = " ".join(word.text for word in group)
        level.append(Word(text, *box, box.y1 - 1, style._replace(angle=0)))
    return level


def _without_leaders(row: list[Word]) -> list[Word]:
    """Leave out the dots that lead the eye to a value, and rules that are typed as dashes."""
    kept = []
    for dotted, group in _dots(row):
        if not (dotted and (len(group) >= 3 or len(group[0].text) >= 5)):
            kept += group
    for index, word in enumerate(kept):
        if word.text[-1] in ".…" and (leader := _LEADER.search(word.text)) and leader.start():
            x1 = word.x0 + min(0.55 * word.style.size * leader.start(), word.x1 - word.x0)
            text = word.text[: leader.start()]
            kept[index] = Word(text, word.x0, word.y0, x1, word.y1, word.base, word.style)
    return kept


def _dots(row: list[Word]) -> list[tuple[bool, list[Word]]]:
    def is_filler(word: Word) -> bool:
        return not word.text.strip(".·…") or (len(word.text) >= 5 and not word.text.strip("-_=+"))

    if not any(map(is_filler, row)):
        return [(False, row)]
    groups = chains(row, lambda a, b: is_filler(a) and is_filler(b) and b.x0 - a.x1 < 3 * b.space)
    return [(is_filler(group[0]), group) for group in groups]


def _close(a: Word, b: Word, walls: list[float]) -> bool:
    if b.lift or b.glued:
        return b.x0 - a.x1 < b.style.size
    gap = b.x0 - a.x1
    spaces = NUMBER_GAP_SPACES if b.text[-1].isdecimal() else PHRASE_GAP_SPACES
    if gap > spaces * max(a.space, b.space):
        return False
    if walls and bisect_left(walls, a.x1 - 1.5) != bisect_right(walls, b.x0 + 1.5):
        return False
    if a.text[-1].isdecimal() and _PLAIN_NUMBER.fullmatch(b.text):
        thousands = a.text.lstrip("-–−+$€£").isdecimal() and b.text[:3].isdecimal()
        return not _PLAIN_NUMBER.fullmatch(a.text) or (thousands and not b.text[3:4].isdecimal())
    return True


def _with_prefixes(phrases: list[Phrase], walls: list[float]) -> list[Phrase]:
    """Join a currency sign or a bullet to what follows it, however far that is."""
    joined = phrases[:1]
    for before, phrase in pairwise(phrases):
        sign = before.text in _CURRENCIES and phrase.numeric
        near = phrase.x0 - before.x1 < 3 * phrase.size
        marker = near and not phrase.numeric and MARKER.fullmatch(before.text)
        if (sign or marker) and not any(before.x < x < phrase.x for x in walls):
            joined[-1] = joined[-1].joined(phrase)
        else:
            joined.append(phrase)
    return joined
