"""Write a sheet as a table without its empty stretches, or as its cells one by one."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ..page import Block, Page
from ..ranges import write_ranges
from ..worker.messages.documents import WireSheet
from .delimited import titled_table
from .notation import resolve

#: A sheet with more empty cells than this for each filled one is a list of cells, not a table.
MAX_EMPTY_CELLS = 50
HIDDEN_ROW = " <!-- hidden -->"


def with_sheet(page: Page, sheet: WireSheet, by_cell: bool, titled: bool) -> Page:
    columns = sorted({column for _, own, _ in sheet["rows"] for column in own})
    filled = sum(len(texts) for _, _, texts in sheet["rows"])
    blocks = [Block(f"## {sheet['name']}", kind="title")] * titled
    if by_cell:
        blocks += _cells(sheet)
    elif len(columns) * len(sheet["rows"]) > MAX_EMPTY_CELLS * max(filled, 100):
        lines = (f"{(cell.fields or {})['cell']}: {cell.text}" for cell in _cells(sheet))
        blocks.append(Block("\n".join(lines), kind="text"))
    elif filled:
        *titles, table = _table(sheet, columns)
        blocks += [*(Block(title, kind="text") for title in titles), Block(table, kind="table")]
    return replace(page, blocks=(*page.blocks, *blocks)).noting(*_hidden(sheet, columns))


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _table(sheet: WireSheet, columns: list[int]) -> list[str]:
    places = {column: place for place, column in enumerate(columns)}
    rows: list[list[str]] = []
    numbers: list[int] = []
    for number, own, texts in sheet["rows"]:
        if numbers and number > numbers[-1] + 1:  # any number of empty rows is one
            rows.append([])
            numbers.append(-1)
        row = [""] * len(columns)
        for column, text in zip(own, texts):
            row[places[column]] = resolve(text)
        rows.append(row)
        numbers.append(number)
    *titles, table = titled_table(rows)
    if hidden := set(sheet["hidden_rows"]):
        lines = table.split("\n")
        numbers = numbers[len(numbers) - len(lines) + 1 :]
        numbers.insert(1, -1)
        table = "\n".join(line + HIDDEN_ROW * (n in hidden) for line, n in zip(lines, numbers))
    return [*titles, table]


def _cells(sheet: WireSheet) -> Iterator[Block]:
    formulas = {(row, column): formula for row, column, formula in sheet["formulas"]}
    texts = {(row, c): text for row, own, texts in sheet["rows"] for c, text in zip(own, texts)}
    rows, columns = set(sheet["hidden_rows"]), set(sheet["hidden_columns"])
    for row, column in sorted({*texts, *formulas}):
        fields: dict[str, object] = {"cell": f"{_letters(column)}{row + 1}"}
        if (row, column) in formulas:
            fields["formula"] = formulas[row, column]
        if sheet["hidden"] or row in rows or column in columns:
            fields["hidden"] = True
        yield Block(resolve(texts.get((row, column), "")), kind="cell", fields=fields)


def _hidden(sheet: WireSheet, columns: list[int]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return json.dumps(resolve(text)[:40], ensure_ascii=False)

    if sheet["hidden"]:
        yield f"The hidden sheet {quoted(sheet['name'])} is included."
    if rows := sheet["hidden_rows"]:
        listed = write_ranges([row + 1 for row in rows])
        which = listed if len(listed) < 100 else f"{len(rows)} of them"
        yield f"Hidden or filtered rows are included, and marked: {which}."
    if hidden := sorted(set(sheet["hidden_columns"]).intersection(columns)):
        tops = {c: text for _, own, texts in sheet["rows"][::-1] for c, text in zip(own, texts)}
        names = ", ".join(f"{_letters(column)} {quoted(tops[column])}" for column in hidden[:12])
        yield f"Hidden columns are included: {names}{' and more' * (len(hidden) > 12)}."
