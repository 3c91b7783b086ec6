"""Say what each icon and control means, and write those that mean something beside their labels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from ..networks import own_model
from ..ocr import crops
from ..ocr.alphabet import CHARACTERS, STATES
from ..ocr.crops import CELL_PX, MIDDLE_EMS, USUAL_PX, Baseline
from ..ocr.finder import Maps
from ..ocr.lines import Edges, Line, Word, usual_size
from ..ocr.recogniser import Frames
from ..pixels import holds, middle

#: A wrong state misleads more than a missing one.
SURE, PLAIN = 0.7, 0.85
#: How far a label may stand from its control, which leaves room for an icon between them.
LABEL_EMS = 2.6
#: A control is of no use without a label, so one that is further off will do.
CONTROL_EMS = 3.6
#: A taller ring or square is a logo or a chart.
TALLEST_EMS = 3
BATCH = 512
#: Boxes that share more than this of their area are one symbol, and past that one guess at it.
OVERLAP, SAME = 0.12, 0.5
#: How much the finder's chance counts beside the classifier's, between symbols that overlap.
BY_FINDER = 0.5
#: In a column of controls, this chance makes one more.
IN_COLUMN = 0.25
#: With this chance of being a switch, a box may hold only its knob or its track.
SWITCH, PART_OF_SWITCH = ("[on]", "[off]"), 0.3
FAMILIES = (("[x]", "[ ]"), ("(•)", "( )"))
#: Enough for a thousand symbols. A scatter plot has more, and they mean nothing.
MOST_CELLS, MOST_CONTROLS = 6000, 100
_CROSSES = [CHARACTERS.index(cross) for cross in "×✗"]


@dataclass(frozen=True)
class Symbol:
    box: Edges
    #: As a reply writes it, or "" for an icon that says nothing.
    state: str
    chance: float
    #: How sure the finder was of it.
    found: float = 1


class Classifier:
    def __init__(self) -> None:
        self._session = own_model("classifier")

    def find(self, image: Array, maps: Maps) -> list[Symbol]:
        """The finder's boxes for symbols that touch are loose, so the plainest state wins."""
        chances = list(self._chances(image, places := _places(maps)))
        wider = self._classify(image, whole_switches(places, chances))
        symbols = _symbols(places, chances) + [one for one in wider if one.state in SWITCH]
        boxes = [(x0, y0, x1 - x0, y1 - y0) for x0, y0, x1, y1 in (one.box for one in symbols)]
        ranks = [one.chance * (1 + bool(one.state)) + BY_FINDER * one.found for one in symbols]
        symbols = [symbols[index] for index in cv2.dnn.NMSBoxes(boxes, ranks, 0, OVERLAP)]
        for family in FAMILIES:
            more = self._of_family(image, gaps_in_columns(symbols, family, maps.baselines), family)
            kept = (s for s in symbols if not any(_meet(s.box, one.box) for one in more))
            symbols = [*kept, *more]
        return symbols

    def _of_family(self, image: Array, boxes: list[Edges], family: tuple[str, ...]) -> list[Symbol]:
        places = [[*middle(box), box[2] - box[0], box[3] - box[1]] for box in boxes]
        own = [STATES.index(state) for state in family]
        return [
            Symbol(box, family[chances[own].argmax()], float(chances[own].max()))
            for box, chances in zip(boxes, self._chances(image, places))
            if chances[own].max() > max(IN_COLUMN, 4 * chances[own].min())
        ]

    def among(self, image: Array, unread: Sequence[Baseline], known: list[Symbol]) -> list[Symbol]:
        """Try the lone glyphs that the recogniser made nothing of, which ticks often are."""
        lone = [one for one in unread if one.ems < 1.5]
        places = [
            [(p.x0 + p.x1) / 2, p.y - MIDDLE_EMS * p.size, *[0.75 * p.size] * 2, -1] for p in lone
        ]
        places = [p for p in places if not any(holds(s.box, *p[:2]) for s in known if s.state)]
        return self._classify(image, places)

    def _classify(self, image: Array, places: list[list[float]]) -> list[Symbol]:
        return _symbols(places, self._chances(image, places))

    def _chances(self, image: Array, places: list[list[float]]) -> Iterator[Array]:
        for start in range(0, len(places), BATCH):
            some = places[start : start + BATCH]
            patches = np.stack([crops.patch(image, x, y, max(w, h)) for x, y, w, h, *_ in some])
            yield from self._session.run(None, {"pixels": patches})[0]


def _symbols(places: list[list[float]], judged: Iterable[Array]) -> list[Symbol]:
    symbols = []
    for (x, y, w, h, logit), chances in zip(places, judged):
        state, chance = STATES[chances.argmax()], float(chances.max())
        is_field = w > 2 * h and any(state in family for family in FAMILIES)
        # Where the finder was unsure, only a plain state makes it a symbol.
        if state != "text" and not is_field and (logit > 0 or (state and chance > PLAIN)):
            box, found = (x - w / 2, y - h / 2, x + w / 2, y + h / 2), 1 / (1 + math.exp(-logit))
            symbols.append(Symbol(box, state if chance > SURE else "", chance, found))
    return symbols


def whole_switches(places: list[list[float]], chances: list[Array]) -> list[list[float]]:
    """Return the places of the switches that these may be the left or the right half of."""
    own = [STATES.index(state) for state in SWITCH]
    return [
        [x + way * h / 2, y, 2 * h, h, -1]
        for (x, y, w, h, _), judged in zip(places, chances)
        if w < 1.4 * h and PART_OF_SWITCH < max(judged[own[0]], judged[own[1]]) < PLAIN
        for way in (-1, 1)
    ]


def gaps_in_columns(
    symbols: Sequence[Symbol], family: tuple[str, ...], texts: Sequence[Baseline]
) -> list[Edges]:
    """Where a label has a control, look for one beside each label that is flush with it."""
    controls = [symbol.box for symbol in symbols if symbol.state in family][:MOST_CONTROLS]
    gaps: list[Edges] = []
    for x0, y0, x1, y1 in list(controls):
        beside = (t for t in texts if y0 < t.y - MIDDLE_EMS * t.size < y1 and t.x0 > x0)
        label = min(beside, key=lambda text: text.x0, default=None)
        if not label or label.x0 - x1 > LABEL_EMS * label.size:
            continue
        for text in texts:
            if (
                abs(text.x0 - label.x0) < 0.4 * label.size
                and abs(text.y - label.y) < 20 * text.size
            ):
                box = x0, y0 + text.y - label.y, x1, y1 + text.y - label.y
                if not any(_meet(box, other) for other in (*controls, *gaps)):
                    gaps.append(box)
    return gaps


def _meet(a: Edges, b: Edges) -> bool:
    return holds(a, *middle(b)) or holds(b, *middle(a)) or holds(b, a[2] - 3, middle(a)[1])


def _places(maps: Maps) -> list[list[float]]:
    """Return each symbol's centre, width and height, and the finder's logit for it."""
    rows, columns = np.nonzero(maps.area("symbol") > -2)
    dx, dy, *sides = maps.symbols[:, rows, columns]
    centres = np.array([columns + 0.5 + dx, rows + 0.5 + dy]) * maps.cell_px
    sizes = np.exp(sides) * (USUAL_PX * maps.cell_px / CELL_PX)
    boxes = np.vstack([centres - sizes / 2, sizes]).T.tolist()
    logits = maps.area("symbol")[rows, columns]
    # Each cell votes for a box, since the cores of symbols that touch run into each other.
    best = cv2.dnn.NMSBoxes(boxes, (logits + 3).tolist(), 0, SAME, top_k=MOST_CELLS)
    places: list[list[float]] = np.vstack([centres, sizes, logits]).T[list(best)].tolist()
    return places


def with_states(lines: Sequence[Line], symbols: Sequence[Symbol]) -> list[Line]:
    """A state goes before the label on its right, after one on its left, or else stands alone."""
    result = list(lines)
    boxes = np.array([line.box for line in lines]).reshape(-1, 4)
    size, ems = usual_size(lines), boxes[:, 3] - boxes[:, 1]
    middles = boxes[:, 1] + ems / 2
    for symbol in sorted(symbols, key=lambda symbol: -symbol.box[0]):
        x0, y0, x1, y1 = symbol.box
        if not symbol.state:
            continue
        x, y = middle(symbol.box)
        word, off = Word(symbol.state, [x], symbol.chance), abs(middles - y)
        # A label on the left is the second choice, and may be another pane's unless it is level.
        is_right = boxes[:, 2] > x
        level = off < np.where(is_right, 0.6 * np.maximum(ems, y1 - y0), 0.4 * ems)
        gaps = np.where(is_right, boxes[:, 0] - x1, x0 - boxes[:, 2] + 0.7 * ems) / ems
        tallest = TALLEST_EMS * ems[level & (gaps < 2 * LABEL_EMS)].max(initial=size)
        if symbol.state[0] in "[(" and y1 - y0 > tallest:
            continue
        reach = CONTROL_EMS if symbol.state[0] in "[(" else LABEL_EMS
        if not (near := np.flatnonzero(level & (gaps < reach))).size:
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
        result[index] = line._replace(place=place, words=tuple(words))
    return result


def with_crosses(read: Sequence[tuple[Line, Frames]], symbols: Sequence[Symbol]) -> list[Line]:
    """Many fonts draw ✗ as they do ×. Alone in a column of ticks, it is no product or icon."""
    ticks = [line.box for line, _ in read if line.text == "✓"]
    ticks += [symbol.box for symbol in symbols if symbol.state == "✓"]

    def settled(line: Line, frames: Frames) -> Line:
        x = middle(line.box)[0]
        # The recogniser passes over close buttons, so a cross may be only its second guess.
        is_blank = not line.words and line.place.ems < 1.5
        is_cross = np.isin(frames.classes, _CROSSES).any() if is_blank else line.text in ("×", "✗")
        if is_cross and any(box[0] <= x <= box[2] for box in ticks):
            return line._replace(words=(Word("✗", [x], 1),))
        return line

    return [settled(*pair) for pair in read] if ticks else [line for line, _ in read]


def _is_stray(symbol: Symbol, symbols: Sequence[Symbol]) -> bool:
    """A square or a ring with no label is a window's button or an icon, unless it has company.

    That is one of its kind above or below it, or one of its kind and width beside it.
    """
    x0, y0, x1, y1 = symbol.box
    kin = (one.box for one in symbols if one is not symbol and one.state[:1] == symbol.state[0])
    return symbol.state in ("[ ]", "( )", "(•)") and not any(
        x0 < middle(box)[0] < x1
        or (abs(box[2] - box[0] - x1 + x0) < 0.15 * (x1 - x0) and y0 < middle(box)[1] < y1)
        for box in kin
    )
