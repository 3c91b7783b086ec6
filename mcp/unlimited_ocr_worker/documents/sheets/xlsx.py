"""Read the cells of an .xlsx, one row at a time."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator

from .. import notation
from ..packages import Package, local, named, relation_id
from .addresses import MAX_COLUMNS, column_of, moved, place_of
from .attachments import Note, read_attachments
from .book import MAX_CELLS, Book, Sheet, refuse_past_limit
from .numbers import Format, Formatter

_TRUE = ("1", "true")
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("(\w+:[^"]+)"\s*[,)]')
_SMALLEST_CELL_BYTES = len("<c><v>1</v></c>")


def read_xlsx(package: Package, formulas: bool) -> Book:
    main = package.main_part
    root, relations = package.xml(main), package.relations(main)
    listed = (entry for entry in named(root, "sheet") if relation_id(entry))  # a macro has no part
    entries = [(entry, relations[relation_id(entry)].target) for entry in listed]
    if not entries:
        raise ValueError("it lists no sheets")
    if sum(package.size(part) for _, part in entries) > _SMALLEST_CELL_BYTES * MAX_CELLS:
        refuse_past_limit(sum(_count_cells(package, part) for _, part in entries))
    reader = _Reader(package, root, formulas)
    for entry, part in entries:
        sheet = Sheet(entry.get("name", ""), entry.get("state", "visible") != "visible")
        reader.read(sheet, part)
        read_attachments(package, part, reader.book, sheet, _notes(package, part))
    return reader.book


def _notes(package: Package, part: str) -> Iterator[Note]:
    for root in map(package.xml, package.related(part, "comments")):
        authors = {str(i): author.text or "" for i, author in enumerate(named(root, "author"))}
        for comment in named(root, "comment"):
            author = authors.get(comment.get("authorId", ""), "")
            said = "".join(text.text or "" for text in named(comment, "t"))
            yield Note(*place_of(comment.get("ref", "A1")), author, said)


def _count_cells(package: Package, part: str) -> int:
    with package.open(part) as stream:
        chunks = iter(lambda: stream.read(2**22), b"")
        return sum(chunk.count(b"</v>") + chunk.count(b"</is>") for chunk in chunks)


def _elements(package: Package, part: str, *names: str) -> Iterator[ET.Element]:
    """Yield the elements of these names as they end, and then let go of what is in them."""
    tags: dict[str, bool] = {}
    for _, element in ET.iterparse(package.open(part)):
        wanted = tags.get(element.tag)
        if wanted or (wanted is None and tags.setdefault(element.tag, local(element) in names)):
            yield element
            element.clear()


def _is_set(element: ET.Element | None) -> bool:
    return element is not None and element.get("val", "1") in _TRUE


def _lift(font: ET.Element) -> int:
    aligned = (element.get("val") for element in font.iterfind("{*}vertAlign"))
    return {"superscript": 1, "subscript": -1}.get(next(aligned, None) or "", 0)


def _marked(text: str, font: ET.Element | None) -> str:
    if font is None:
        return text
    text = notation.lifted(text, _lift(font))
    return notation.struck(text) if _is_set(font.find("{*}strike")) else text


def _string(item: ET.Element) -> str:
    if len(item) == 1 and not len(item[0]):
        text = item[0].text or ""
    else:
        runs = item.iterfind("{*}r")
        text = item.findtext("{*}t") or ""
        text += "".join(_marked(run.findtext("{*}t") or "", run.find("{*}rPr")) for run in runs)
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


class _Reader:
    def __init__(self, package: Package, root: ET.Element, formulas: bool) -> None:
        self.book, self._package, self._wants_formulas = Book(), package, formulas
        main = package.main_part
        self._strings = [
            _string(item)
            for part in package.related(main, "sharedStrings")
            if part in package
            for item in _elements(package, part, "si")
        ]
        self._styles = {
            str(number): style
            for part in package.related(main, "styles")
            for number, style in enumerate(_styles(package.xml(part)))
        }
        self._numbers = Formatter(
            any(e.get("date1904") in _TRUE for e in named(root, "workbookPr"))
        )
        #: Libraries that do not calculate store 0 for every formula, and ask Excel to.
        self._zero_is_unknown = any(e.get("fullCalcOnLoad") in _TRUE for e in named(root, "calcPr"))
        self._shared: dict[str | None, tuple[str, int, int]] = {}
        self._links: list[tuple[int, int, str]] = []

    def read(self, sheet: Sheet, part: str) -> None:
        self.book.sheets.append(sheet)
        relations, row = self._package.relations(part), -1
        self._shared, self._links = {}, []
        for element in _elements(self._package, part, "row", "col", "hyperlink", "headerFooter"):
            name = local(element)
            if name == "row":
                row = int(element.get("r", row + 2)) - 1
                self._row(sheet, row, element)
                if element.get("hidden") in _TRUE or element.get("ht") == "0":
                    sheet.hidden_rows.append(row)
            elif name == "col":
                if element.get("hidden") in _TRUE or element.get("width") == "0":
                    last = min(int(element.get("max", 0)), MAX_COLUMNS)
                    sheet.hidden_columns += range(max(int(element.get("min", 1)) - 1, 0), last)
            elif name == "headerFooter":
                for margin in element:
                    self.book.add_margin(margin.text or "", "Header" in margin.tag)
            elif relation := relations.get(relation_id(element)):
                url = "#".join(filter(None, (relation.target, element.get("location"))))
                self._links.append((*place_of(element.get("ref", "A1")), url))
        self._numbers.finish()
        for link in self._links:
            sheet.link(*link)

    def _row(self, sheet: Sheet, row: int, cells: ET.Element) -> None:
        columns: list[int] = []
        texts: list[str] = []
        column = -1
        for cell in cells:
            address = cell.get("r")
            column = column_of(address.rstrip("0123456789")) if address else column + 1
            kind, value, formula = cell.get("t", "n"), None, None
            for part in cell:
                end = part.tag[-2:]
                if end == "}v":
                    value = part.text
                elif end == "}f":
                    formula = part
                elif end == "is":
                    kind, value = "str", _string(part)
            if formula is not None:
                zero = value == "0" and kind == "n" and self._zero_is_unknown
                unknown = zero or (not value and kind != "str")
                written = self._formula(sheet, row, column, formula, unknown)
                if unknown and written:
                    kind, value, self.book.uncalculated = "str", written, True
            if not value:
                continue
            form, frame = self._styles.get(cell.get("s", "0"), (0, "{}"))
            if kind == "n":
                self._numbers.append(texts, value, form, frame)
            else:
                text = self._strings[int(value)] if kind == "s" else value
                text = ("TRUE" if value in _TRUE else "FALSE") if kind == "b" else text
                if not text.strip():
                    continue
                texts.append(text if frame == "{}" else frame.format(text))
            columns.append(column)
        if columns:
            sheet.rows[row] = columns, texts

    def _formula(
        self, sheet: Sheet, row: int, column: int, element: ET.Element, needed: bool
    ) -> str:
        text, key = element.text or "", element.get("si")
        if text and key:
            self._shared[key] = text, row, column
        elif key in self._shared and (needed or self._wants_formulas):
            text, first_row, first_column = self._shared[key]
            text = moved(text, row - first_row, column - first_column)
        if not needed and (found := _LINK_FORMULA.match(text)):
            self._links.append((row, column, found[1]))
        text = text and f"={text.replace('_xlfn.', '').removeprefix('=')}"
        if text and self._wants_formulas:
            sheet.formulas.append((row, column, text))
        return text


def _styles(root: ET.Element) -> Iterator[tuple[Format, str]]:
    """Yield each style's number format, and the marks of its font around `{}`."""
    codes = {e.get("numFmtId"): e.get("formatCode", "") for e in root.iterfind("{*}numFmts/*")}
    fonts = dict(enumerate(root.iterfind("{*}fonts/*")))
    for style in root.iterfind("{*}cellXfs/*"):
        number = style.get("numFmtId", "0")
        yield (
            codes.get(number) or int(number),
            _marked("{}", fonts.get(int(style.get("fontId", 0)))),
        )
