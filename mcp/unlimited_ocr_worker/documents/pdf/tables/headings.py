"""Find the lines that head a table's columns, and stack them into cells."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .model import Column, Line, Phrase, Row, Rules

MAX_HEADING_LINES = 9
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?")


@dataclass
class _Heading:
    lines: list[Phrase]
    first: int
    last: int
    level: int


def is_record(line: Line) -> bool:
    """Say whether a line has a value that no heading would be."""
    return len(line.phrases) > 1 and any(
        p.numeric and p.first and not _YEAR.fullmatch(p.text) and not p.text.startswith("(")
        for p in line.phrases
    )


def count_heading_lines(lines: list[Line], columns: list[Column], rules: Rules) -> int:
    top = lines[: MAX_HEADING_LINES + 1]
    partly = 0
    for index in range(1, len(top)):
        above = top[:index]
        if sum(map(is_record, above)) > 1 or (partly and any(map(is_record, above))):
            break
        between = rules.between(top[index - 1].y, top[index].y)
        ruled = [any(rule.covers(column.x) for rule in between) for column in columns]
        if all(ruled[1:]) and any(len(line.phrases) > 1 for line in above):
            if ruled[0]:
                return index
            stubbed = any(not line.phrases[0].first for line in above)
            if is_record(top[index]) or (stubbed and not top[index].phrases[0].first):
                partly = partly or index
    if partly:
        return partly
    first = next((i for i, n in enumerate(top[:6]) if is_record(n) and not n.phrases[0].first), 0)
    while first and len(lines[first - 1].phrases) == 1 and not lines[first - 1].phrases[0].first:
        first -= 1
    stubs = sum(not line.phrases[0].first and len(line.phrases) > 1 for line in lines[:first])
    return first if stubs <= 2 else 0


def heading_rows(lines: list[Line], columns: list[Column], rules: Rules, end: float) -> list[Row]:
    """`end` is the y of the first line that is no heading."""
    headings: list[_Heading] = []
    for line in lines:
        for phrase in line.phrases:
            spanning = line is not lines[-1]
            first, last = span(phrase, line, columns, rules, spanning) or _underlined(
                phrase, lines, columns, rules, end
            )
            above = [h for h in headings if h.first <= last and h.last >= first]
            over = above[-1] if above else None
            if (
                over
                and (over.first, over.last) == (first, last)
                and not rules.parts(over.lines[-1].y, phrase.y, phrase.x)
            ):
                over.lines.append(phrase)
            else:
                level = max((heading.level + 1 for heading in above), default=0)
                headings.append(_Heading([phrase], first, last, level))
    rows: list[Row] = [{} for _ in range(max((h.level + 1 for h in headings), default=0))]
    for heading in headings:
        leaf = not any(
            other.level > heading.level
            and other.first <= heading.last
            and other.last >= heading.first
            for other in headings
        )
        # A heading that has the depth of several stands where the page has it, near its values.
        sinks = leaf and heading.first == heading.last and not rules.down
        rows[-1 if sinks else heading.level].setdefault(heading.first, []).extend(heading.lines)
    return rows


def span(
    phrase: Phrase, line: Line, columns: list[Column], rules: Rules, likely: bool = False
) -> tuple[int, int] | None:
    """Return the columns of the ruled cell that a phrase has to itself, if it has one."""
    walls = rules.walls(line.y)
    if not walls:
        return None
    left = max((x for x in walls if x < phrase.x), default=-1e9)
    right = min((x for x in walls if x > phrase.x), default=1e9)
    if sum(left < other.x < right for other in line.phrases) > 1:
        return None
    inside = [i for i, column in enumerate(columns) if left < column.x < right]
    # Rules that only some rows have say more than those that pass every row.
    likely = likely and abs((left + right) / 2 - phrase.x) < phrase.size
    likely |= phrase.last > phrase.first or any(left + 5 < r.at < right - 5 for r in rules.down)
    return (inside[0], inside[-1]) if inside and likely else None


def _underlined(
    phrase: Phrase, lines: list[Line], columns: list[Column], rules: Rules, end: float
) -> tuple[int, int]:
    """Return the columns that a heading spans, by the rule under it or by how it is centred."""
    rule = next((r for r in rules.between(phrase.y, end) if r.covers(phrase.x)), None)
    if rule and rule.at < lines[-1].y:
        level = [p for n in lines if phrase.y - 1 < n.y < rule.at for p in n.phrases]
        under = [i for i, column in enumerate(columns) if rule.covers(column.x)]
        alone = all(p.x0 < phrase.x1 and p.x1 > phrase.x0 for p in level if rule.covers(p.x))
        if alone and under and (under[0] or not phrase.first):
            return min(under[0], phrase.first), max(under[-1], phrase.last)
    own = next(line for line in lines if phrase in line.phrases)
    in_gutter = not columns[phrase.first].x0 - 2 < phrase.x < columns[phrase.first].x1 + 2
    if own is lines[-1] or not (phrase.last > phrase.first or in_gutter):
        return phrase.first, phrase.last
    # Each column goes to the nearest heading of the line, as far as that stays centred.
    near = [
        i
        for i, column in enumerate(columns)
        if i and min(own.phrases, key=lambda p: abs(p.x - column.x) if p.first else 1e9) is phrase
    ]
    spans = [(a, b) for a in near for b in near if a <= phrase.first and b >= phrase.last]

    def offset(span: tuple[int, int]) -> float:
        return abs((columns[span[0]].x0 + columns[span[1]].x1) / 2 - phrase.x)

    centred = [s for s in spans if offset(s) < 1.2 * phrase.size]
    return max(centred, key=lambda s: s[1] - s[0], default=(phrase.first, phrase.last))
