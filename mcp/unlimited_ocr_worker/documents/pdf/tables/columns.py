"""Divide a region's lines into columns: at its rules, then at the gutters between its phrases."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, groupby, pairwise

from ..geometry import Box, chains
from .model import Column, Line, Phrase, Rules

#: A gutter may be crossed by this many lines for each that it parts: headings span columns.
CROSSING_SHARE = 0.5
#: Rules nearer than this are the two strokes of one border.
DOUBLE_RULE_PT = 4.5
_STEPS_A_POINT = 2


def find_columns(lines: list[Line], rules: Rules, box: Box) -> list[Column]:
    walls = ruled_edges(lines, rules)
    edges = list(walls)
    for left, right in pairwise([box.x0 - 5, *walls, box.x1 + 5]):
        own = [[p for p in line.phrases if left < p.x0 + 1 and p.x1 - 1 < right] for line in lines]
        edges += _gutters([row for row in own if row], ruled=len(walls))
    edges.sort()
    members: list[list[Phrase]] = [[] for _ in range(len(edges) + 1)]
    for line in lines:
        for phrase in line.phrases:
            first = bisect_left(edges, min(phrase.x0 + 1, phrase.x))
            if first == bisect_left(edges, max(phrase.x1 - 1, phrase.x)):
                members[first].append(phrase)
    return [
        Column(min(p.x0 for p in own), max(p.x1 for p in own), limit)
        for own, limit in zip(members, [*edges, box.x1])
        if own
    ]


def ruled_edges(lines: list[Line], rules: Rules) -> list[float]:
    """Return the x of each rule that has text on both sides."""
    left = min(line.phrases[0].x for line in lines)
    right = max(line.phrases[-1].x for line in lines)
    walls = [rule for rule in rules.down if left < rule.at < right]
    edges = []
    for group in chains(walls, lambda a, b: b.at - a.at < DOUBLE_RULE_PT):
        x = group[0].at
        passed = sum(any(rule.covers(line.y) for rule in group) for line in lines)
        crossed = sum(p.x0 + 2 < x < p.x1 - 2 for line in lines for p in line.phrases)
        if 2 * passed > crossed:  # a box that is drawn within one cell parts no columns
            edges.append(x)
    return edges


def _gutters(rows: list[list[Phrase]], ruled: int) -> list[float]:
    """Take the clearest gutter, and look again on each side without the phrases that cross it."""
    x = next((x for x in _openings(rows) if _is_gutter(rows, x, ruled)), None)
    if x is None:
        return []
    left = [own for row in rows if (own := [p for p in row if p.x1 <= x])]
    right = [own for row in rows if (own := [p for p in row if p.x0 >= x])]
    return [*_gutters(left, ruled), x, *_gutters(right, ruled)]


def _openings(rows: list[list[Phrase]]) -> list[float]:
    """Return the middles of the strips that part more lines than cross them, the best first."""
    if all(len(row) < 2 for row in rows):
        return []
    changes: dict[int, list[int]] = {}
    for row in rows:
        spans = [(int(p.x0 * _STEPS_A_POINT), int(p.x1 * _STEPS_A_POINT) + 1) for p in row]
        gaps = [(a[1], b[0]) for a, b in pairwise(spans) if a[1] < b[0]]
        for which, stretches in enumerate((spans, gaps)):
            for start, end in stretches:
                changes.setdefault(start, [0, 0])[which] += 1
                changes.setdefault(end, [0, 0])[which] -= 1
    steps = sorted(changes)
    crossing = accumulate(changes[step][0] for step in steps)
    parted = accumulate(changes[step][1] for step in steps)
    strips = [
        (crossed / count, -count, start - end, (start + end) / 2 / _STEPS_A_POINT)
        for (start, end), crossed, count in zip(pairwise(steps), crossing, parted)
        if count and crossed <= CROSSING_SHARE * count
    ]
    return [strip[-1] for strip in sorted(strips)[:12]]


def _is_gutter(rows: list[list[Phrase]], x: float, ruled: int) -> bool:
    pairs = [(a, b) for row in rows for a, b in pairwise(row) if a.x1 <= x <= b.x0]
    if not pairs:
        return False
    numbers = sum(a.numeric and b.numeric for a, b in pairs)
    wide = sum(b.x0 - a.x1 > 0.9 * b.size for a, b in pairs)
    if ruled > 1:  # within a ruled cell, only columns that have their own headings
        headed = any(not a.numeric and not b.numeric for a, b in pairs[:3])
        values = sum(a.numeric or b.numeric for a, b in pairs)
        return (
            len(pairs) >= max(3, 0.5 * len(rows))
            and 2 * values > len(pairs)
            and (headed or (numbers > 0.8 * len(pairs) and len(pairs) > 5))
        )
    if (
        len(pairs) == 1
    ):  # a column with its heading, and values in rows where its neighbour has none
        return bool(wide) and any(pairs[0][0] in row for row in rows[:3])
    starts, ends = [b.x0 for _, b in pairs], [b.x1 for _, b in pairs]
    aligned = any(
        2 * sum(abs(x - sorted(xs)[len(xs) // 2]) < 1 for x in xs) > len(xs)
        for xs in (starts, ends)
    )
    return bool(
        wide or numbers or (aligned and (len(pairs) > 2 or all(b.numeric for _, b in pairs)))
    )


def assign(line: Line, columns: list[Column]) -> None:
    """Give each phrase its columns, parting those whose cells are too tight to leave a gap."""
    phrases: list[Phrase] = []
    for whole in line.phrases:
        _place(whole, columns)
        for phrase in _parted(whole, columns) if whole.last > whole.first else [whole]:
            if phrases and phrase.first <= phrases[-1].last < phrase.last:
                phrase.first = phrases[-1].last + 1
            elif phrases and phrases[-1].first < phrase.first <= phrases[-1].last:
                phrases[-1].last = phrase.first - 1
            if phrases and phrase.first <= phrases[-1].last:
                phrases[-1] = phrases[-1].joined(phrase)
            else:
                phrases.append(phrase)
    line.phrases = phrases


def _place(phrase: Phrase, columns: list[Column]) -> None:
    met = [i for i, c in enumerate(columns) if c.x0 < phrase.x1 - 0.5 and c.x1 > phrase.x0 + 0.5]
    nearest = next((i for i, c in enumerate(columns) if phrase.x < c.limit), len(columns) - 1)
    phrase.first, phrase.last = (met[0], met[-1]) if met else (nearest, nearest)


def _parted(phrase: Phrase, columns: list[Column]) -> list[Phrase]:
    def column(x: float) -> int:
        return sum(x > other.limit for other in columns[:-1])

    pieces = [Phrase(list(group)) for _, group in groupby(phrase.words, lambda w: column(w.x))]
    for piece in pieces:
        _place(piece, columns)
    gaps = [(b.x0 - a.x1) / b.words[0].space for a, b in pairwise(pieces)]
    fit = all(piece.first == piece.last for piece in pieces)
    values = all(piece.numeric for piece in pieces[1:]) and phrase.text[-1:].isdecimal()
    apart = min(gaps, default=0) > 1.3 or (values and (pieces[0].numeric or not phrase.first))
    apart |= all(abs(piece.x0 - columns[piece.first].x0) < 0.2 for piece in pieces)
    return pieces if fit and apart else [phrase]
