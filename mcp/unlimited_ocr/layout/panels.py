"""Part a screen at its drawn borders: into bars, panes and the windows that float over them."""

from collections.abc import Iterator

from ..page import Box
from .lines import Line, Row, Rules, aligned, extent, level, rows_of, usual_height
from .pairing import VALUE_CHARS, heads, is_form

#: How far a border may fall short of the text beside it, in line heights.
SHORT_HEIGHTS = 1.5
#: A column no wider than this holds numbers, signs or states, and belongs to the text beside it.
GUTTER_CHARS = 5


def panels(lines: list[Line], rules: Rules) -> Iterator[list[Line]]:
    pending = [lines]
    while pending:
        lines = pending.pop()
        parts = None
        if len(lines) > 1:
            parts = _abreast(lines, rules) or _stacked(lines, rules) or _floating(lines, rules)
        if parts:
            pending += reversed(parts)
        else:
            yield lines


def _abreast(lines: list[Line], rules: Rules) -> list[list[Line]] | None:
    box, height = extent(lines), usual_height(lines)
    slack = SHORT_HEIGHTS * height
    walls = [
        rule
        for rule in rules.down
        if box.x0 < rule.x < box.x1 and rule.y0 < box.y0 + slack and rule.y1 > box.y1 - slack
    ]
    for rule in walls:
        left = [
            line for line in lines if line.box.x1 <= rule.x + height / 2 and line.box.x < rule.x
        ]
        right = [
            line for line in lines if line.box.x0 >= rule.x - height / 2 and line.box.x >= rule.x
        ]
        if (
            left
            and right
            and len(left) + len(right) == len(lines)
            and not _are_cells(left, right, rule, rules)
            and not is_form(left, right)
        ):
            return [left, right]
    return None


def _are_cells(left: list[Line], right: list[Line], wall: Box, rules: Rules) -> bool:
    """Say whether rows run on through a border, as they do in a table or past a gutter."""
    box, height = extent([*left, *right]), usual_height(left)
    if box.height < 2 * height:
        return True
    through = [
        r
        for r in rules.between(box.y0, box.y1)
        if r.x0 < wall.x - 2 * height and r.x1 > wall.x + 2 * height
    ]
    if len(through) >= 2:
        return True
    if any(line.numbered_from is not None for line in (*left, *right)):
        return False
    fewer, more = sorted((rows_of(left), rows_of(right)), key=len)
    paired = sum(any(abs(a[0].box.y - b[0].box.y) < 0.3 * height for b in more) for a in fewer)
    narrowest = min(max(len(line.text) for line in side) for side in (left, right))
    if narrowest <= GUTTER_CHARS:
        return paired >= 0.85 * len(fewer)
    return paired >= 0.85 * len(more) and (narrowest < VALUE_CHARS or not left[0].pitch)


def _stacked(lines: list[Line], rules: Rules) -> list[list[Line]] | None:
    box, slack = extent(lines), SHORT_HEIGHTS * usual_height(lines)
    floors = [
        r.y
        for r in rules.between(box.y0, box.y1)
        if r.x0 < box.x0 + slack and r.x1 > box.x1 - slack
    ]
    strips: dict[int, list[Line]] = {}
    for line in lines:
        strips.setdefault(sum(y < line.box.y for y in floors), []).append(line)
    parts: list[list[Line]] = []
    rows = [rows_of(strip) for _, strip in sorted(strips.items())]
    for index, own in enumerate(rows):
        above, below = rows[index - 1], [row for some in rows[index : index + 4] for row in some]
        if not index or not (_go_together(above, own) or heads(above[-1], below)):
            parts.append([])
        parts[-1] += (line for row in own for line in row)
    return parts if len(parts) > 1 else None


def _go_together(above: list[Row], below: list[Row]) -> bool:
    """A table rules its rows, and an editor its current line."""
    a, b = above[-1][0], below[0][0]
    if a.pitch and a.pitch == b.pitch and b.box.y - a.box.y < 2 * a.box.height:
        return True
    fewer, more = sorted((max(above[-3:], key=len), max(below[:3], key=len)), key=len)
    matched = sum(any(aligned(x.box, y.box) for y in more) for x in fewer)
    under = sum(sum(x.box.x0 < y.box.x1 and y.box.x0 < x.box.x1 for y in more) == 1 for x in fewer)
    return matched >= max(2, 0.6 * len(fewer)) or (
        matched >= 1 and len(below) <= 3 and under == len(fewer) == len(more) > 1
    )


def _floating(lines: list[Line], rules: Rules) -> list[list[Line]] | None:
    """Take out the largest closed frame that has other text beside it. It is read afterwards."""
    box, height = extent(lines), usual_height(lines)
    walls = [r for r in rules.down if r.height > 5 * height and box.y0 < r.y < box.y1]
    for frame in sorted(
        _frames(walls, rules, height), key=lambda frame: -frame.width * frame.height
    ):
        inside = [line for line in lines if frame.holds(line.box.x, line.box.y)]
        outside = [line for line in lines if not frame.holds(line.box.x, line.box.y)]
        beside = [line for line in outside if frame.y0 < line.box.y < frame.y1]
        if (
            len(inside) > 2
            and beside
            and sum(any(level(a.box, b.box) for b in beside) for a in inside) < len(inside)
            and not is_form(beside, inside)
        ):
            own = extent(inside)
            if all(line.box.x > own.x or line.box.y > frame.y0 for line in outside) and all(
                line.box.x > own.x for line in beside
            ):
                return [inside, outside]
            return [outside, inside]
    return None


def _frames(walls: list[Box], rules: Rules, height: float) -> Iterator[Box]:
    """Two walls make a frame with a roof or floor that ends at both, as no table's rule does."""
    for left in walls:
        for right in walls:
            y0, y1 = max(left.y0, right.y0), min(left.y1, right.y1)
            if right.x - left.x < 4 * height or y1 - y0 < 5 * height:
                continue
            lids = [
                rule.y
                for rule in rules.between(y0 - height, y1 + height)
                if abs(rule.x0 - left.x) < SHORT_HEIGHTS * height
                and abs(rule.x1 - right.x) < SHORT_HEIGHTS * height
            ]
            if lids and lids[-1] - lids[0] > 5 * height:
                yield Box(left.x, lids[0], right.x, lids[-1])
