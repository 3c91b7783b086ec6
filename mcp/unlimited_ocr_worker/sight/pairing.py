"""Say which element of one capture is which of another, wherever it has gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

import numpy as np

from ..arrays import Array
from ..ocr.lines import Edges
from .elements import Element

Shift = tuple[int, int]
#: How many of the nearest pairs say where an element may have gone.
GUIDES = 3
#: An element that is the same and not where its neighbours went is looked for this far away.
STRAY_PX = 120


def scale_between(first: Sequence[Element], second: Sequence[Element]) -> float:
    """Return how much larger the second is drawn, as on another display or at another zoom."""
    widths = [
        (first[i].box[2] - first[i].box[0], second[j].box[2] - second[j].box[0])
        for i, j in _unique(first, second)
    ]
    ratios = [b / a for a, b in widths if a > 30]
    scale = median(ratios) if len(ratios) >= 3 else 1
    agreed = sum(abs(ratio / scale - 1) < 0.04 for ratio in ratios) > 0.7 * len(ratios)
    if abs(scale - 1) < 0.04 or not agreed:
        return 1
    usual = round(max(scale, 1 / scale) * 20) / 20  # displays and zooms go in steps of 5%
    return usual if scale > 1 else 1 / usual


def _unique(first: Sequence[Element], second: Sequence[Element]) -> list[tuple[int, int]]:
    def places(elements: Sequence[Element]) -> dict[str, int]:
        counts = Counter(one.text for one in elements)
        texts = ((i, one) for i, one in enumerate(elements) if one.kind == "text")
        return {one.text: i for i, one in texts if counts[one.text] == 1 and len(one.text) > 2}

    others = places(second)
    return [(i, others[text]) for text, i in places(first).items() if text in others]


def shift_of(a: Edges, b: Edges) -> Shift:
    return round(b[0] - a[0]), round(b[1] - a[1])


class Pairing:
    """Texts that occur once are paired first. They show where their neighbours have gone."""

    def __init__(self, first: Sequence[Element], second: Sequence[Element]) -> None:
        self._first, self._second = first, second
        self._boxes = np.array([one.box for one in second], float).reshape(-1, 4)
        #: For an index in the first, that in the second.
        self.pairs = dict(_unique(first, second))
        #: The shift that a pair was found by.
        self.shifts = {i: shift_of(first[i].box, second[j].box) for i, j in self.pairs.items()}
        self._learn()
        self._pair(_same_text, 0)
        self._pair(_same_text, STRAY_PX)
        self._learn()
        self._pair(_same_shape, 0)
        self._pair(lambda a, b: True, 0)
        self._pair(_same_shape, STRAY_PX)

    def _learn(self) -> None:
        self._known = list(self.shifts.values())
        self._sides = [
            np.array([elements[index].box for index in indexes], float).reshape(-1, 4)
            for elements, indexes in (
                (self._first, self.pairs),
                (self._second, self.pairs.values()),
            )
        ]
        counts = Counter(shift for shift in self._known if any(shift))
        common, count = counts.most_common(1)[0] if counts else ((0, 0), 0)
        #: The shift of most of what was paired, if it is that of a scroll.
        self.scroll = common if count >= max(2, len(self._known) / 3) else (0, 0)

    def guesses(self, box: Edges, side: int = 0) -> list[Shift]:
        """Return the likely shifts of a box of the first capture, or the second, best first."""
        known = self._sides[side]
        gaps = np.maximum(np.maximum(known[:, :2] - box[2:], box[:2] - known[:, 2:]), 0)
        # What shares a row moves together more often than what shares a column.
        costs = gaps @ np.array([0.3, 1]) + 0.01 * abs(known[:, :2] - box[:2]).sum(axis=1)
        near = (self._known[index] for index in np.argsort(costs)[:GUIDES])
        return list(dict.fromkeys([*near, self.scroll, (0, 0)]))

    def _pair(self, fits: Callable[[Element, Element], bool], reach: float) -> None:
        taken, offers = set(self.pairs.values()), []
        for i, a in enumerate(self._first):
            for rank, shift in enumerate([] if i in self.pairs else self.guesses(a.box)):
                misses = _misses(a, shift, self._boxes)
                for j in np.flatnonzero(misses <= max(reach, 0.4 * a.size, 4)).tolist():
                    b = self._second[j]
                    if j not in taken and _is_kin(a, b) and fits(a, b):
                        size = abs(np.subtract(b.box, a.box) - 2 * shift).sum()
                        offers.append((misses[j] + 2 * rank + size / 50, i, j, shift))
        for _, i, j, shift in sorted(offers):
            if i not in self.pairs and j not in taken:
                a, b = self._first[i], self._second[j]
                self.pairs[i] = j
                self.shifts[i] = shift_of(a.box, b.box) if _same_shape(a, b) else shift
                taken.add(j)


def _misses(a: Element, shift: Shift, boxes: Array) -> Array:
    """Return how far each box is from lining up with the element: at an end, or in the middle."""
    steps = boxes - a.box - 2 * shift
    x, y = (
        abs(np.stack([steps[:, i], steps[:, i + 2], (steps[:, i] + steps[:, i + 2]) / 2])).min(
            axis=0
        )
        for i in (0, 1)
    )
    return np.asarray(np.maximum(x, y))


def _is_kin(a: Element, b: Element) -> bool:
    """A state that the classifier doubts in one capture is an icon there."""
    if a.kind == b.kind == "text":
        return True
    (wa, ha), (wb, hb) = _size(a), _size(b)
    alike = min(wa, wb) * min(ha, hb) > 0.4 * max(wa, wb) * max(ha, hb)
    kinds = a.kind == b.kind or {a.kind, b.kind} == {"control", "icon"}
    return kinds and (alike or (shift_of(a.box, b.box)[0] == 0 and wa == wb))


def _size(one: Element) -> tuple[float, float]:
    return one.box[2] - one.box[0], one.box[3] - one.box[1]


def _same_text(a: Element, b: Element) -> bool:
    return a.kind == "text" and a.text == b.text


def _same_shape(a: Element, b: Element) -> bool:
    if a.kind == "text":
        return a.text == b.text
    return a.label == b.label and all(abs(x - y) <= 2 for x, y in zip(_size(a), _size(b)))
