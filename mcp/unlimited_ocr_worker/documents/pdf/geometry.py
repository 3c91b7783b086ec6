"""Boxes and rules, in points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

#: Pieces of one rule lie within this of its line, and leave gaps no longer than twice this.
RULE_SLACK_PT = 1.1


class Placed(Protocol):
    @property
    def x0(self) -> float: ...
    @property
    def y0(self) -> float: ...
    @property
    def x1(self) -> float: ...
    @property
    def y1(self) -> float: ...


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def contains(self, other: Placed) -> bool:
        x0, y0, x1, y1 = self
        return x0 <= other.x0 and other.x1 <= x1 and y0 <= other.y0 and other.y1 <= y1

    def meets(self, other: Placed) -> bool:
        x0, y0, x1, y1 = self
        return x0 <= other.x1 and other.x0 <= x1 and y0 <= other.y1 and other.y0 <= y1

    def grown(self, by: float) -> Box:
        return Box(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def within(self, other: Box) -> Box:
        """Return the common part, whose width or height is negative if there is none."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


def around(things: Iterable[Placed]) -> Box:
    x0, y0, x1, y1 = zip(*((t.x0, t.y0, t.x1, t.y1) for t in things))
    return Box(min(x0), min(y0), max(x1), max(y1))


def clusters(boxes: Iterable[Box], reach: float) -> list[Box]:
    """Return the boxes around those that come within `reach` of one another."""
    done: list[Box] = []
    growing: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.y0):
        wide = box.grown(reach)
        near = [other for other in growing if wide.meets(other)]
        done += [other for other in growing if other.y1 < wide.y0]
        growing = [other for other in growing if other.y1 >= wide.y0 and other not in near]
        growing.append(around([box, *near]))
    return done + growing


def chains[T](items: Iterable[T], linked: Callable[[T, T], bool]) -> list[list[T]]:
    """Cut a sequence wherever an item is not linked to the one before it."""
    found: list[list[T]] = []
    for item in items:
        if found and linked(found[-1][-1], item):
            found[-1].append(item)
        else:
            found.append([item])
    return found


class Rule(NamedTuple):
    """A line across (`at` is its y) or down (`at` is its x)."""

    at: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def covers(self, position: float) -> bool:
        return self.start <= position <= self.end


def mended(pieces: Sequence[Rule]) -> list[Rule]:
    """Join the dashes, and the pieces for each cell, that rules are drawn in. Sorted by `at`."""
    rules = []
    lines: list[list[Rule]] = []
    for piece in sorted(pieces):
        if lines and piece.at - lines[-1][0].at <= RULE_SLACK_PT:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    for line in lines:
        at, start, end = min(line, key=lambda piece: piece.start)
        for piece in sorted(line, key=lambda piece: piece.start):
            if piece.start > end + 2 * RULE_SLACK_PT:
                rules.append(Rule(at, start, end))
                at, start, end = piece
            end = max(end, piece.end)
        rules.append(Rule(at, start, end))
    return sorted(rules)
