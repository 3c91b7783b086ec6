"""Open and render PDF pages. Text boxes and renderings share one set of pixels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..errors import InputError
from ..regions import clipped

if TYPE_CHECKING:
    from ..arrays import Array

DPI = 200
#: A scan's page size is often arbitrary, so the longer side is kept within these.
SIDE_PX = (1600, 4000)
_WRITTEN_ON = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)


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
    """Return the page, with what was typed into its form fields made part of it."""
    try:
        page = document[index]
    except pdfium.PdfiumError as error:
        raise InputError("the page is damaged. Get a new copy of the file.") from error
    kinds = set()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds.isdisjoint(_WRITTEN_ON):
        return page
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return document[index]


def measure(page: pdfium.PdfPage) -> tuple[float, tuple[int, int]]:
    """Return the pixels to a point, and the page's size in pixels."""
    width, height = page.get_size()
    # A long receipt or web page is scaled by its width.
    side = max(min(max(width, height), 2 * min(width, height)), max(width, height) / 8, 1)
    scale = min(max(side * DPI / 72, SIDE_PX[0]), SIDE_PX[1]) / side
    return scale, (max(round(width * scale), 1), max(round(height * scale), 1))


def render(
    source: str | bytes, password: str | None, index: int, region: list[int] | None
) -> tuple[Array, tuple[int, int]]:
    """Return the pixels of the region, and the size of the whole page."""
    with opened(source, password) as document:
        page = open_page(document, index)
        _, size = measure(page)
        x0, y0, x1, y1 = clipped(region, size)
        bitmap = pdfium.PdfBitmap.new_native(
            x1 - x0, y1 - y0, raw.FPDFBitmap_BGR, rev_byteorder=True
        )
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, x1 - x0, y1 - y0)
        flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
        raw.FPDF_RenderPageBitmap(bitmap, page, -x0, -y0, *size, 0, flags)
        return bitmap.to_numpy().copy(), size
