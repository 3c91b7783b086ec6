"""What a PDF page holds besides text: pictures, rules, and curves that may be writing."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .pdf import measure

Edges = tuple[float, float, float, float]
MIN_PICTURE_PX = (80, 20)  # smaller ones are icons and bullets
MAX_PICTURES = 12  # more than this are read as one
RULE_PX = 6
WRITING_SEGMENTS = 150  # the outlines of about ten letters


class Frame:
    """Maps PDF space to pixels in which the page's text is upright."""

    def __init__(self, page: pdfium.PdfPage, text_turns: int | None) -> None:
        self._scale, self.shown = measure(page)
        self._bounds = page.get_bbox()
        self._page_turns = page.get_rotation() // 90
        self._clockwise = self._page_turns if text_turns is None else -text_turns % 4
        #: Quarter turns anticlockwise from the page as it is shown.
        self.turns = (self._page_turns - self._clockwise) % 4
        self.size = self.shown[::-1] if self.turns % 2 else self.shown

    def place(
        self, left: float, bottom: float, right: float, top: float, shown: bool = False
    ) -> Edges:
        x0, y0, x1, y1 = self._bounds
        k = self._scale
        turns = self._page_turns if shown else self._clockwise
        if turns == 0:
            return (left - x0) * k, (y1 - top) * k, (right - x0) * k, (y1 - bottom) * k
        if turns == 1:
            return (bottom - y0) * k, (left - x0) * k, (top - y0) * k, (right - x0) * k
        if turns == 2:
            return (x1 - right) * k, (bottom - y0) * k, (x1 - left) * k, (top - y0) * k
        return (y1 - top) * k, (x1 - right) * k, (y1 - bottom) * k, (x1 - left) * k


@dataclass
class Art:
    drawn: bool = False
    rules: list[Edges] = field(default_factory=list)
    #: In the pixels of the page as it is shown, which is how it is rendered.
    pictures: list[Edges] = field(default_factory=list)


def survey(page: pdfium.PdfPage, frame: Frame, count_curves: bool) -> Art:
    art = Art()
    curves: list[Edges] = []
    segments = 0
    for kind, item, bounds in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject):
        art.drawn = True
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            art.pictures.append(frame.place(*bounds, shown=True))
            continue
        x0, y0, x1, y1 = box = frame.place(*bounds)
        if min(x1 - x0, y1 - y0) <= RULE_PX < max(x1 - x0, y1 - y0) / 4:
            art.rules.append(box)
        elif count_curves and (count := raw.FPDFPath_CountSegments(item)) > 8:
            segments += count
            curves.append(frame.place(*bounds, shown=True))
    if segments >= WRITING_SEGMENTS:
        art.pictures.append(_around(curves))
    width, height = frame.shown
    inside = [
        (max(a, 0), max(b, 0), min(c, width), min(d, height))
        for a, b, c, d in _joined(art.pictures)
    ]
    art.pictures = [
        p for p in inside if p[2] - p[0] >= MIN_PICTURE_PX[0] and p[3] - p[1] >= MIN_PICTURE_PX[1]
    ]
    if len(art.pictures) > MAX_PICTURES:
        art.pictures = [_around(art.pictures)]
    return art


def _objects(parent: Any, count: Any, get: Any, depth: int = 0) -> Iterator[tuple[int, Any, Edges]]:
    """Yield the images and paths, those within forms too, with their bounds in the parent."""
    for index in range(count(parent)):
        item = get(parent, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH):
            a, b, c, d = (ctypes.c_float() for _ in range(4))
            raw.FPDFPageObj_GetBounds(item, a, b, c, d)
            yield kind, item, (a.value, b.value, c.value, d.value)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < 15:
            found = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, found)
            matrix = pdfium.PdfMatrix.from_raw(found)
            inner = _objects(
                item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, depth + 1
            )
            yield from ((kind, item, matrix.on_rect(*bounds)) for kind, item, bounds in inner)


def _joined(boxes: list[Edges]) -> list[Edges]:
    """Join pictures that touch: many programs store one as a stack of strips."""
    joined: list[Edges] = []
    for box in boxes:
        x0, y0, x1, y1 = box
        near = [
            b
            for b in joined[-50:]
            if b[0] < x1 + 2 and b[2] > x0 - 2 and b[1] < y1 + 2 and b[3] > y0 - 2
        ]
        joined[-50:] = [*(b for b in joined[-50:] if b not in near), _around([box, *near])]
    return joined


def _around(boxes: list[Edges]) -> Edges:
    x0, y0, x1, y1 = zip(*boxes)
    return min(x0), min(y0), max(x1), max(y1)
