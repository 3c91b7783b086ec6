"""Requests to read PDFs and Office files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..content import for_library, read

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import OfficeText, PdfText


def pdf_text(content: bytes | Path, *, password: str | None, pages: list[int]) -> PdfText:
    from ..documents.pdf_text import read_pages

    return cast("PdfText", read_pages(for_library(content), password, pages))


def office(content: bytes | Path) -> OfficeText:
    from ..documents.office import convert

    return cast("OfficeText", convert(read(content)))
