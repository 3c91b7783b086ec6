"""Group the lines of a table's body into rows, so that a wrapped cell is one cell."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..geometry import chains
from ..words import BULLETS
from .headings import is_record, span
from .model import Column, Line, Phrase, Row, Rules

#: The lines of one cell are no further apart than this, in ems.
MAX_LEADING_EMS = 1.55
#: A step is a row's, and not a line's, if it is this much longer.
PADDING = 1.17
_UNFINISHED = re.compile(r"(?:[,/&–-]|\b(?:and|or|of|the|for|to|in|with|by|a|an|on|per|from))$")


def body_rows(lines: list[Line], columns: list[Column], rules: Rules) -> list[Row]:
    def unruled(above: Line, line: Line) -> bool:
        between = rules.between(above.y, line.y)
        return not any(rule.covers(column.x) for rule in between for column in columns)

    bands = chains(lines, unruled)
    # Where most records have a band to themselves, the rules are trusted to part the rest too.
    singles = sum(sum(map(is_record, band)) <= 1 for band in bands)
    trusted = singles >= 2 and (singles > 0.5 * len(bands) or len(bands) > 4)
    trusted |= len(lines) <= 4 and len(rules.down) > 2
    spacing = _Spacing.of(bands)
    rows: list[Row] = []
    for band in bands:
        own: list[Row] = []
        for index, line in enumerate(band):
            step = line.y - band[index - 1].y
            if not own or not (
                _stays(own[-1], line, step, columns, walled=bool(rules.down))
                if trusted
                else _continues(own[-1], line, step, spacing, columns, band[index + 1 : index + 2])
            ):
                own.append({})
            for phrase in line.phrases:
                spanned = span(phrase, line, columns, rules) if trusted else None
                own[-1].setdefault(spanned[0] if spanned else phrase.first, []).append(phrase)
        rows += own
    if len(bands) > 2:
        for index, column in enumerate(columns):
            _join_tall_cells(rows, index, column, rules)
    return [row for row in rows if row]


@dataclass(frozen=True)
class _Spacing:
    #: The usual step to a line that surely starts a row.
    row_step: float
    #: The least step between two lines.
    line_step: float

    @classmethod
    def of(cls, bands: list[list[Line]]) -> _Spacing:
        steps = [
            line.y - above.y
            for band in bands
            for above, line in pairwise(band)
            if len(line.phrases) > 1
            and not line.phrases[0].first
            and not _goes_on(above.phrases[0], line.phrases[0])
        ]
        tight = [
            step
            for band in bands
            for above, line in pairwise(band)
            if (step := line.y - above.y) > 0.9 * line.size
        ]
        return cls(sorted(steps)[len(steps) // 3] if steps else 0, min(tight, default=0))


def _goes_on(above: Phrase, phrase: Phrase) -> bool:
    """Say whether the wording shows that a text runs on."""
    start = phrase.text[:1]
    if above.numeric and phrase.numeric:
        return False
    return (
        start.islower()
        or start in "(&"
        or bool(_UNFINISHED.search(above.text) and not above.numeric)
    )


def _was_full(above: Phrase, phrase: Phrase, columns: list[Column]) -> bool:
    """Say whether the next word would not have fitted on the line above."""
    column, word = columns[above.last], phrase.words[0]
    room = (column.x1 - above.x1) + (above.x0 - column.x0) * (abs(above.x0 - phrase.x0) > 12)
    return room < word.x1 - word.x0 + 2 * word.space


def _new_values(row: Row, line: Line) -> bool:
    return any(
        p.numeric and p.first in row and row[p.first][-1].numeric and p.text[:1] not in "(["
        for p in line.phrases
    )


def _stays(row: Row, line: Line, step: float, columns: list[Column], walled: bool) -> bool:
    """Say whether a line belongs to the row above it, in a table whose rules part its rows."""
    shared = [p for p in line.phrases if p.first in row]
    if len(line.phrases) > 1 and _new_values(row, line):
        # Numbers do not wrap, unless one ends in a dash or the like.
        return any(p.numeric and re.search(r"\d[-–/,]$", row[p.first][-1].text) for p in shared)
    afresh = [
        p
        for p in shared
        if p.text[:1] not in BULLETS
        and not _goes_on(row[p.first][-1], p)
        and (step > 1.9 * line.size or not _was_full(row[p.first][-1], p, columns))
    ]
    if not len(afresh) == len(line.phrases) > 1:
        return True
    # Several cells start anew together: all of them, or all but the stub after a blank line.
    spaced = step > 1.9 * line.size and len(afresh) >= len(columns) - 1 > 1
    return not (spaced or (len(afresh) == len(columns) and (len(columns) > 2 or not walled)))


def _continues(
    row: Row, line: Line, step: float, spacing: _Spacing, columns: list[Column], after: list[Line]
) -> bool:
    """Say whether a line belongs to the row above it, by its spacing and its wording."""
    pairs = [(row[p.first][-1], p) for p in line.phrases if p.first in row]
    first = line.phrases[0]
    if step < 0.8 * line.size and not _new_values(row, line):  # cells centred in their row
        return True
    if first.first and len(line.phrases) == 1 and first.text[:1] in BULLETS and pairs:
        return step < 1.5 * MAX_LEADING_EMS * line.size
    if step > MAX_LEADING_EMS * line.size or _new_values(row, line):
        return False
    if any(a.bold != b.bold for a, b in pairs if not a.first):
        return False
    if not first.first and 0 not in row:  # a stub that is centred beside a wrapped cell
        return all(_goes_on(a, b) for a, b in pairs) and step < PADDING * spacing.line_step
    if not first.first and len(row) > 1 and _opens_next(row[0][-1], line, after):
        return False
    if step * PADDING < spacing.row_step and step < 1.1 * spacing.line_step:
        return True
    if step > PADDING * spacing.line_step > 0 and len(line.phrases) > 1 and not first.first:
        return len(row) == 1 and 0 in row and _goes_on(row[0][-1], first)
    wraps = [_goes_on(a, b) and _was_full(a, b, columns) for a, b in pairs]
    if first.first:  # it has no stub
        full = any(_goes_on(a, b) or (_was_full(a, b, columns) and " " in a.text) for a, b in pairs)
        if any(b.numeric for _, b in pairs):
            return len(line.phrases) == 1 and full and not pairs[0][0].numeric
        return not pairs or any(wraps) or (full and len(line.phrases) < len(row))
    above = row[0][-1]
    if len(row) > 1 and len(line.phrases) > 1:
        worded = len(pairs) == len(line.phrases) and all(_goes_on(a, b) for a, b in pairs)
        return worded and " " in above.text and (all(wraps) or first.x0 > above.x0 + 1)
    if above.text.endswith(":"):
        return False
    if _goes_on(above, first) and (len(row) == 1 or wraps[0] or first.x0 > above.x0 + 1):
        return " " in above.text or wraps[0]
    # A hanging indent, unless the line is the first of several under a heading.
    sibling = any(abs(other.phrases[0].x0 - first.x0) < 1 for other in after)
    hangs = first.x0 > above.x0 + 1 and not sibling
    return hangs and _was_full(above, first, columns) and len(above.words) > 1


def _opens_next(above: Phrase, line: Line, after: list[Line]) -> bool:
    """Say whether a stub starts here, and runs on to the next line, which has its values."""
    stub = line.phrases[0]
    return (len(line.phrases) == 1 and not _goes_on(above, stub)) and any(
        len(other.phrases) > 1 and not other.phrases[0].first and _goes_on(stub, other.phrases[0])
        for other in after
    )


def _join_tall_cells(rows: list[Row], index: int, column: Column, rules: Rules) -> None:
    """Gather the text of each cell that the rules show to span rows, in its first row."""
    heights = {id(row): median(p.y for cell in row.values() for p in cell) for row in rows if row}

    def is_open(above: Row, row: Row) -> bool:
        return not rules.parts(heights[id(above)], heights[id(row)], column.x)

    for stretch in chains(filter(None, rows), is_open):
        cells = [row[index] for row in stretch if index in row]
        phrases = [phrase for cell in cells for phrase in cell]
        if len(stretch) < 2 or not phrases or not rules.down:
            continue
        ruled = rules.between(heights[id(stretch[0])], heights[id(stretch[-1])])
        if len(cells) == 1:
            one = bool(ruled or not index)
        else:
            pairs = list(pairwise(phrases))
            close = all(b.y - a.y < MAX_LEADING_EMS * b.size and a.bold == b.bold for a, b in pairs)
            few = len(phrases) <= 4 and (len(cells) < len(stretch) or bool(ruled))
            one = close and not any(p.numeric for p in phrases)
            one &= few or all(_goes_on(a[-1], b[0]) for a, b in pairwise(cells))
        if one:
            for row in stretch:
                row.pop(index, None)
            stretch[0][index] = phrases
