"""Choose the reader of an Office file by what is in it."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING

from ..errors import InputError
from .packages import DAMAGE, ENCRYPTED, Package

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
    if package and re.fullmatch(r"(?i)(xl/.*|.*workbook)\.bin", package.main_part):
        from .sheets.xlsb import read_xlsb

        return read_xlsb(package, formulas).report(formulas)
    if data.startswith(_COMPOUND_FILE):
        import olefile

        with olefile.OleFileIO(io.BytesIO(data)) as container:
            if container.exists("EncryptedPackage"):  # a newer file with a password
                raise InputError(ENCRYPTED)
            name = next((name for name in ("Workbook", "Book") if container.exists(name)), None)
            stream = container.openstream(name).read() if name else None
        if stream is not None:
            from .sheets.xls import read_xls

            return read_xls(stream, formulas).report(formulas)
    return None
