"""Say what each icon and control means, and write those that mean something beside their labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from . import crops
from .alphabet import STATES
from .crops import CELL_PX, MIDDLE_EMS, USUAL_PX, Baseline
from .finder import Maps
from .lines import Edges, Line, Word
from .models import own_model

#: A wrong state misleads more than a missing one.
SURE = 0.7
#: How far a label may stand from its control, which leaves room for an icon between them.
LABEL_EMS = 2.6
BATCH = 512


@dataclass(frozen=True)
class Symbol:
    box: Edges
    #: As a reply writes it, or "" for an icon that says nothing.
    state: str
    chance: float

    def holds(self, x: float, y: float) -> bool:
        x0, y0, x1, y1 = self.box
        return x0 <= x <= x1 and y0 <= y <= y1


class Classifier:
    def __init__(self) -> None:
        self._session = own_model("classifier")

    def find(self, image: Array, maps: Maps) -> list[Symbol]:
        places = _places(maps)
        symbols = []
        for start in range(0, len(places), BATCH):
            some = places[start : start + BATCH]
            patches = np.stack([crops.patch(image, x, y, max(w, h)) for x, y, w, h in some])
            for (x, y, w, h), chances in zip(some, self._session.run(None, {"pixels": patches})[0]):
                state, chance = STATES[chances.argmax()], float(chances.max())
                if state != "text":
                    box = x - w / 2, y - h / 2, x + w / 2, y + h / 2
                    symbols.append(Symbol(box, state if chance > SURE else "", chance))
        return symbols


def _places(maps: Maps) -> list[list[float]]:
    """Return each symbol's centre, width and height."""
    labels, boxes = maps.blobs("symbol")
    rows, columns = np.nonzero(labels)
    owners, weights = labels[rows, columns] - 1, maps.area("symbol")[rows, columns]
    votes = maps.symbols[:, rows, columns] + np.array(
        [columns + 0.5, rows + 0.5, 0 * rows, 0 * rows]
    )
    means = np.array([np.bincount(owners, vote * weights, len(boxes)) for vote in votes])
    means = means / np.bincount(owners, weights, len(boxes))
    sides = np.exp(means[2:]) * USUAL_PX / CELL_PX
    places: list[list[float]] = (np.vstack([means[:2], sides]).T * maps.cell_px).tolist()
    return places


def with_states(lines: Sequence[Line], symbols: Sequence[Symbol]) -> list[Line]:
    """A state goes before the label on its right, after one on its left, or else stands alone."""
    result = list(lines)
    boxes = np.array([line.box for line in lines]).reshape(-1, 4)
    for symbol in sorted(symbols, key=lambda symbol: -symbol.box[0]):
        if not symbol.state:
            continue
        x0, y0, x1, y1 = symbol.box
        x, y, ems = (x0 + x1) / 2, (y0 + y1) / 2, boxes[:, 3] - boxes[:, 1]
        word = Word(symbol.state, [x], symbol.chance)
        level = abs((boxes[:, 1] + boxes[:, 3]) / 2 - y) < 0.6 * np.maximum(ems, y1 - y0)
        # A label on the left is the second choice.
        gaps = np.where(boxes[:, 2] > x, boxes[:, 0] - x1, x0 - boxes[:, 2] + 0.7 * ems) / ems
        if not (near := np.flatnonzero(level & (gaps < LABEL_EMS))).size:
            size = float(np.median(ems)) if len(ems) else y1 - y0
            result.append(Line(Baseline(x0, x1, y + MIDDLE_EMS * size, size), (word,)))
            continue
        index = near[gaps[near].argmin()]
        line = result[index]
        if any(
            other.text == word.text and abs(other.xs[0] - x) < ems[index] for other in line.words
        ):
            continue  # the recogniser has read it as a character
        place = line.place.between(min(line.place.x0, x0), max(line.place.x1, x1))
        words = sorted([*line.words, word], key=lambda word: word.xs[0])
        result[index] = replace(line, place=place, words=tuple(words))
    return result
