"""CSV and TSV, as spreadsheets save them. Values are never reinterpreted."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress, islice

from .. import markdown
from ..errors import OcrError

#: A comma inside a value is far more common than the others, so it loses a tie.
DELIMITERS = "\t;,|"
SAMPLE_ROWS = 200
MAX_TITLES = 20
csv.field_size_limit(2**30)


def delimited_to_markdown(text: str) -> str:
    stated = re.match(r'(?i)"?sep=(.)"?[^\w\r\n]*(?:\r\n?|\n)', text)
    text = text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(DELIMITERS, key=lambda d: _fit(text[:100_000], d))
    return "\n\n".join(titled_table(_rows(text, delimiter)))


def titled_table(rows: list[list[str]]) -> list[str]:
    """Return the titles above a table, and then the table without its empty columns."""
    first = min(_used_columns(rows), default=0)
    # A title fills only its first cell. A header that has just one leaves the corner empty.
    header = next((i for i, row in enumerate(rows[:MAX_TITLES]) if any(row[first + 1 :])), 0)
    titles = ["".join(row) for row in rows[:header] if any(row)]
    used = sorted(_used_columns(rows[header:]))
    cells = [[row[i] for i in used if i < len(row)] for row in rows[header:]]
    return [*titles, markdown.table(cells)]


def _used_columns(rows: list[list[str]]) -> set[int]:
    return set(chain.from_iterable(compress(range(len(row)), row) for row in rows))


def _reader(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    try:
        rows = list(_reader(text, delimiter, strict=True))
    except csv.Error as error:
        if delimiter == "\t":  # most programs write TSV with no quoting at all
            rows = [line.split("\t") for line in re.split(r"\r\n?|\n", text)]
        elif "end of data" in str(error):
            raise OcrError("a quotation mark is never closed. Close it, or double it.") from error
        else:
            rows = list(_reader(text, delimiter, strict=False))
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def _fit(sample: str, delimiter: str) -> float:
    """Return the share of rows that the delimiter cuts into the usual number of cells."""
    rows = [row for row in islice(_reader(sample, delimiter, False), SAMPLE_ROWS) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    # A quote at one end of a cell alone shows that the cut was made in the wrong place.
    torn = sum(any(cell.count('"') == 1 and cell[-1] == '"' for cell in row) for row in rows)
    return (max(widths.values(), default=0) - torn / 2) / max(len(rows), 1)
