"""What belongs together across a border: labels and fields, headings and columns."""

from bisect import bisect_right
from itertools import pairwise
from statistics import median

from .lines import Line, Row, extent, rows_of, usual_height

#: A row this near the one above, in line heights, goes on with it. A form's rows are further apart.
WRAPPED_HEIGHTS = 1.6
LABEL_WORDS = 5
#: A column whose entries are all shorter than this holds labels or values, and is no pane.
VALUE_CHARS = 16
_CONTROLS = {"[x]", "[ ]", "[on]", "[off]"}


def is_form(left: list[Line], right: list[Line]) -> bool:
    """Say whether each entry on the right has its label on the left, as no side bar would."""
    height = usual_height(left)
    if _are_switches(left, right, height):
        return True
    labels = _entries(left, height)
    if any(len(row) > 1 or row[0].pitch or row[0].text.count(" ") >= LABEL_WORDS for row in labels):
        return False
    levels = [row[0].box.y for row in labels]
    # A sentence of help may stand under a field.
    fields = [row for row in _entries(right, height) if row[0].text.count(" ") < LABEL_WORDS]
    offsets = [min((row[0].box.y - y for y in levels), key=abs) for row in fields]
    return (
        len(fields) >= 2
        and 2 * len(fields) >= len(labels)
        and 2 * len(labels) > len(left)
        and not any(row[0].text.endswith(":") or ": " in row[0].text for row in fields)
        and abs(usual := median(offsets)) < 0.6 * height
        and all(abs(offset - usual) < 0.5 * height for offset in offsets)
    )


def _are_switches(left: list[Line], right: list[Line], height: float) -> bool:
    """A control with no text in its own row means nothing apart from the label on its left."""
    if not any(line.text in _CONTROLS for line in right):
        return False
    bare = [row[0].box.y for row in rows_of(right) if len(row) == 1 and row[0].text in _CONTROLS]
    return bool(bare) and all(any(abs(a.box.y - y) < 0.7 * height for a in left) for y in bare)


def _entries(lines: list[Line], height: float) -> list[Row]:
    rows = rows_of(lines)
    steps = (b[0].box.y - a[0].box.y for a, b in pairwise(rows))
    return rows[:1] + [row for row, step in zip(rows[1:], steps) if step > WRAPPED_HEIGHTS * height]


def heads(row: Row, below: list[Row]) -> bool:
    """Say whether a row has one heading for each of the columns just below it."""
    cells, height = max(below[:4], key=len), usual_height(row)
    full = sum(len(one) == len(row) for one in below[:4])
    if len(row) < 2 or len(cells) != len(row) or full < max(len(below[:4]) - 1, 2):
        return False
    starts = [cell.box.x0 - height for cell in cells[1:]]
    slots = [bisect_right(starts, (line.box.x + line.box.x1) / 2) for line in row]
    return slots == [*range(len(row))] and extent(below[0]).y0 - extent(row).y1 < 2.5 * height
