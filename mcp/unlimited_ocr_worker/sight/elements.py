"""The text, controls and icons of a scene, with boxes and colours measured from its pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, components
from ..ocr.lines import Colour, Edges, Line, Word
from ..pixels import (
    apart,
    around,
    commonest,
    covers,
    grown,
    holds,
    inside,
    middle,
    strongest,
    window,
)
from ..scene import Scene

#: A pixel is ink if it has this share of the strongest contrast around it.
INK = 0.3
#: The reader's sizes for one font vary by this share.
SIZE_SCATTER = 0.06
#: Grounds that differ by more are different panels.
GROUND_LEVELS = 10
#: A badge's padding puts letters further apart than a space does, as in text that overflows.
PADDED_EMS = 1.1


class Element(NamedTuple):
    """The members are those of the core's `Element`."""

    kind: str
    box: Edges
    colour: Colour | None = None
    text: str = ""
    size: int = 0
    style: str = ""
    label: str = ""
    border: Colour | None = None
    border_px: int = 0
    radius: int = 0


def phrases(scene: Scene) -> list[Line]:
    """Return the lines without the states of controls, and parted where those stood."""
    states = [symbol for symbol in scene.symbols if symbol.state]

    def is_state(word: Word) -> bool:
        return any(s.state == word.text and s.box[0] <= word.xs[0] <= s.box[2] for s in states)

    return [
        part_of(line, list(run))
        for line in scene.lines
        for state, run in groupby(line.words, is_state)
        if not state
    ]


def part_of(line: Line, words: Sequence[Word]) -> Line:
    x0 = line.place.x0 if words[0] is line.words[0] else line.box_of(words[0])[0]
    x1 = line.place.x1 if words[-1] is line.words[-1] else line.box_of(words[-1])[2]
    place = line.place.between(x0, x1)
    return line._replace(place=place, words=tuple(words))


def find_elements(scene: Scene) -> list[Element]:
    lines = [part for line in phrases(scene) for part in _on_one_ground(scene.image, line)]
    texts = [_text(scene.image, line, size) for line, size in zip(lines, _sizes(lines))]
    # Texts that are the same to the pixel are not given different figures.
    models: dict[tuple[str, float, float], Element] = {}
    for index, text in enumerate(texts):
        x0, y0, x1, y1 = text.box
        model = models.setdefault((text.text, x1 - x0, y1 - y0), text)
        texts[index] = text._replace(size=model.size, style=model.style)
    drawings = [Element("drawing", fact.box) for fact in scene.facts if fact.kind == "drawing"]
    return [*texts, *_symbols(scene, texts, drawings), *drawings]


def _on_one_ground(image: Array, line: Line) -> list[Line]:
    """Part a line where it runs into a badge or a button."""
    runs: list[list[Word]] = []
    last = None
    for word in line.words:
        part = window(image, grown(line.box_of(word), 0.1 * line.place.size))
        ground = commonest(part) if part.size and len(word.text) > 1 else last
        padded = runs and word.xs[0] - runs[-1][-1].xs[-1] > PADDED_EMS * line.place.size
        if not runs or (padded and last and ground and apart(ground, last) > GROUND_LEVELS):
            runs.append([])
        runs[-1].append(word)
        last = ground
    return [part_of(line, run) for run in runs]


def _sizes(lines: Sequence[Line]) -> list[int]:
    """Text of one size gets one figure: that of its longest line, which is measured best."""
    known: list[float] = []
    for line in sorted(lines, key=lambda line: -len(line.text)):
        if all(abs(line.place.size / size - 1) > SIZE_SCATTER for size in known):
            known.append(line.place.size)
    return [round(min(known, key=lambda size: abs(size - line.place.size))) for line in lines]


def _text(image: Array, line: Line, size: int) -> Element:
    style = " ".join(["bold"] * (line.bold > 0.5) + ["monospace"] * bool(line.pitch))
    found = _ink(image, line.box, grown(line.box, 0.3 * size), is_text=True)
    if not found:
        return Element("text", inside(line.box, image), None, line.text, size, style)
    box, pixels, contrasts = found
    # Smoothing only weakens a letter's colour, so the strongest pixels have the true one.
    colour = commonest(pixels[contrasts >= np.quantile(contrasts, 0.98)])
    return Element("text", box, colour, line.text, size, style)


def _symbols(
    scene: Scene, texts: Sequence[Element], drawings: Sequence[Element]
) -> Iterator[Element]:
    taken: list[Edges] = []
    for symbol in sorted(scene.symbols, key=lambda symbol: not symbol.state):
        x, y = middle(symbol.box)
        if not symbol.state and any(holds(other.box, x, y) for other in (*texts, *drawings)):
            continue
        height = symbol.box[3] - symbol.box[1]
        # The finder may have seen only the knob of a toggle, so there is room for its track.
        found = _ink(scene.image, symbol.box, grown(symbol.box, 1.3 * height, 0.3 * height + 1))
        if found or symbol.state:
            box = found[0] if found else inside(symbol.box, scene.image)
            colour = commonest(found[1]) if found else None
            if box in taken:
                continue
            taken.append(box)
            if symbol.state:
                yield Element("control", box, colour, symbol.state, label=_label(box, texts))
            else:
                yield Element("icon", box, colour)


def _label(box: Edges, texts: Sequence[Element]) -> str:
    """The text that follows closely, or else the nearest in its row, as in a list of settings."""
    x, y = middle(box)
    row = [text for text in texts if abs(middle(text.box)[1] - y) < 0.8 * text.size]

    def gap(text: Element) -> float:
        after = text.box[0] - box[2]
        return after - 2 * text.size if text.box[0] > x else box[0] - text.box[2]

    return min(row, key=gap).text if row else ""


def _ink(
    image: Array, box: Edges, room: Edges, is_text: bool = False
) -> tuple[Edges, Array, Array] | None:
    """Return the exact box of the shapes that stand in a rough one, their pixels and contrasts.

    Text stands on the commonest colour in its box, and a symbol on the colour around it.
    """
    left, top, right, bottom = inside(room, image)
    part = image[top:bottom, left:right]
    if not window(image, box).size:
        return None
    paper = commonest(window(image, box) if is_text else np.concatenate([part[0], part[-1]]))
    steps = cv2.absdiff(part, np.full_like(part, paper))
    contrast = strongest(steps)
    peak = window(contrast, (box[0] - left, box[1] - top, box[2] - left, box[3] - top))
    labels, boxes = components(contrast > (INK if is_text else INK / 2) * peak.max(initial=0))
    # What leaves the window is a border or a neighbour, unless the image itself ends there.
    height, width = image.shape[:2]
    bounds = left + (left > 0), top + (top > 0), right - (right < width), bottom - (bottom < height)
    shapes = (boxes + np.array([left, top, left, top])).tolist()
    own = [
        index
        for index, shape in enumerate(shapes)
        if covers(bounds, shape) and holds(grown(box, 1), *middle(shape))
    ]
    if not own:
        return None
    mask = np.isin(labels, np.add(own, 1))
    return around(*(shapes[index] for index in own)), part[mask], steps[mask].sum(axis=1)
