"""Join words into runs, the stretches of a line that have no wide gap, and find raised text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from .geometry import Box, around, chains
from .words import Word, written

GAP_EMS = 0.9  # wider than a justified space, narrower than the padding of a table
#: How far a baseline must be from its line's, in ems, for raised and for lowered text.
RAISED_EMS, LOWERED_EMS = 0.18, 0.08
_NOTE_MARK = re.compile(r"\d{1,3}|[a-z]")
#: What a raised number after it is most likely a power of.
_POWER_BASE = re.compile(r"(?:10|2|[a-zA-Z]|[cmk]m|ft|in|\d+\s?[cmk]?m|.*/[a-z]{1,2})")


@dataclass(eq=False)
class Run:
    words: list[Word]
    box: Box = field(init=False)
    #: The word whose style and baseline stand for the run's.
    main: Word = field(init=False)

    def __post_init__(self) -> None:
        words = self.words
        self.box, self.main = around(words), words[len(words) // 2]
        if len(words) > 1 and not words[0].style.angle:
            # A tall symbol must not tie two lines together.
            level = [word for word in words if not word.lift]
            y0, y1 = median(word.y0 for word in level), median(word.y1 for word in level)
            self.box = Box(self.box.x0, y0, self.box.x1, y1)

    @property
    def text(self) -> str:
        return written(self.words)

    @property
    def length(self) -> int:
        return sum(len(word.text) + 1 for word in self.words)


def runs_of(words: Iterable[Word]) -> list[Run]:
    return [Run(group) for group in chains(words, _continues)]


def _continues(a: Word, b: Word) -> bool:
    if a.style.angle or b.style.angle:
        gap = max(a.x0 - b.x1, b.x0 - a.x1, a.y0 - b.y1, b.y0 - a.y1)
        upright = a.style.angle % 180 == 90
        in_line = abs(a.x - b.x) < 0.4 * a.style.size if upright else b.x > a.x
        return a.style.angle == b.style.angle and gap < GAP_EMS * a.style.size and in_line
    height = min(a.y1 - a.y0, b.y1 - b.y0)
    level = min(a.y1, b.y1) - max(a.y0, b.y0) > 0.4 * height or abs(a.base - b.base) < 0.5
    return level and -height < b.x0 - a.x1 < GAP_EMS * height


def find_lifted(words: list[Word]) -> None:
    """Flag the words that are raised or lowered, and give them the baseline of their line."""
    for before, word in pairwise(words):
        if abs(before.base - word.base) < 0.4 or before.style.angle or word.style.angle:
            continue
        gap, size = word.x0 - before.x1, max(before.style.size, word.style.size)
        if not -0.7 * size < gap < 0.9 * size:
            continue
        if before.lift and abs(before.style.size - word.style.size) < 0.3:  # more of the same
            host = Word("", 0, 0, 0, 0, before.base, before.style._replace(size=1.4 * size))
            word.lift = _lift(word, host) if gap < 0.5 * size else 0
        elif not before.lift and word.style.size <= before.style.size and gap < 0.35 * size:
            word.lift = _lift(word, before)
        elif not before.lift and before.style.size < 0.85 * size and len(before.text) <= 3:
            before.lift = max(_lift(before, word), 0)  # the mark that a footnote starts with
            before.base = word.base if before.lift else before.base
        if word.lift:
            word.base, word.glued = before.base, not before.lift or gap < 0.1 * size
    for before, word in pairwise(words):
        if before.lift and not word.lift and abs(before.base - word.base) < 0.4:
            word.glued = abs(word.x0 - before.x1) < 0.12 * word.style.size


def _lift(word: Word, host: Word) -> int:
    rise, ratio = (host.base - word.base) / host.style.size, word.style.size / host.style.size
    if ratio < 0.45 or not (ratio < 0.9 or (word.glued and abs(rise) > 0.25)):
        return 0
    return 1 if RAISED_EMS < rise < 0.75 else -1 if -0.45 < rise < -LOWERED_EMS else 0


def find_footnotes(runs: list[Run], body_size: float) -> None:
    """Write a raised mark as a footnote's, if a note further down the page starts with it."""
    calls: dict[str, list[tuple[Word, Word]]] = defaultdict(list)
    for run in runs:
        for lift, group in groupby(pairwise(run.words), key=lambda pair: pair[1].lift):
            if lift > 0 and len(pairs := list(group)) == 1:
                calls[pairs[0][1].text].append(pairs[0])
    for run in reversed(runs) if calls else ():
        first = run.words[0]
        mark = first.text.rstrip(".")
        small = run.main.style.size < 0.93 * body_size and len(run.words) > 2
        if not (_NOTE_MARK.fullmatch(mark) and (first.lift > 0 or (small and mark.isdecimal()))):
            continue
        above = [pair for pair in calls.pop(mark, ()) if pair[1].base < first.base]
        sure = [pair for pair in above if not _POWER_BASE.fullmatch(pair[0].text)]
        found = sure or (above if first.lift and len(above) == 1 else [])
        for _, call in found:
            call.text, call.lift = f"[^{mark}]", 0
        if found:
            first.text, first.lift, run.words[1].glued = f"[^{mark}]:", 0, False


def paragraphs(runs: list[Run]) -> list[list[Run]]:
    """Group the runs that are drawn one after the other, each under the last and of its size."""

    def follows(above: Run, run: Run) -> bool:
        a, b = above.main, run.main
        under = run.box.x0 < above.box.x1 and run.box.x1 > above.box.x0
        alike = abs(a.style.size - b.style.size) < 0.3 and a.style.bold == b.style.bold
        return under and alike and 0.5 < (b.base - a.base) / (b.style.size or 1) < 1.75

    return chains(runs, follows)
