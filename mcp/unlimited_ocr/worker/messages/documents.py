"""Requests to read PDFs and Office files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypedDict

from .pages import Edges, WirePage


class TextLayer(WirePage, total=False):
    """One page of a PDF. A page that is damaged has only its `error`."""

    error: str
    #: Whether the page needs OCR, because its text is absent, garbled or someone else's OCR.
    scanned: bool
    pictures: Sequence[Edges]


class PdfText(TypedDict):
    #: Of the whole file's pages.
    count: int
    pages: list[TextLayer]


class OfficeText(TypedDict):
    #: Slide or Sheet. Empty for a text, which is one section.
    unit: str
    #: Each is Markdown strings, and the keys of the pictures that stand between them.
    sections: list[list[str | int]]
    #: In base64.
    pictures: dict[str, str]
    #: The names of the sheets that were left out.
    hidden: list[str]


class Documents(Protocol):
    def pdf_text(self, content: bytes | Path, *, password: str | None, pages: list[int]) -> PdfText:
        """`pages` are counted from 0."""

    def office(self, content: bytes | Path) -> OfficeText: ...
