"""What is attached to a page and is no part of its content: links, comments and form fields."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .pages import shown_annotations

#: Left, bottom, right and top, in PDF space.
Rect = tuple[float, float, float, float]
_MAY_COVER = (
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_INK),
    *(raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_HIGHLIGHT),
    raw.FPDF_ANNOT_REDACT,
)
#: The contents of these are drawn on the page, or repeat those of another annotation.
_NOT_COMMENTS = (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WATERMARK)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FLAG = 1 << 13


class Comment(NamedTuple):
    author: str
    text: str
    rect: Rect
    #: The stretches of text that it marks, if it is a highlight or the like.
    marked: list[Rect]


class Field(NamedTuple):
    rect: Rect
    value: str
    #: Whether the page shows the value as it is, so that its own drawing of it can be kept.
    typed: bool


@dataclass
class Attached:
    links: list[tuple[Rect, str]] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    strikes: list[Rect] = field(default_factory=list)
    covers: list[Rect] = field(default_factory=list)


def read_attached(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Attached:
    found = Attached()
    for kind, annotation in shown_annotations(page):
        box = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        rect = box.left, box.bottom, box.right, box.top
        if kind == raw.FPDF_ANNOT_LINK:
            if url := _address(document, annotation):
                found.links += [(part, url) for part in _quads(annotation) or [rect]]
        elif kind == raw.FPDF_ANNOT_WIDGET:
            if value := _field(document.formenv, annotation, rect):
                found.fields.append(value)
        elif kind not in _NOT_COMMENTS:
            quads = _quads(annotation)
            found.strikes += (quads or [rect]) * (kind == raw.FPDF_ANNOT_STRIKEOUT)
            found.covers += [rect] * (kind in _MAY_COVER)
            if text := _entry(annotation, b"Contents").strip():
                found.comments.append(Comment(_entry(annotation, b"T"), text, rect, quads))
    return found


def _string(get: Any, *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    get(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _quads(annotation: Any) -> list[Rect]:
    rects, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        rects.append((min(xs), min(ys), max(xs), max(ys)))
    return rects


def _address(document: pdfium.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace").strip()


def _field(form: Any, annotation: Any, rect: Rect) -> Field | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        state = _entry(annotation, b"AS")
        on = state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, annotation))
        marks = ("[ ]", "[x]") if kind == raw.FPDF_FORMFIELD_CHECKBOX else ("( )", "(•)")
        return Field(rect, marks[on], False)
    if kind != raw.FPDF_FORMFIELD_TEXTFIELD and kind not in _CHOICES:
        return None
    if raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FLAG:
        return Field(rect, "", False)
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation) if kind in _CHOICES else 0)
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)
        for index in options
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    value = ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    return Field(rect, " ".join(value.split()), kind not in _CHOICES)
