"""Say what each icon and control means, and write those that mean something beside their labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Array
from . import crops
from .alphabet import STATES
from .crops import CELL_PX, MIDDLE_EMS, USUAL_PX, Baseline
from .finder import Maps
from .lines import Edges, Line, Word
from .models import own_model

#: A wrong state misleads more than a missing one.
SURE, PLAIN = 0.7, 0.85
#: How far a label may stand from its control, which leaves room for an icon between them.
LABEL_EMS = 2.6
#: A taller ring or square is a logo or a chart.
TALLEST_EMS = 3
BATCH = 512
#: Boxes that share more than this of their area are one symbol.
OVERLAP = 0.12
#: Enough for a thousand symbols. A scatter plot has more, and they mean nothing.
MOST_CELLS = 6000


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
        return self._classify(image, _places(maps))

    def among(self, image: Array, unread: Sequence[Baseline]) -> list[Symbol]:
        """Try the lone glyphs that the recogniser made nothing of, which ticks often are."""
        lone = [one for one in unread if one.x1 - one.x0 < 1.5 * one.size]
        places = [
            [(p.x0 + p.x1) / 2, p.y - MIDDLE_EMS * p.size, *[0.75 * p.size] * 2, -1] for p in lone
        ]
        return self._classify(image, places)

    def _classify(self, image: Array, places: list[list[float]]) -> list[Symbol]:
        symbols = []
        for start in range(0, len(places), BATCH):
            some = places[start : start + BATCH]
            patches = np.stack([crops.patch(image, x, y, max(w, h)) for x, y, w, h, _ in some])
            for (x, y, w, h, logit), chances in zip(
                some, self._session.run(None, {"pixels": patches})[0]
            ):
                state, chance = STATES[chances.argmax()], float(chances.max())
                # Where the finder was unsure, only a plain state makes it a symbol.
                if state != "text" and (logit > 0 or (state and chance > PLAIN)):
                    box = x - w / 2, y - h / 2, x + w / 2, y + h / 2
                    symbols.append(Symbol(box, state if chance > SURE else "", chance))
        return symbols


def _places(maps: Maps) -> list[list[float]]:
    """Return each symbol's centre, width and height, and the finder's logit for it."""
    rows, columns = np.nonzero(maps.area("symbol") > -2)
    dx, dy, *sides = maps.symbols[:, rows, columns]
    centres = np.array([columns + 0.5 + dx, rows + 0.5 + dy]) * maps.cell_px
    sizes = np.exp(sides) * (USUAL_PX * maps.cell_px / CELL_PX)
    boxes = np.vstack([centres - sizes / 2, sizes]).T.tolist()
    logits = maps.area("symbol")[rows, columns]
    # Each cell votes for a box, since the cores of symbols that touch run into each other.
    best = cv2.dnn.NMSBoxes(boxes, (logits + 3).tolist(), 0, OVERLAP, top_k=MOST_CELLS)
    places: list[list[float]] = np.vstack([centres, sizes, logits]).T[list(best)].tolist()
    return places


def with_states(lines: Sequence[Line], symbols: Sequence[Symbol]) -> list[Line]:
    """A state goes before the label on its right, after one on its left, or else stands alone."""
    result = list(lines)
    boxes = np.array([line.box for line in lines]).reshape(-1, 4)
    size = float(np.median([line.place.size for line in lines] or [USUAL_PX]))
    for symbol in sorted(symbols, key=lambda symbol: -symbol.box[0]):
        x0, y0, x1, y1 = symbol.box
        if not symbol.state or (symbol.state[0] in "[(" and y1 - y0 > TALLEST_EMS * size):
            continue
        x, y, ems = (x0 + x1) / 2, (y0 + y1) / 2, boxes[:, 3] - boxes[:, 1]
        word = Word(symbol.state, [x], symbol.chance)
        level = abs((boxes[:, 1] + boxes[:, 3]) / 2 - y) < 0.6 * np.maximum(ems, y1 - y0)
        # A label on the left is the second choice.
        gaps = np.where(boxes[:, 2] > x, boxes[:, 0] - x1, x0 - boxes[:, 2] + 0.7 * ems) / ems
        if not (near := np.flatnonzero(level & (gaps < LABEL_EMS))).size:
            if _is_stray(symbol, symbols):
                continue
            result.append(Line(Baseline(x0, x1, y + MIDDLE_EMS * size, size), (word,)))
            continue
        index = near[gaps[near].argmin()]
        line = result[index]
        if any(x0 <= other.xs[0] and other.xs[-1] <= x1 for other in line.words):
            continue  # the recogniser has read it as a character
        place = line.place.between(min(line.place.x0, x0), max(line.place.x1, x1))
        words = sorted([*line.words, word], key=lambda word: word.xs[0])
        result[index] = replace(line, place=place, words=tuple(words))
    return result


def _is_stray(symbol: Symbol, symbols: Sequence[Symbol]) -> bool:
    """An empty square or ring with no label, and no like above or below, is a window's button."""
    x0, _, x1, _ = symbol.box
    kin = (other for other in symbols if other is not symbol and other.state[:1] == symbol.state[0])
    return " " in symbol.state and not any(x0 < (one.box[0] + one.box[2]) / 2 < x1 for one in kin)
