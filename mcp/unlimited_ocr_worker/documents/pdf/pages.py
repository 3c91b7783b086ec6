"""Open and render PDF pages. Text boxes and renderings share one set of pixels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...errors import InputError
from ...regions import clipped
from .geometry import Box

if TYPE_CHECKING:
    from ...arrays import Array

Matrix = tuple[float, float, float, float, float, float]
DPI = 200
#: A scan's page size is often arbitrary, so the longer side is kept within these.
SIDE_PX = (1600, 4000)
_WRITTEN_ON = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


@contextmanager
def opened(source: str | bytes, password: str | None) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(source, password)
    except (pdfium.PdfiumError, OSError) as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            what = "the password is wrong" if password else "the PDF is encrypted"
            raise InputError(f"{what}. Read it on the command line, with --password.") from error
        raise InputError(f"the PDF is damaged or cut short ({error}). Get a new copy.") from error
    with closing(document):
        document.init_forms()
        yield document


def open_page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    try:
        return document[index]
    except pdfium.PdfiumError as error:
        raise InputError("the page is damaged. Get a new copy of the file.") from error


def shown_annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, Any]]:
    """Yield the kind and the handle of each annotation that is shown."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if annotation and not raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
            yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        raw.FPDFPage_CloseAnnot(annotation)


def flattened(document: pdfium.PdfDocument, index: int, page: pdfium.PdfPage) -> pdfium.PdfPage:
    """Return the page with its form fields, text boxes and stamps made part of it."""
    if {kind for kind, _ in shown_annotations(page)}.isdisjoint(_WRITTEN_ON):
        return page
    for kind, annotation in shown_annotations(page):
        if kind in (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_POPUP):  # a reader can move these aside
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return open_page(document, index)


def measure(page: pdfium.PdfPage) -> tuple[float, tuple[int, int]]:
    """Return the pixels to a point, and the page's size in pixels."""
    width, height = page.get_size()
    # A long receipt or web page is scaled by its width.
    side = max(min(max(width, height), 2 * min(width, height)), max(width, height) / 8, 1)
    scale = min(max(side * DPI / 72, SIDE_PX[0]), SIDE_PX[1]) / side
    return scale, (max(round(width * scale), 1), max(round(height * scale), 1))


class Frame:
    """Maps PDF space to points in which the page's text is upright, and those to pixels."""

    def __init__(self, page: pdfium.PdfPage, text_turns: int | None) -> None:
        self.scale, shown_px = measure(page)
        x0, y0, x1, y1 = page.get_bbox()
        page_turns = page.get_rotation() // 90
        clockwise = page_turns if text_turns is None else -text_turns % 4
        #: Quarter turns anticlockwise from the page as it is shown.
        self.turns: int = (page_turns - clockwise) % 4
        self.size_px = shown_px[::-1] if self.turns % 2 else shown_px
        self.matrix: Matrix = (
            (1, 0, 0, -1, -x0, y1),
            (0, 1, 1, 0, -y0, -x0),
            (-1, 0, 0, 1, x1, -y0),
            (0, -1, -1, 0, y1, x1),
        )[clockwise]
        self.box = self.place(x0, y0, x1, y1)

    def place(self, left: float, bottom: float, right: float, top: float) -> Box:
        return transformed(self.matrix, left, bottom, right, top)

    def pixels(self, box: Box) -> list[float]:
        return [round(edge * self.scale, 1) for edge in box]


def transformed(matrix: Matrix, x0: float, y0: float, x1: float, y1: float) -> Box:
    a, b, c, d, e, f = matrix
    ax0, ax1, cy0, cy1 = a * x0, a * x1, c * y0, c * y1
    bx0, bx1, dy0, dy1 = b * x0, b * x1, d * y0, d * y1
    if ax0 > ax1:
        ax0, ax1 = ax1, ax0
    if cy0 > cy1:
        cy0, cy1 = cy1, cy0
    if bx0 > bx1:
        bx0, bx1 = bx1, bx0
    if dy0 > dy1:
        dy0, dy1 = dy1, dy0
    return Box(ax0 + cy0 + e, bx0 + dy0 + f, ax1 + cy1 + e, bx1 + dy1 + f)


def render(
    source: str | bytes, password: str | None, index: int, region: list[int] | None
) -> tuple[Array, tuple[int, int]]:
    """Return the pixels of the region, and the size of the whole page."""
    with opened(source, password) as document:
        page = flattened(document, index, open_page(document, index))
        _, size = measure(page)
        x0, y0, x1, y1 = clipped(region, size)
        bitmap = pdfium.PdfBitmap.new_native(
            x1 - x0, y1 - y0, raw.FPDFBitmap_BGR, rev_byteorder=True
        )
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, x1 - x0, y1 - y0)
        flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
        raw.FPDF_RenderPageBitmap(bitmap, page, -x0, -y0, *size, 0, flags)
        return bitmap.to_numpy().copy(), size
