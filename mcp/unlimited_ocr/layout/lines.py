"""The pieces that layout works with: lines, the rows that they form, and drawn rules."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

from ..page import Block, Box, around


@dataclass(eq=False)
class Line:
    text: str
    box: Box
    pitch: float | None
    #: The measured blocks that the line was made of.
    parts: tuple[Block, ...]
    #: Where the text starts on its grid, for a line that a line number was put in front of.
    numbered_from: float | None = None

    @classmethod
    def of(cls, block: Block, box: Box) -> Line:
        return cls(block.text, box, block.pitch, (block,))


Row = list[Line]
_LEFT = attrgetter("box.x0")


@dataclass(frozen=True)
class Rules:
    across: list[Box]
    levels: list[float]
    down: list[Box]

    @classmethod
    def of(cls, boxes: Sequence[Box], line_height: float) -> Rules:
        gap = 2 * line_height
        turned = _joined((_transposed(box) for box in boxes if box.width > box.height), gap / 2)
        across = sorted(map(_transposed, turned), key=lambda box: box.y)
        down = _joined((box for box in boxes if box.width <= box.height), gap)
        return cls(across, [box.y for box in across], down)

    def between(self, top: float, bottom: float) -> list[Box]:
        return self.across[bisect_left(self.levels, top) : bisect_right(self.levels, bottom)]

    def parts(self, upper: Row, lower: Row) -> bool:
        """Say whether a rule runs between two rows, under most of their width."""
        a, b = extent(upper), extent(lower)
        x0, x1 = min(a.x0, b.x0), max(a.x1, b.x1)
        covered = sum(
            max(min(r.x1, x1) - max(r.x0, x0), 0) for r in self.between(a.y1 - 1, b.y0 + 1)
        )
        return covered > 0.9 * (x1 - x0)

    def divider(self, x0: float, x1: float, y: float) -> Box | None:
        """Return a vertical rule that passes between two points at height `y`."""
        return next((r for r in self.down if x0 - 1 <= r.x <= x1 + 1 and r.y0 <= y <= r.y1), None)


def _transposed(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def _joined(pieces: Iterable[Box], gap: float) -> list[Box]:
    """Mend vertical rules that are broken, as the sides of cards that stand in a column are."""
    rules: list[Box] = []
    for piece in sorted(pieces, key=lambda box: box.y0):
        for i, rule in enumerate(rules):
            if abs(rule.x - piece.x) <= gap / 5 and piece.y0 - rule.y1 <= gap:
                rules[i] = around((rule, piece))
                break
        else:
            rules.append(piece)
    return rules


def extent(lines: Iterable[Line]) -> Box:
    boxes = [line.box for line in lines]
    return boxes[0] if len(boxes) == 1 else around(boxes)


def usual_height(lines: Iterable[Line]) -> float:
    return max(median(line.box.height for line in lines), 1)


def level(a: Box, b: Box) -> bool:
    """Say whether two boxes sit on one row of text."""
    (_, a0, _, a1), (_, b0, _, b1) = a, b
    return a0 <= b1 and b0 <= a1 and min(a1, b1) - max(a0, b0) >= 0.55 * min(a1 - a0, b1 - b0)


def aligned(a: Box, b: Box) -> bool:
    """Say whether two boxes could be set in one column: flush left, flush right or centred."""
    return min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x - b.x)) <= 0.45 * min(a.height, b.height)


def rows_of(lines: Iterable[Line]) -> list[Row]:
    """Group lines into rows, top to bottom and each left to right.

    This is where layout spends most of its time, so it does without Box's properties.
    """
    rows: list[Row] = []
    middles: list[float] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        x0, _, x1, _ = box = line.box
        at = nearest = bisect_right(middles, middle := x0 + x1)
        if at == len(middles) or (at and middle - middles[at - 1] <= middles[at] - middle):
            nearest -= 1
        if rows and _is_beside(box, rows[-1][nearest].box):
            rows[-1].insert(at, line)
            middles.insert(at, middle)
        else:
            rows.append([line])
            middles = [middle]
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def _is_beside(a: Box, b: Box) -> bool:
    (x0, _, x1, _), (left, _, right, _) = a, b
    return level(a, b) and (
        x1 <= left
        or right <= x0
        or min(x1, right) - max(x0, left) <= min(x1 - x0, right - left) / 2
    )


def finished(kind: str, text: str, lines: Sequence[Line]) -> Block:
    parts = [part for line in lines for part in line.parts]
    scores = [part.confidence for part in parts if part.confidence is not None]
    box = around(part.box for part in parts if part.box)
    return Block(text, box, kind, min(scores, default=None), parts=tuple(parts))
