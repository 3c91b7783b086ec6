"""Write the rows of one column: monospace rows in a fence, the others as paragraphs."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from .. import markdown
from ..page import Block
from .lines import Row, Rules, extent, finished, usual_height

MAX_HEADING_ROWS = 3
TELLING_CHARS = 7
MAX_BLANK_LINES = 6  # a longer gap in a fence is empty screen, not blank lines


def write_flow(rows: list[Row], rules: Rules) -> Iterator[Block]:
    for pitch, group in groupby(zip(_pitches(rows), rows), key=lambda pair: pair[0]):
        run = [row for _, row in group]
        yield from [_code(run, pitch, rules)] if pitch else _paragraphs(run, rules)


def join_wrapped(first: str, second: str) -> str:
    """Join two parts of a text, with no space between ideographs."""
    if not first or all(unicodedata.east_asian_width(c) in "WF" for c in (first[-1], second[0])):
        return first + second
    return f"{first} {second}"


def _pitches(rows: list[Row]) -> list[float | None]:
    """Return each row's pitch. A row between two of one grid, or partly on it, belongs to it."""
    pitches: list[float | None] = []
    last = None
    for row in rows:
        mono = [line for line in row if line.pitch]
        share = sum(len(line.text) for line in mono) / max(sum(len(line.text) for line in row), 1)
        pitch = mono[0].pitch if mono and share >= 0.3 else None
        if pitch and last and abs(pitch / last - 1) < 0.02:
            pitch = last
        last = pitch or last
        pitches.append(pitch)
    _adopt_short(rows, pitches)
    known = [i for i, pitch in enumerate(pitches) if pitch]
    for a, b in pairwise(known):
        boxes = [extent(row) for row in rows[a : b + 1]]
        tight = all(y.y - x.y < 3.6 * boxes[0].height for x, y in pairwise(boxes))
        if pitches[a] == pitches[b] and b - a <= 4 and tight:
            pitches[a:b] = [pitches[a]] * (b - a)
    return pitches


def _adopt_short(rows: list[Row], pitches: list[float | None]) -> None:
    """A few glyphs, such as `],`, do not show their font. They go with the code next to them."""
    texts = ["".join(line.text for line in row) for row in rows]
    short = {i for i, text in enumerate(texts) if len(text) < TELLING_CHARS}
    steps = [*pairwise(range(len(rows)))]
    for known, i in [*steps, *((b, a) for a, b in reversed(steps))]:
        if i in short and known not in short and (pitch := pitches[known]):
            box, own = extent(rows[known]), pitches[i]
            fits = abs(own / pitch - 1) < 0.25 if own else not texts[i].strip("{}[](),;\"'")
            if fits and abs(extent(rows[i]).y - box.y) < 2 * box.height:
                pitches[i] = pitch
                short.remove(i)


def _code(rows: list[Row], pitch: float, rules: Rules) -> Block:
    starts = {
        line: line.box.x0 if line.numbered_from is None else line.numbered_from
        for row in rows
        for line in row
    }
    margin = min(x for line, x in starts.items() if line.pitch)
    margin -= pitch * round((margin - min(starts.values())) / pitch)
    levels = [median(line.box.y for line in row) for row in rows]
    steps = sorted(b - a for a, b in pairwise(levels))
    height = usual_height(starts)
    leading = steps[len(steps) // 5] if steps else height
    if leading > 2.3 * height:  # every row is followed by a blank one
        leading /= round(leading / (1.4 * height))
    texts: list[str] = []
    for index, row in enumerate(rows):
        if index:
            blanks = round((levels[index] - levels[index - 1]) / max(leading, 1)) - 1
            texts += [""] * min(blanks, MAX_BLANK_LINES)
        text, edge = "", None
        for line in row:
            column = round((starts[line] - margin) / pitch)
            if edge is not None and (bar := rules.divider(edge, line.box.x0, line.box.y)):
                place = (bar.x - margin) / pitch
                if 0.25 < place % 1 < 0.75 and _width(text) <= int(place) < column:
                    text += " " * (int(place) - _width(text)) + "|"
            touching = edge is None or line.box.x0 - edge < 0.5 * pitch or text.endswith("|")
            text += " " * max(column - _width(text), 0 if touching else 1) + line.text
            edge = line.box.x1
        texts.append(text)
    return finished("code", markdown.fence("\n".join(texts)), list(starts))


def _width(text: str) -> int:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide


def _paragraphs(rows: list[Row], rules: Rules) -> Iterator[Block]:
    boxes = [extent(row) for row in rows]
    steps = [b.y - a.y for a, b in pairwise(boxes)]
    height = usual_height(line for row in rows for line in row)
    leading = min(sorted(steps)[len(steps) // 4], 1.9 * height) if steps else height
    ranks = [min(part.heading for line in row for part in line.parts) for row in rows]
    starts = [0] + [
        i + 1
        for i, step in enumerate(steps)
        if step > 1.3 * leading or rules.parts(rows[i], rows[i + 1]) or ranks[i] != ranks[i + 1]
    ]
    for start, end in zip(starts, [*starts[1:], len(rows)]):
        kind, text = "text", "\n".join(map(_row_text, rows[start:end]))
        if any(line.lstrip().startswith(("```", "~~~")) for line in text.splitlines()):
            kind, text = "code", markdown.fence(text)
        elif ranks[start] and end - start <= MAX_HEADING_ROWS:
            kind, text = "title", f"{'#' * ranks[start]} {' '.join(text.split())}"
        yield finished(kind, text, [line for row in rows[start:end] for line in row])


def _row_text(row: Row) -> str:
    text = row[0].text
    for before, line in pairwise(row):
        apart = line.box.x0 - before.box.x1 > 1.2 * max(line.box.height, before.box.height)
        text += ("  " if apart else " ") + line.text
    return text
