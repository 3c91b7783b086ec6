"""Choose the reader of an Office file by what is in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..errors import InputError
from .packages import DAMAGE, Package

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import OfficeText

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_office(data: bytes, formulas: bool) -> OfficeText:
    try:
        package = Package(data) if data.startswith(b"PK") else None
        if book := _workbook(data, package, formulas):
            return book
        from .office.converting import convert

        return convert(data, package)
    except DAMAGE as error:
        raise InputError(
            f"it is damaged, or is no document of a known kind ({error}). Save it again, or as PDF."
        ) from error


def _workbook(data: bytes, package: Package | None, formulas: bool) -> OfficeText | None:
    if package and b"opendocument.spreadsheet" in package.read("mimetype"):
        from .sheets.ods import read_ods

        return read_ods(package).report(formulas)
    if package and re.fullmatch(r"(?i)(xl/.*|.*workbook)\.xml", package.main_part):
        from .sheets.xlsx import read_xlsx

        return read_xlsx(package, formulas).report(formulas)
    if data.startswith(_COMPOUND_FILE):
        from .sheets.xls import read_xls

        return book.report(formulas) if (book := read_xls(data, formulas)) else None
    return None
