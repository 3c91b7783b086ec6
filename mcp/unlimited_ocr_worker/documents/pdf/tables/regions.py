"""Propose the boxes in which there may be a table."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..art import Art, Paints
from ..geometry import Box, Rule, around, chains, mended
from ..runs import Run, paragraphs
from ..words import Word, rows_of
from .model import CAPTION, Line, Rules, lines_of

#: Rules that come this near each other meet.
TOUCH_PT = 3.0
#: The rules of one table begin and end within this of each other.
SAME_LENGTH_PT = 7.0
PROSE_WORDS = 4  # on each full line of a narrow column


def with_fill_edges(across: list[Rule], art: Art) -> Rules:
    """Add to the drawn rules the edges at which the colour of the paper changes."""
    fills = [paint for paint in art.paints if paint.solid][:5000]
    colour = Paints(fills).colour_at
    across, down = list(across), list(art.down)
    for box in {fill.box for fill in fills}:
        x0, y0, x1, y1 = box
        if box.height > 5 and box.width > 3:
            across += [
                Rule(y, x0, x1)
                for y in (y0, y1)
                if colour(box.x, y - 0.8) != colour(box.x, y + 0.8)
            ]
            down += [
                Rule(x, y0, y1)
                for x in (x0, x1)
                if colour(x - 0.8, box.y) != colour(x + 0.8, box.y)
            ]
    return Rules(
        [rule for rule in mended(across) if rule.length > 5],
        [rule for rule in mended(down) if rule.length > 5],
    )


def grids(rules: Rules) -> list[tuple[Box, Rules]]:
    """Return each network of rules that meet, the smallest first."""
    across, down = rules.across, rules.down
    owners = list(range(len(across) + len(down)))

    def root(index: int) -> int:
        while owners[index] != index:
            owners[index] = index = owners[owners[index]]
        return index

    for number, wall in enumerate(down, len(across)):
        start = bisect_left(across, (wall.start - TOUCH_PT,))
        for index in range(start, bisect_right(across, (wall.end + TOUCH_PT,))):
            if across[index].start - TOUCH_PT <= wall.at <= across[index].end + TOUCH_PT:
                owners[root(index)] = root(number)
    networks: dict[int, Rules] = defaultdict(lambda: Rules([], []))
    for index, rule in enumerate([*across, *down]):
        own = networks[root(index)]
        (own.across if index < len(across) else own.down).append(rule)
    found = []
    for own in networks.values():
        if own.across and own.down:
            boxes = [Box(r.start, r.at, r.end, r.at) for r in own.across]
            found.append((around(boxes + [Box(r.at, r.start, r.at, r.end) for r in own.down]), own))
    return sorted(found, key=lambda pair: pair[0].width * pair[0].height)


def stacks(rules: Rules) -> list[list[Rule]]:
    """Return the sets of rules that have one length, as a table without sides has."""
    found: list[list[Rule]] = []
    for rule in rules.across:
        for stack in found if rule.length > 60 else ():
            if max(abs(rule.start - stack[0].start), abs(rule.end - stack[0].end)) < SAME_LENGTH_PT:
                stack.append(rule)
                break
        else:
            found += [[rule]] * (rule.length > 60)
    return sorted((stack for stack in found if len(stack) > 1), key=lambda s: -s[0].length)


def between_rules(
    stack: list[Rule], words: list[Word], rules: Rules, prose: set[Word]
) -> Iterator[Box]:
    """Yield the stretches of a stack in which the text between the rules stands in columns."""
    left, right = min(rule.start for rule in stack), max(rule.end for rule in stack)
    words = [word for word in words if word.x1 > left + 2 and word.x0 < right - 2]
    bands = []
    for top, bottom in pairwise(stack):
        own = [word for word in words if top.at < word.y < bottom.at]
        spills = sum(word.x0 < left - 10 or word.x1 > right + 10 for word in own)
        lines = lines_of(own, rules)
        empty = not lines and bottom.at - top.at > 26
        verdict = False if spills > 1 or empty else _is_tabular(lines, right - left, prose)
        bands.append(_Band(top.at, bottom.at, lines, verdict))
    for group in chains(bands, lambda a, b: a.tabular is not False and b.tabular is not False):
        for table in _cut_at_titles(group, left + 0.15 * (right - left)):
            yield Box(left - 10, table[0].top, right + 10, table[-1].bottom)


class _Band(NamedTuple):
    top: float
    bottom: float
    lines: list[Line]
    #: None for a band that may be part of a table, but does not show that there is one.
    tabular: bool | None


def _cut_at_titles(bands: list[_Band], margin: float) -> Iterator[list[_Band]]:
    """Part tables that follow one another. A title, unlike a subheading, has headings under it."""
    table: list[_Band] = []
    waiting: list[_Band] = []
    for band in bands:
        if not band.tabular:
            waiting.append(band)
            continue
        numbers = any(p.numeric for b in table[1:] for line in b.lines for p in line.phrases[1:])
        headings = not any(phrase.numeric for line in band.lines[:3] for phrase in line.phrases)
        if numbers and headings and any(other.lines for other in waiting):
            yield table
            table = []
        if not table:  # only a heading that spans columns belongs above the first row
            spans = waiting and all(n.phrases[0].x0 > margin for n in waiting[-1].lines)
            waiting = waiting[-1:] if spans and len(waiting[-1].lines) == 1 else []
        table += [*waiting, band]
        waiting = []
    if table:
        yield table


def _is_tabular(lines: list[Line], width: float, prose: set[Word]) -> bool | None:
    if any(CAPTION.match(line.text) for line in lines):
        return False
    divided = [line for line in lines if _is_divided(line, prose)]
    running = [
        line
        for line in lines
        if line not in divided and line.phrases[-1].x1 - line.phrases[0].x0 > 0.7 * width
    ]
    if len(running) > max(1, 0.3 * len(divided)) or len(lines) > 6 * len(divided) + 3:
        return False
    return True if divided else None


def _is_divided(line: Line, prose: set[Word]) -> bool:
    phrases = line.phrases
    if sum(phrase.words[0] in prose for phrase in phrases) > max(len(phrases) - 1, 1):
        return False
    return any(
        b.x0 - a.x1 > 0.9 * line.size or (a.numeric and b.numeric) for a, b in pairwise(phrases)
    )


def find_prose(runs: list[Run]) -> set[Run]:
    """Return the runs of the paragraphs whose lines are full and run on."""
    prose: set[Run] = set()
    for group in paragraphs(runs):
        width = max(run.box.width for run in group)

        def runs_on(above: Run, run: Run, width: float = width) -> bool:
            return above.box.width > 0.7 * width and len(above.words) >= PROSE_WORDS - 1

        for lines in chains(group, runs_on):
            lower = sum(run.words[0].text[0].islower() for run in lines[1:])
            wordy = sum(len(run.words) for run in lines[:-1]) >= PROSE_WORDS * (len(lines) - 1)
            if len(lines) >= 3 and wordy and 3 * lower >= len(lines) - 1:
                prose.update(lines)
    return prose


def aligned_text(runs: list[Run], prose: set[Run]) -> Iterator[Box]:
    """Yield the boxes in which short runs stand side by side, row after row."""
    by_word = {run.main: run for run in runs if not run.main.style.angle}
    blocks: list[list[list[Run]]] = []
    for row in rows_of(by_word):
        for cells in chains(map(by_word.__getitem__, row), lambda a, b: not {a, b} & prose):
            if len(cells) > 1 or (cells[0] not in prose and _is_tight_row(cells[0])):
                cells += _centred_beside(cells[-1], runs, prose)
                block = next((b for b in reversed(blocks) if _lines_up(b[-1], cells)), None)
                if block:
                    block.append(cells)
                else:
                    blocks.append([cells])
    for block in blocks:
        if len(block) >= 2:
            # A line of the next column that happens to be level with a row is no part of it.
            lefts = sorted(cells[0].box.x0 for cells in block)
            rights = sorted((cells[-1].box.x1 for cells in block), reverse=True)
            left, right = lefts[len(block) // 3], rights[len(block) // 3]
            boxes = (run.box for cells in block for run in cells)
            yield around(box for box in boxes if box.x1 > left and box.x0 < right)


def _centred_beside(last: Run, runs: list[Run], prose: set[Run]) -> list[Run]:
    """Return the two lines of a wrapped cell that have the row's other cells between them."""
    base, size = last.main.base, last.main.style.size
    near = [
        r for r in runs if r.box.x0 > last.box.x1 and 0.4 < abs(r.main.base - base) / size < 0.8
    ]
    for upper, lower in pairwise(near):
        centred = abs(upper.main.base + lower.main.base - 2 * base) < 2
        if centred and abs(upper.box.x0 - lower.box.x0) < 1 and upper not in prose:
            return [upper, lower]
    return []


def _is_tight_row(run: Run) -> bool:
    values = [word.text.replace(".", "").replace(",", "").isdecimal() for word in run.words]
    return len(values) >= 3 and all(values[-2:]) and 2 * sum(values) >= len(values)


def _lines_up(above: list[Run], cells: list[Run]) -> bool:
    size = cells[0].main.style.size
    if not 0 < cells[0].main.base - above[0].main.base < 5.2 * size:
        return False
    shared = sum(any(a.box.x0 < b.box.x1 and b.box.x0 < a.box.x1 for a in above) for b in cells)
    return shared >= min(len(cells), len(above), 2)
