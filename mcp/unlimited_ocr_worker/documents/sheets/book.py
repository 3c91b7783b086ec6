"""What every reader of workbooks fills in. Rows and columns are counted from 0."""

from __future__ import annotations

import base64
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from ...errors import InputError
from .. import notation
from ..findings import Findings
from ..packages import MAX_PICTURE_BYTES, SURPLUS

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import Item, OfficeText

MAX_CELLS = 10_000_000
#: As JSON writes it. With their places, the cells must fit in one reply to the core.
MAX_TEXT_BYTES = 120 * 2**20
#: A code in a header or footer: a font, a size, a colour, or a letter such as L for left.
_MARGIN_CODE = re.compile(r'&"[^"]*"|&\d+|&K[\w+-]{6}|&(.)')


@dataclass
class Sheet:
    name: str
    hidden: bool = False
    #: The columns of each row that are filled, in order, and their texts.
    rows: dict[int, tuple[list[int], list[str]]] = field(default_factory=dict)
    formulas: list[tuple[int, int, str]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    #: The text boxes and the keys of the pictures that float over the cells.
    floating: list[Item] = field(default_factory=list)

    def get(self, row: int, column: int) -> str:
        columns, texts = self.rows.get(row, ([], []))
        at = bisect_left(columns, column)
        return texts[at] if columns[at : at + 1] == [column] else ""

    def set(self, row: int, column: int, text: str) -> None:
        columns, texts = self.rows.setdefault(row, ([], []))
        at = bisect_left(columns, column)
        place = slice(at, at + (columns[at : at + 1] == [column]))
        columns[place], texts[place] = [column], [text]

    def add(self, row: int, column: int, text: str) -> None:
        self.set(row, column, f"{self.get(row, column)} {text}".strip())

    def link(self, row: int, column: int, url: str) -> None:
        self.set(row, column, notation.link(self.get(row, column) or url, url))


@dataclass
class Book:
    sheets: list[Sheet] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    #: Whether some formula stands in for a value that was not stored.
    uncalculated: bool = False

    def add_picture(self, sheet: Sheet, picture: bytes) -> None:
        if sum(map(len, self.pictures)) + len(picture) > MAX_PICTURE_BYTES:
            self.findings.missing.append(SURPLUS)
            return
        if picture not in self.pictures:
            self.pictures.append(picture)
        sheet.floating.append(self.pictures.index(picture))

    def add_margin(self, coded: str, header: bool) -> None:
        """Take a header or a footer as Excel writes it."""
        text = _MARGIN_CODE.sub(lambda f: {"&": "&"}.get(f[1], " " * (f[1] in tuple("LCR"))), coded)
        (self.findings.headers if header else self.findings.footers).append(text)

    def report(self, formulas: bool) -> OfficeText:
        texts = (text for sheet in self.sheets for _, own in sheet.rows.values() for text in own)
        if sum(len(text) * (1 if text.isascii() else 6) for text in texts) > MAX_TEXT_BYTES:
            raise InputError(f"its cells hold over {MAX_TEXT_BYTES >> 20} MB of text. Split it.")
        sections: list[list[Item]] = [
            [
                {
                    "name": sheet.name,
                    "hidden": sheet.hidden,
                    "rows": [(row, *sheet.rows[row]) for row in sorted(sheet.rows)],
                    "formulas": sheet.formulas if formulas else [],
                    "hidden_rows": [row for row in sheet.hidden_rows if row in sheet.rows],
                    "hidden_columns": sheet.hidden_columns,
                },
                *sheet.floating,
            ]
            for sheet in self.sheets
        ] or [[]]
        sections[0] += (text for texts in self.findings.margins() for text in texts)
        unvalued = ["Formulas with no stored value are given as they are written."]
        return {
            "unit": "Sheet",
            "sections": sections,
            "pictures": {str(k): base64.b64encode(p).decode() for k, p in enumerate(self.pictures)},
            "notes": self.findings.notes() + unvalued * self.uncalculated,
            "missing": self.findings.missing,
        }


def refuse_past_limit(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"it has over {MAX_CELLS // 10**6} million filled cells. Split it.")


def font_frame(script: int, is_struck: bool) -> str:
    """Return a font's marks around `{}`. Binary workbooks have 1 for raised and 2 for lowered."""
    frame = notation.lifted("{}", {1: 1, 2: -1}.get(script, 0))
    return notation.struck(frame) if is_struck else frame


def rich_text(text: str, runs: list[tuple[int, str]]) -> str:
    """Each run is where it starts, and its font's marks around `{}`."""
    stretches = pairwise([*runs, (len(text), "")])
    return "".join(frame.format(text[a:b]) for (a, frame), (b, _) in stretches if a < b)


def signed(shown: str, value: float) -> str:
    """Put back the minus of a number whose format shows it only by a colour."""
    lost = value < 0 and not re.search(r"[-−–(▲△▼]|\b[CD][Rr]\b", shown)
    return f"-{shown}" if lost and re.search("[1-9]", shown) else shown
