"""Write numbers as Excel shows them.

anydoc knows Excel's language of formats, but offers it only for whole workbooks. So the numbers
that have a format are collected, and go through it as a small workbook of their own.
"""

from __future__ import annotations

import io
import re
import zipfile
from decimal import Decimal
from html import escape

from .book import signed

#: The number of a format that is built in, or its code.
Format = int | str
BATCH_CELLS = 5000  # anydoc takes some kilobytes for each
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FIRST_CUSTOM = 164


def general(value: str) -> str:
    """Write a number that has no format, to the 15 digits that Excel keeps."""
    if len(value) < 16 and "E" not in value and "e" not in value and not value.endswith(".0"):
        return value
    number = Decimal(f"{float(value):.15g}")
    return f"{number:f}" if abs(number.adjusted()) < 21 else f"{number:E}"


class Formatter:
    def __init__(self, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._waiting: dict[tuple[Format, str], list[tuple[list[str], int, str]]] = {}

    def append(self, texts: list[str], value: str, form: Format, frame: str = "{}") -> None:
        """Add a number to a row's texts, in a `frame`. It is in its place after `finish`."""
        if form in (0, "General", "GENERAL", "@", 49):
            texts.append(frame.format(general(value)))
            return
        self._waiting.setdefault((form, value), []).append((texts, len(texts), frame))
        texts.append("")
        if len(self._waiting) >= BATCH_CELLS:
            self.finish()

    def finish(self) -> None:
        if not self._waiting:
            return
        import anydoc

        markdown = anydoc.to_markdown_bytes(self._workbook(), "xlsx")
        shown = re.findall(r"(?m)^\| x \|(.*)\|$", markdown)
        for text, ((_, value), places) in zip(shown, self._waiting.items(), strict=True):
            text = re.sub(r"\\(\W|_)", r"\1", text).strip() if "\\" in text else text.strip()
            text = (signed(text, -1) if value[0] == "-" else text) or general(value)
            for texts, index, frame in places:
                texts[index] = frame.format(text)
        self._waiting = {}

    def _workbook(self) -> bytes:
        styles = {form: i for i, form in enumerate(dict.fromkeys(f for f, _ in self._waiting))}
        numbers = [f if isinstance(f, int) else _FIRST_CUSTOM + i for f, i in styles.items()]
        codes = "".join(
            f'<numFmt numFmtId="{number}" formatCode="{escape(form)}"/>'
            for form, number in zip(styles, numbers)
            if isinstance(form, str)
        )
        uses = "".join(f'<xf numFmtId="{number}"/>' for number in numbers)
        rows = "".join(
            f'<row><c t="str"><v>x</v></c><c s="{styles[form]}"><v>{escape(value)}</v></c></row>'
            for form, value in self._waiting
        )
        parts = {
            "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
            f'<workbookPr date1904="{self._from_1904:d}"/>'
            '<sheets><sheet name="a" sheetId="1" r:id="worksheet"/></sheets></workbook>',
            "xl/styles.xml": f"<styleSheet {_MAIN}><numFmts>{codes}</numFmts>"
            f"<cellXfs>{uses}</cellXfs></styleSheet>",
            "xl/sheet.xml": f'<worksheet {_MAIN}><sheetData><row><c t="str"><v>a</v></c>'
            f'<c t="str"><v>b</v></c></row>{rows}</sheetData></worksheet>',
        }
        result = io.BytesIO()
        with zipfile.ZipFile(result, "w") as package:
            for name, content in parts.items():
                package.writestr(name, content)
        return result.getvalue()


def _relations(**targets: str) -> str:
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{entries}</Relationships>'
