"""Read an .xls with xlrd."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from .. import notation
from ..packages import ENCRYPTED
from .book import Book, Sheet, font_frame, refuse_past_limit, rich_text
from .numbers import Formatter

#: Kinds of record, from Microsoft's [MS-XLS].
_START, _HEADER, _FOOTER, _OBJECT, _TEXT, _MORE = 0x809, 0x14, 0x15, 0x5D, 0x1B6, 0x3C
_WORKSHEET, _COMMENT = 0x10, 0x19
_FIRST_CUSTOM_FORMAT = 50


def read_xls(stream: bytes, formulas: bool) -> Book:
    import xlrd

    try:
        source = xlrd.open_workbook(
            file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, AssertionError) as error:
        if "encrypted" in str(error):
            raise InputError(ENCRYPTED) from error
        raise ValueError(error) from error
    book = Book([_sheet(source, sheet) for sheet in source.sheets()])
    refuse_past_limit(sum(len(texts) for s in book.sheets for _, texts in s.rows.values()))
    if source.biff_version >= 80:
        _read_drawn_text(stream, book)
    book.findings.remarks += ["Formulas are not read from .xls. Save it as .xlsx."] * formulas
    return book


def _sheet(book: Any, source: Any) -> Sheet:
    import xlrd

    sheet, numbers = Sheet(source.name, bool(source.visibility)), Formatter(bool(book.datemode))
    for row in range(source.nrows):
        columns: list[int] = []
        texts: list[str] = []
        for column, cell in enumerate(source.row(row)):
            if cell.value == "":
                continue
            style = book.xf_list[cell.xf_index]
            font, key = book.font_list[style.font_index], style.format_key
            columns.append(column)
            if cell.ctype == xlrd.XL_CELL_TEXT:
                runs = source.rich_text_runlist_map.get((row, column), ())
                fonts = [(0, font), *((start, book.font_list[index]) for start, index in runs)]
                texts.append(rich_text(cell.value, [(start, _frame(own)) for start, own in fonts]))
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                texts.append("TRUE" if cell.value else "FALSE")
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                texts.append(xlrd.error_text_from_code.get(cell.value, "#N/A"))
            else:
                code = book.format_map[key].format_str if key >= _FIRST_CUSTOM_FORMAT else None
                numbers.append(texts, repr(cell.value), code or key, _frame(font))
        if columns:
            sheet.rows[row] = columns, texts
    numbers.finish()
    sheet.hidden_rows = sorted(row for row, about in source.rowinfo_map.items() if about.hidden)
    sheet.hidden_columns = sorted(i for i, about in source.colinfo_map.items() if about.hidden)
    for link in source.hyperlink_list:
        if link.type == "url":
            sheet.link(link.frowx, link.fcolx, link.url_or_path)
    for (row, column), note in source.cell_note_map.items():
        sheet.add(row, column, notation.comment(note.author, note.text))
    return sheet


def _frame(font: Any) -> str:
    return font_frame(font.escapement, font.struck_out)


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        at += 4 + length
        if kind in (_START, _HEADER, _FOOTER, _OBJECT, _TEXT, _MORE) and length:
            yield kind, stream[at - length : at]


def _read_drawn_text(stream: bytes, book: Book) -> None:
    """Read the headers, footers and text boxes, which xlrd passes over."""

    def decoded(string: bytes) -> str:
        return string[1:].decode("utf-16-le" if string[0] & 1 else "latin-1", "replace")

    sheets, sheet = iter(book.sheets), Sheet("")
    comment, wanted, text = False, 0, ""
    for kind, record in _records(stream):
        if kind == _START and record[2] == _WORKSHEET:
            sheet = next(sheets, sheet)
        elif kind in (_HEADER, _FOOTER) and len(record) > 2:
            book.add_margin(decoded(record[2:]), kind == _HEADER)
        elif kind == _OBJECT:
            comment = record[4] == _COMMENT
        elif kind == _TEXT and not comment:
            wanted, text = struct.unpack_from("<H", record, 10)[0], ""
        elif kind == _MORE and len(text) < wanted:
            text += decoded(record)
            sheet.floating += [notation.aside("Text box", text)] * (len(text) >= wanted)
