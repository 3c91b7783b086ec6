"""Requests to read PDFs and Office files. Their texts hold the marks of `formats.notation`."""

from pathlib import Path
from typing import Literal, Protocol, TypedDict

from .pages import Edges, WirePage

#: A stretch of one line, and its box.
WirePhrase = tuple[str, Edges]


class WireTable(TypedDict):
    box: Edges
    #: The x at which each column but the last ends.
    edges: list[int]
    #: Whether its first row is set as a heading.
    headed: bool
    #: The number of the page whose table it carries on, or 0. The core finds that out.
    continues: int
    #: Each cell is its lines.
    rows: list[list[list[WirePhrase]]]


class Aside(TypedDict):
    """Text that is no part of the page's flow: a comment, or the labels of a chart."""

    kind: Literal["comment", "labels"]
    box: Edges
    rows: list[list[WirePhrase]]


class WirePicture(TypedDict):
    box: Edges
    #: The same for a picture that another page has in the same place.
    digest: int


class TextLayer(WirePage, total=False):
    """One page of a PDF, with its text upright. A page that is damaged has only its `error`."""

    error: str
    #: Whether the page needs OCR, because its text is absent, garbled or someone else's OCR.
    scanned: bool
    #: Whether most of it is written from right to left.
    leftwards: bool
    tables: list[WireTable]
    asides: list[Aside]
    pictures: list[WirePicture]
    notes: list[str]


class PdfText(TypedDict):
    #: Of the whole file's pages.
    count: int
    pages: list[TextLayer]


class WireSheet(TypedDict):
    """Rows and columns are counted from 0."""

    name: str
    hidden: bool
    #: Each row that has something: its number, the columns that are filled, and their texts.
    rows: list[tuple[int, list[int], list[str]]]
    formulas: list[tuple[int, int, str]]
    hidden_rows: list[int]
    hidden_columns: list[int]


#: Markdown, the key of a picture, or the cells of a sheet.
Item = str | int | WireSheet


class OfficeText(TypedDict):
    #: Slide or Sheet. Empty for a text, which is one section.
    unit: str
    sections: list[list[Item]]
    #: In base64.
    pictures: dict[str, str]
    notes: list[str]
    missing: list[str]


class Documents(Protocol):
    def pdf_text(self, content: bytes | Path, *, password: str | None, pages: list[int]) -> PdfText:
        """`pages` are counted from 0."""

    def office(self, content: bytes | Path, *, formulas: bool) -> OfficeText:
        """A sheet's `formulas` are empty unless they are asked for."""
