"""Tie an editor's line numbers to their code, so that no later step can part them."""

import re
from bisect import bisect_left
from itertools import pairwise
from statistics import median

from ..page import Box
from .lines import Line

MIN_NUMBERS = 4


def attach_gutters(lines: list[Line]) -> list[Line]:
    lines = _with_numbers_apart(lines)
    code = sorted((line for line in lines if line.pitch), key=lambda line: line.box.y)
    if not code:
        return lines
    levels = [line.box.y for line in code]
    taken: set[Line] = set()
    added = []
    for numbers in _gutters(lines):
        beside = [_right_of(number, code, levels) for number in numbers]
        found = [line for line in beside if line]
        if len(found) < 0.4 * len(numbers):
            continue
        pitch = median(line.pitch or 0 for line in found)
        margin = min(line.box.x0 for line in found)
        if margin - numbers[0].box.x1 > 20 * pitch:
            continue
        for number, line in zip(numbers, beside):
            # Beside a blank line, the next text to the right belongs to another pane.
            if line is None or line in taken or line.box.x0 - margin > 48 * pitch:
                line = Line(
                    "", Box(margin, number.box.y0, margin + pitch, number.box.y1), pitch, ()
                )
            taken.update((number, line))
            box = line.box._replace(x0=number.box.x0)
            indent = " " * max(round((line.box.x0 - margin) / pitch), 0)
            text = f"{number.text:>{len(numbers[-1].text)}} {indent}{line.text}".rstrip()
            added.append(
                Line(
                    text,
                    box,
                    pitch,
                    number.parts + line.parts,
                    margin - (len(numbers[-1].text) + 1) * pitch,
                )
            )
    return [line for line in lines if line not in taken] + added


def _with_numbers_apart(lines: list[Line]) -> list[Line]:
    """Code with no indent may lie so near its number that the two were measured as one line."""
    apart = []
    for line in lines:
        if line.pitch and (found := re.match(r"(\d{1,7}) +(?=\S)", line.text)):
            x0, pitch = line.box.x0, line.pitch
            number = Line(found[1], line.box._replace(x1=x0 + len(found[1]) * pitch), pitch, ())
            rest = line.box._replace(x0=x0 + found.end() * pitch)
            apart.append((line, number, Line(line.text[found.end() :], rest, pitch, line.parts)))
    if not apart:
        return lines
    alone = set(lines)
    columns = _gutters([*lines, *(number for _, number, _ in apart)])
    counted = {n for column in columns if len(alone.intersection(column)) > 1 for n in column}
    pieces = {line: (number, rest) for line, number, rest in apart if number in counted}
    return [piece for line in lines for piece in pieces.get(line, (line,))]


def _gutters(lines: list[Line]) -> list[list[Line]]:
    """Return the columns of numbers that mostly count up by one."""
    columns: list[list[Line]] = []
    numbers = (line for line in lines if line.text.isdecimal() and len(line.text) < 8)
    for line in sorted(numbers, key=lambda line: line.box.y):
        box = line.box
        for column in reversed(columns):
            last = column[-1].box
            aligned = min(abs(last.x1 - box.x1), abs(last.x0 - box.x0)) < 0.5 * box.height
            if aligned and box.y0 - last.y1 < 6 * box.height:
                column.append(line)
                break
        else:
            columns.append([line])
    return [
        column
        for column in columns
        if len(column) >= MIN_NUMBERS
        and sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(column))
        >= 0.6 * (len(column) - 1)
    ]


def _right_of(number: Line, code: list[Line], levels: list[float]) -> Line | None:
    box = number.box
    row = code[bisect_left(levels, box.y0) : bisect_left(levels, box.y1)]
    return min(
        (line for line in row if line.box.x0 >= box.x1), key=lambda line: line.box.x0, default=None
    )
