"""Addresses such as B7, and formulas that are shared among cells."""

from __future__ import annotations

import re
from functools import cache

MAX_COLUMNS = 16_384
#: Text in quotes and the names of sheets are matched too, so that they are passed over.
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|\[[^\]]*\]"""
    r"|(?<![\w.])(\$?)([A-Z]{1,3})(?:(\$?)(\d{1,7})(?![\w(!])|(?=:\$?[A-Z]{1,3}\b(?![$\d]))|(?<=:[A-Z])\b)"
)


@cache
def column_of(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def place_of(address: str) -> tuple[int, int]:
    """Return the row and the column of a cell, or of the first cell of a range."""
    first = address.partition(":")[0].replace("$", "")
    letters = first.rstrip("0123456789")
    return int(first[len(letters) :]) - 1, column_of(letters)


def moved(formula: str, rows: int, columns: int) -> str:
    """Return a formula as it reads when it is copied so many rows down and columns across."""

    def move(found: re.Match[str]) -> str:
        fixed_column, letters, fixed_row, row = found.groups()
        if not letters:
            return found[0]
        number, letters = column_of(letters) + 1 + columns * (not fixed_column), ""
        while number > 0:
            number, last = divmod(number - 1, 26)
            letters = chr(ord("A") + last) + letters
        own_row = f"{fixed_row}{int(row) + rows * (not fixed_row)}" if row else ""
        return fixed_column + letters + own_row

    return _REFERENCE.sub(move, formula)
