"""Place a row of marks by the lines around it. Carets or quotes alone show no baseline or size."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from .crops import Baseline
from .lines import Line

_LETTERS = re.compile(r"[A-Za-z\d]{2}")
#: How far away, in ems, a line of the same listing may lie.
REACH_EMS = 8


def better_places(lines: Sequence[Line]) -> Iterator[tuple[int, Baseline]]:
    """Yield a new place for each line without letters that lies within a monospace listing."""
    plain = [line.mono > 0.5 and bool(_LETTERS.search(line.text)) for line in lines]
    listing = [line.place for line, is_plain in zip(lines, plain) if is_plain]
    for index, line in enumerate(lines):
        own = line.place
        if line.script or any(
            len(w.text) > 1 and w.chance > 0.9 and _LETTERS.match(w.text) for w in line.words
        ):
            continue
        near = [
            other
            for other in listing
            if abs(other.y - own.y) < REACH_EMS * other.size
            and other is not own
            and other.x0 - REACH_EMS * other.size < own.x0 < other.x1 + 4 * other.size
        ]
        if not near:
            continue
        nearest = min(near, key=lambda other: abs(other.y - own.y))
        steps = [
            b - a for a, b in pairwise(sorted(other.y for other in near)) if b - a > nearest.size
        ]
        leading = min(steps, default=1.3 * nearest.size)
        leading /= max(round(leading / (1.45 * nearest.size)), 1)
        y = nearest.y + round((own.y - nearest.y) / leading) * leading
        level = [other.y for other in near if abs(other.y - own.y) < 0.6 * other.size]
        y = level[0] if level else y
        if 0.5 < own.size / nearest.size < 1.5 and abs(y - own.y) < 0.5 * nearest.size:
            yield index, replace(own, y=y, size=nearest.size, slope=0)


def is_better(new: Line, old: Line) -> bool:
    """The neighbours are believed if their place gives marks, or a line number that was missed."""
    text = new.text.replace(" ", "")
    is_marks = text.isascii() and text != "" and not any(map(str.isalpha, text))
    if any(map(str.isdigit, old.text)):
        return False
    surest = max((word.chance for word in old.words if word.text.isascii()), default=0)
    return is_marks and min(word.chance for word in new.words) > min(surest, 0.9) - 0.5
