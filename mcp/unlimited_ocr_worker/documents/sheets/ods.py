"""Read the cells of an .ods, one row at a time. Its cells hold their text as it is shown."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET

from ...errors import InputError
from .. import notation
from ..odf import Styles
from ..packages import ENCRYPTED, Package, attribute, local, named
from .book import Book, Sheet, refuse_past_limit, signed
from .numbers import general

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ROW, _COLUMN, _SHEET = f"{_TABLE}table-row", f"{_TABLE}table-column", f"{_TABLE}table"
_WANTED = {_ROW, _COLUMN, _SHEET, f"{_OFFICE}automatic-styles"}
_REFERENCE = re.compile(r'"[^"]*"|\[([^\]]*)\]')
MAX_COLUMNS = 16_384


def read_ods(package: Package) -> Book:
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise InputError(ENCRYPTED)
    reader = _Reader(package)
    for _, element in ET.iterparse(package.open("content.xml")):
        if element.tag in _WANTED:
            reader.take(element)
    return reader.book


class _Reader:
    def __init__(self, package: Package) -> None:
        self.book, self._package = Book(), package
        self._common = package.xml("styles.xml")
        self._styles = Styles([self._common])
        self._sheet, self._row, self._column, self._cells = Sheet(""), 0, 0, 0

    def take(self, element: ET.Element) -> None:
        sheet, hidden = self._sheet, element.get(f"{_TABLE}visibility", "visible") != "visible"
        if element.tag == _ROW:
            self._take_row(element, hidden)
        elif element.tag == _COLUMN:
            start = self._column
            self._column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
            sheet.hidden_columns += range(start, min(self._column, MAX_COLUMNS)) if hidden else ()
        elif element.tag == _SHEET:
            style = self._styles.of(element)
            sheet.name, sheet.hidden = attribute(element, "name"), style.get("display") == "false"
            for shape in element.iterfind(f"{_TABLE}shapes/*"):
                self._take_shape(shape)
            self.book.sheets.append(sheet)
            self._sheet, self._row, self._column = Sheet(""), 0, 0
        else:
            self._styles = Styles([self._common, element])
            self._take_margins(element)
            return
        element.clear()

    def _take_margins(self, styles: ET.Element) -> None:
        used = {attribute(style, "master-page-name") for style in styles}
        pages = ET.Element("used")
        pages.extend(p for p in named(self._common, "master-page") if attribute(p, "name") in used)
        self.book.findings.headers += self._styles.margins(pages, "header")
        self.book.findings.footers += self._styles.margins(pages, "footer")

    def _take_row(self, row: ET.Element, hidden: bool) -> None:
        sheet, column = self._sheet, 0
        columns: list[int] = []
        texts: list[str] = []
        times = int(row.get(f"{_TABLE}number-rows-repeated", 1))
        for cell in row:
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if formula := cell.get(f"{_TABLE}formula", ""):
                sheet.formulas.append((self._row, column, formula := _as_in_excel(formula)))
            if text := self._text(cell, formula):
                self._cells += repeats * times
                refuse_past_limit(self._cells)
                columns += range(column, column + repeats)
                texts += [text] * repeats
            column += repeats
        if columns:
            numbers = range(self._row, self._row + times)
            sheet.rows |= dict.fromkeys(numbers, (columns, texts))
            sheet.hidden_rows += numbers if hidden else ()
        self._row += times

    def _text(self, cell: ET.Element, formula: str) -> str:
        styles, value = self._styles, cell.get(f"{_OFFICE}value")
        if len(cell) == 1 and not len(cell[0]):
            text, others = cell[0].text or "", []
        else:
            paragraphs = ET.Element("cell")
            paragraphs.extend(child for child in cell if local(child) == "p")
            text, others = styles.text(paragraphs), [c for c in cell if local(c) != "p"]
        if value:
            text = (signed(text, -1) if value[0] == "-" else text) or general(value)
        elif not text:
            text = attribute(cell, "date-value") or attribute(cell, "string-value")
            if formula and not len(cell) and not attribute(cell, "value-type"):
                text, self.book.uncalculated = formula, True
        if text and cell.get(f"{_TABLE}style-name") and styles.is_struck(cell):
            text = notation.struck(text)
        for other in others:
            if local(other) == "annotation":
                text += f" {styles.comment(other)}"
            else:
                self._take_shape(other)
        return text.strip()

    def _take_shape(self, shape: ET.Element) -> None:
        if text := self._styles.text(shape).strip():
            self._sheet.floating.append(notation.aside("Text box", text))
        for image in named(shape, "image"):
            if (name := attribute(image, "href")).startswith("Pictures/"):
                self.book.add_picture(self._sheet, self._package.read(name))


def _as_in_excel(formula: str) -> str:
    def reference(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        ends = (end.rpartition(".") for end in found[1].split(":"))
        return ":".join(f"{sheet.lstrip('$')}!" * bool(sheet) + cell for sheet, _, cell in ends)

    return _REFERENCE.sub(reference, re.sub(r"^\w+:", "", formula))
