"""What the program sets off. The model pays for every word, so the usual is left unsaid."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import cv2
import numpy as np

from ..arrays import Array
from ..ocr.finder import Maps
from ..ocr.lines import Colour, Edges, Line, joined, usual_size
from .facts import Fact, chroma, colour_name, in_order, text_in

#: Faint text has less than this share of the contrast that the page's strong text has. A browser's
#: own placeholder has nearly that much.
FAINT = 0.65
#: White on a grey button has a placeholder's contrast too. A dead button is paler still.
FAINT_WHITE, WHITE_LEVEL = 0.45, 235
#: A field or a button is no taller than this.
FIELD_EMS = 3.4
#: The least that a diff's tint differs from grey.
TINT = 10
#: A drawing is at least this wide and high, in lines of text. A smaller one is an icon or a logo.
DRAWING_EMS = 6


def find_stress(image: Array, maps: Maps, lines: Sequence[Line]) -> list[Fact]:
    lines = in_order([line for line in lines if line.words and line.colours])
    prose = [line for line in lines if not line.pitch and sum(map(str.isalpha, line.text)) > 1]
    return [
        *_selected(maps, lines),
        *_styled(image, lines),
        *_red(prose),
        *_faint(image, prose),
        *_tinted([line for line in lines if line.pitch]),
        *_drawings(maps, lines),
    ]


def _colours(line: Line) -> tuple[Colour, Colour]:
    assert line.colours
    return line.colours


def _share_selected(maps: Maps, line: Line) -> float:
    x0, y0, x1, y1 = (max(int(value / maps.cell_px), 0) for value in line.box)
    return float((maps.area("selected")[y0 : y1 + 1, x0 : x1 + 1] > 0).mean())


def _selected(maps: Maps, lines: Sequence[Line]) -> Iterator[Fact]:
    for box in (maps.blobs("selected")[1] * maps.cell_px).tolist():
        covered = [line for line in lines if box[1] < line.place.y < box[3] and not line.pitch]
        covered = [line for line in covered if _share_selected(maps, line) > 0.6]
        ends = lines[0].place.y > box[1] or lines[-1].place.y < box[3] if lines else False
        is_bar = ends and box[2] - box[0] > 0.8 * maps.cell_px * maps.areas.shape[2]
        if not is_bar and (text := text_in(covered, box)):
            yield Fact("selected", box, text)


def _styled(image: Array, lines: Sequence[Line]) -> Iterator[Fact]:
    for line in lines:
        for styles, words in groupby(line.words, lambda word: word.styles):
            if not styles:
                continue
            run = list(words)
            box = line.box_between(line.box_of(run[0])[0], line.box_of(run[-1])[2])
            if "wavy" in styles:
                yield Fact("wavy", box, joined(run), _colour_under(image, box))
            if "struck" in styles and line.pitch:
                yield Fact("struck", box, joined(run))


def _colour_under(image: Array, box: Edges) -> str:
    x0, y0, x1, y1 = (max(round(value), 0) for value in box)
    reach = (y1 - y0) // 6 + 1
    under = image[min(y1, len(image)) - reach : y1 + reach, x0:x1].reshape(-1, 3)
    colour = tuple(under[np.ptp(under, axis=1).argmax()].tolist()) if under.size else (0, 0, 0)
    return colour_name(colour) if chroma(colour) > 40 else ""


def _red(prose: Sequence[Line]) -> Iterator[Fact]:
    for line in prose:
        ink, paper = _colours(line)
        if chroma(ink) > max(90, 2 * chroma(paper)) and colour_name(ink) == "red":
            yield Fact("text", line.box, line.text, "red")


def _contrast(line: Line) -> int:
    return max(abs(a - b) for a, b in zip(*_colours(line)))


def _faint(image: Array, prose: Sequence[Line]) -> Iterator[Fact]:
    """Captions are grey too, and mean nothing by it. A placeholder or a dead button is boxed."""
    strong = sorted(map(_contrast, prose))[len(prose) * 4 // 5] if prose else 0
    for line in prose:
        ink, paper = _colours(line)
        least = (FAINT_WHITE if min(ink) > WHITE_LEVEL else FAINT) * strong
        if _contrast(line) < least and chroma(ink) < 50 and _is_boxed(image, line, paper):
            yield Fact("faint", line.box, line.text)


def _is_boxed(image: Array, line: Line, paper: Colour) -> bool:
    size = line.place.size
    x0, top, x1, bottom = line.box
    left, y0 = max(round(x0 - 5 * size), 0), max(round(top - 2 * size), 0)
    part = image[y0 : round(bottom + 2 * size), left : round(x1)]
    flat = cv2.inRange(part, np.subtract(paper, 5), np.add(paper, 5))
    seed = round(x0 - 0.25 * size) - left, round((top + bottom) / 2) - y0
    if not (0 <= seed[0] < flat.shape[1] and 0 <= seed[1] < len(flat) and flat[seed[::-1]]):
        return False
    x, y, _, height = cv2.floodFill(flat, np.empty(0), seed, [1])[3]
    return x > 0 and y > 0 and y + height < len(flat) and 1.3 * size < height < FIELD_EMS * size


def _tint(line: Line) -> str:
    paper = _colours(line)[1]
    name = colour_name(paper) if chroma(paper) >= TINT else ""
    return {"red": "red", "pink": "red", "green": "green"}.get(name, "")


def _tinted(code: Sequence[Line]) -> Iterator[Fact]:
    """A theme's own background is no tint, and a diff that has signs needs no telling."""
    tints = Counter(map(_tint, code))
    if not (tints["red"] and tints["green"]) and tints[""] < len(code) / 2:
        return
    marked = [line for line in code if _tint(line) and not line.text.isdecimal()]
    signed = {
        round(line.place.y / line.place.size)
        for line in marked
        if line.text.lstrip("0123456789 ")[:1] in "+-"
    }
    for line in sorted(marked, key=_tint, reverse=True):
        if round(line.place.y / line.place.size) not in signed:
            yield Fact("background", line.box, line.text, _tint(line))


def _drawings(maps: Maps, lines: Sequence[Line]) -> Iterator[Fact]:
    least = DRAWING_EMS * usual_size(lines)
    for x0, y0, x1, y1 in (maps.blobs("drawing")[1] * maps.cell_px).tolist():
        if min(x1 - x0, y1 - y0) >= least:
            yield Fact("drawing", (x0, y0, x1, y1))
