"""Read an .xlsb: an .xlsx whose sheets are binary. Names and numbers are those of [MS-XLSB]."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from ..packages import Package
from .addresses import MAX_COLUMNS
from .attachments import Note, read_attachments
from .book import Book, Sheet, font_frame, refuse_past_limit, rich_text
from .numbers import Format, Formatter

_PROPERTIES, _SHEET, _SHARED_STRING = 153, 156, 19
_FONT, _FORMAT, _STYLE, _CELL_STYLES = 43, 44, 47, 617
_ROW, _COLUMNS, _MARGINS, _LINK = 0, 60, 479, 494
_AUTHOR, _COMMENT, _COMMENT_TEXT = 632, 635, 637
_BLANK, _PACKED, _ERROR, _BOOLEAN, _REAL, _STRING, _SHARED, _RICH = 1, 2, 3, 4, 5, 6, 7, 62
#: A short cell follows the one before it, and so has no column.
_SHORT_CELLS = {kind + 11: kind for kind in range(_BLANK, _SHARED + 1)}
#: The kind of value in each kind of cell. A formula's cell begins with its stored value.
_CELLS = {kind: kind for kind in (*range(_BLANK, _SHARED + 1), _RICH)} | _SHORT_CELLS
_CELLS |= {8: _STRING, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_NO_STRING = 0xFFFFFFFF


def read_xlsb(package: Package, formulas: bool) -> Book:
    main, book = package.main_part, Book()
    records, relations = list(_records(package, main)), package.relations(main)
    reader = _Reader(package, book, any(kind == _PROPERTIES and r[0] & 1 for kind, r in records))
    for kind, record in records:
        if kind == _SHEET:
            key, name = _strings(record, 8, 2)
            if key:  # a macro has no part
                sheet, part = Sheet(name, hidden=bool(record[0])), relations[key].target
                reader.read(sheet, part)
                read_attachments(package, part, book, sheet, _notes(package, part))
    if not book.sheets:
        raise ValueError("it lists no sheets")
    book.findings.remarks += ["Formulas are not read from .xlsb. Save it as .xlsx."] * formulas
    return book


def _records(package: Package, *parts: str) -> Iterator[tuple[int, bytes]]:
    """A record's kind and its length each take seven bits of a byte, and more bytes if need be."""
    for data in map(package.read, parts):
        at = 0
        while at < len(data):
            kind, at = (data[at], at + 1) if data[at] < 128 else _number(data, at)
            length, at = (data[at], at + 1) if data[at] < 128 else _number(data, at)
            at += length
            yield kind, data[at - length : at]


def _number(data: bytes, at: int) -> tuple[int, int]:
    count = next((n for n in range(1, 4) if data[at + n - 1] < 128), 4)
    return sum((data[at + n] & 127) << 7 * n for n in range(count)), at + count


def _strings(record: bytes, at: int, count: int = 1) -> list[str]:
    found = []
    for _ in range(count):
        (length,) = struct.unpack_from("<I", record, at)
        start, at = at + 4, at + 4 + 2 * length * (length != _NO_STRING)
        found.append(record[start:at].decode("utf-16-le", "replace"))
    return found


def _packed(record: bytes, at: int) -> float:
    """Two bits say whether the rest is an integer or the top of a float, and if in hundredths."""
    (bits,) = struct.unpack_from("<i", record, at)
    value: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return value / 100 if bits & 1 else value


def _notes(package: Package, part: str) -> Iterator[Note]:
    authors, author, row, column = list[str](), 0, 0, 0
    for kind, record in _records(package, *package.related(part, "comments")):
        if kind == _AUTHOR:
            authors += _strings(record, 0)
        elif kind == _COMMENT:
            author, row, column = struct.unpack_from("<II4xI", record)
        elif kind == _COMMENT_TEXT:
            yield Note(row, column, "".join(authors[author : author + 1]), _strings(record, 1)[0])


class _Reader:
    def __init__(self, package: Package, book: Book, from_1904: bool) -> None:
        self._package, self._book, self._numbers = package, book, Formatter(from_1904)
        #: For each font, its marks around `{}`. A style is a number format and one of these.
        self._frames: list[str] = []
        self._styles = dict(enumerate(self._read_styles()))
        records = _records(package, *package.related(package.main_part, "sharedStrings"))
        self._shared = [self._rich(record, 0) for kind, record in records if kind == _SHARED_STRING]
        self._cells = 0

    def _read_styles(self) -> Iterator[tuple[Format, str]]:
        package, codes, of_cells = self._package, dict[int, str](), False
        for kind, record in _records(package, *package.related(package.main_part, "styles")):
            of_cells |= kind == _CELL_STYLES
            if kind == _FORMAT:
                codes[int.from_bytes(record[:2], "little")] = _strings(record, 2)[0]
            elif kind == _FONT:
                self._frames.append(font_frame(record[6], bool(record[2] & 8)))
            elif kind == _STYLE and of_cells:
                number, font = struct.unpack_from("<2xHH", record)
                yield codes.get(number, number), self._frames[font]

    def _rich(self, record: bytes, at: int) -> str:
        (text,) = _strings(record, at + 1)
        if not record[at] & 1:
            return text
        at += 5 + len(text.encode("utf-16-le"))
        (count,) = struct.unpack_from("<I", record, at)
        runs = struct.iter_unpack("<HH", record[at + 4 : at + 4 + 4 * count])
        return rich_text(text, [(0, "{}"), *((start, self._frames[font]) for start, font in runs)])

    def read(self, sheet: Sheet, part: str) -> None:
        self._book.sheets.append(sheet)
        relations, row, column, links = self._package.relations(part), 0, -1, []
        for kind, record in _records(self._package, part):
            if kind in _CELLS:
                at = 0 if kind in _SHORT_CELLS else 4
                column = int.from_bytes(record[:4], "little") if at else column + 1
                if _CELLS[kind] != _BLANK:
                    self._add(sheet, row, column, _CELLS[kind], record[at:])
            elif kind == _ROW:
                (row, height, flags), column = struct.unpack_from("<I4xHxB", record), -1
                sheet.hidden_rows += [row] * bool(flags & 16 or not height)
                refuse_past_limit(self._cells)
            elif kind == _COLUMNS:
                first, last, width, flags = struct.unpack_from("<III4xH", record)
                if flags & 1 or not width:
                    sheet.hidden_columns += range(first, min(last + 1, MAX_COLUMNS))
            elif kind == _MARGINS:
                for index, coded in enumerate(_strings(record, 2, 6)):
                    self._book.add_margin(coded, header=index % 2 == 0)
            elif kind == _LINK:
                key, place = _strings(record, 16, 2)
                if key in relations:
                    url = "#".join(filter(None, (relations[key].target, place)))
                    links.append((struct.unpack_from("<I4xI", record), url))
        self._numbers.finish()
        for (row, column), url in links:
            sheet.link(row, column, url)

    def _add(self, sheet: Sheet, row: int, column: int, kind: int, cell: bytes) -> None:
        """`cell` is its style, then its value."""
        form, frame = self._styles.get(int.from_bytes(cell[:3], "little"), (0, "{}"))
        text = None if kind in (_PACKED, _REAL) else self._text(kind, cell)
        if text is not None and not text.strip():
            return
        columns, texts = sheet.rows.setdefault(row, ([], []))
        columns.append(column)
        self._cells += 1
        if text is None:
            value = _packed(cell, 4) if kind == _PACKED else struct.unpack_from("<d", cell, 4)[0]
            self._numbers.append(texts, repr(value), form, frame)
        else:
            texts.append(frame.format(text))

    def _text(self, kind: int, cell: bytes) -> str:
        if kind == _SHARED:
            return self._shared[int.from_bytes(cell[4:8], "little")]
        if kind == _BOOLEAN:
            return "TRUE" if cell[4] else "FALSE"
        if kind == _ERROR:
            return _ERRORS.get(cell[4], "#N/A")
        return self._rich(cell, 4) if kind == _RICH else _strings(cell, 4)[0]
