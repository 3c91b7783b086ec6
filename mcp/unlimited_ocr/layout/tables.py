"""Put the lines of a table into cells, leaving empty ones in place."""

import re
from itertools import pairwise

from .. import markdown
from ..page import Block
from .flow import join_wrapped
from .lines import Row, Rules, aligned, extent, finished, usual_height

#: A cell of one line that is centred on a cell of two is less than this from each.
CENTRED_HEIGHTS = 0.85
_SHORTCUT = re.compile(r"(Ctrl|Alt|Shift|Cmd|Win) ?\+|[⌘⌥⇧]|F\d\d?$")


def write_table(rows: list[Row], rules: Rules) -> Block | None:
    """Return None unless the lines make a real table."""
    columns = _columns(rows, rules)
    cells: list[list[str]] = []
    for row, continues in zip(rows, _continuations(rows, rules)):
        if not continues:
            cells.append([""] * len(columns))
        for line in row:
            box = line.box
            overlaps = [min(box.x1, x1) - max(box.x0, x0) for x0, x1 in columns]
            index = next(
                (i for i, overlap in enumerate(overlaps) if overlap > 0),
                overlaps.index(max(overlaps)),
            )
            cells[-1][index] = join_wrapped(cells[-1][index], line.text)
    if len(columns) < 2 or len(cells) < 2 or not _is_real(cells, rows, rules):
        return None
    return finished("table", markdown.table(cells), [line for row in rows for line in row])


def _filled(row: list[str]) -> int:
    """Count the cells that have words. A ticked box and its label are no two columns."""
    return sum(any(map(str.isalnum, cell)) for cell in row) - (row[0] == "[x]")


def _is_real(cells: list[list[str]], rows: list[Row], rules: Rules) -> bool:
    """Tool bars, menus and logs also have text abreast, but few full rows, or no true columns."""
    full = [row for row in cells if _filled(row) > max(len(row) / 2, 1)]
    box = extent(line for row in rows for line in row)
    gridded = any(
        box.x0 < r.x < box.x1 and r.y0 < box.y < r.y1 for r in rules.down
    ) and rules.parts(*rows[:2])
    if len(full) < max(2 if gridded or len(cells[0]) > 2 else 3, len(cells) / 2):
        return False
    if len(cells[0]) == 2 and sum(bool(_SHORTCUT.match(row[1])) for row in full) > len(full) / 2:
        return False
    later = [(line, index) for index, row in enumerate(rows) for line in row[1:]]
    in_column = sum(
        any(
            aligned(line.box, other.box)
            for row in (*rows[max(i - 3, 0) : i], *rows[i + 1 : i + 4])
            for other in row
        )
        for line, i in later
    )
    return gridded or in_column >= (0.9 if len(full) < 3 else 0.6) * len(later)


def _columns(rows: list[Row], rules: Rules) -> list[tuple[float, float]]:
    """Grow columns from the fullest rows; a line that spans two of them changes neither."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for line in row:
            x0, x1 = line.box.x0, line.box.x1
            met = [i for i, (a, b) in enumerate(columns) if a < x1 and b > x0]
            if not met:
                columns.append((x0, x1))
            elif len(met) == 1:
                columns[met[0]] = min(x0, columns[met[0]][0]), max(x1, columns[met[0]][1])
    merged: list[tuple[float, float]] = []
    for column in sorted(columns):
        if merged and _are_one(merged[-1], column, rows, rules):
            merged[-1] = merged[-1][0], column[1]
        else:
            merged.append(column)
    return merged


def _are_one(a: tuple[float, float], b: tuple[float, float], rows: list[Row], rules: Rules) -> bool:
    """Find a heading that is aligned otherwise than its values, or words within one ruled cell."""
    y = extent(rows[len(rows) // 2]).y
    if rules.divider(a[1], b[0], y):
        return False
    left, right = (
        {i for i, row in enumerate(rows) if any(x0 <= line.box.x <= x1 for line in row)}
        for x0, x1 in (a, b)
    )
    if left.isdisjoint(right) and {0} in (left, right):
        return True
    box = extent(line for row in rows for line in row)
    ruled = [
        r
        for r in rules.down
        if box.x0 < r.x < box.x1 and r.y0 <= y <= r.y1 and r.height > 0.7 * box.height
    ]
    return len(ruled) >= 2


def _share_a_column(a: Row, b: Row) -> bool:
    return any(x.box.x0 < y.box.x1 and y.box.x0 < x.box.x1 for x in a for y in b)


def _continuations(rows: list[Row], rules: Rules) -> list[bool]:
    """Flag the rows of text that only continue the wrapped cells of the row above."""
    pairs = list(pairwise(rows))
    ruled = [rules.parts(a, b) for a, b in pairs]
    height = usual_height(line for row in rows for line in row)
    steps = [extent(b).y - extent(a).y for a, b in pairs]
    widest = max(map(len, rows))
    full = sorted(step for step, (_, row) in zip(steps, pairs) if len(row) == widest)
    usual = full[len(full) // 2] if full else 0
    by_rules = sum(ruled) >= max(2, 0.4 * len(pairs))
    return [False] + [
        (step < CENTRED_HEIGHTS * height and not _share_a_column(above, row))
        or (
            not parted
            and len(row) < widest
            and step < 2.2 * height
            and (by_rules or step < 0.8 * usual)
        )
        for parted, step, (above, row) in zip(ruled, steps, pairs)
    ]
