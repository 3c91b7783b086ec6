"""Requests to read PDFs and Office files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..content import for_library, read

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import OfficeText, PdfText


def pdf_text(content: bytes | Path, *, password: str | None, pages: list[int]) -> PdfText:
    from ..documents.pdf.reading import read_pages

    return read_pages(for_library(content), password, pages)


def office(content: bytes | Path, *, formulas: bool) -> OfficeText:
    from ..documents.opening import read_office

    return read_office(read(content), formulas)
