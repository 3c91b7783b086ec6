"""Find the charts and diagrams of a page, so that their labels are kept apart from its text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import isclose
from typing import TYPE_CHECKING

from .art import WHITE, Art, Paint
from .geometry import Box, Rule, around, chains, clusters
from .runs import Run
from .words import Word, rows_of

if TYPE_CHECKING:
    from .tables.model import Rules

MIN_PLOT_PT = 40  # smaller drawings are icons
MAX_LABEL_WORDS = 7
#: How far from its drawing a label may be.
LABEL_REACH_PT = 14
_TICK = re.compile(r"[$€£]?([-−]?[0-9]+(?:\.[0-9]+)?)[%kM]?")


def find_plots(art: Art, rules: Rules, runs: list[Run], page: Box) -> list[Box]:
    """Return the boxes of bars, slices and plotted lines, each with the axes that it touches."""
    drawn = [
        shape.box
        for shape in art.shapes[:3000]
        if not shape.boxy and 3 < shape.box.height < 0.7 * page.height
    ]
    found = [
        box
        for box in clusters([*drawn, *_bars(art.paints)], 6)
        if box.width > MIN_PLOT_PT and box.height > MIN_PLOT_PT / 2
    ]
    found += _scales(runs, rules)
    return clusters([_with_axes(box, rules.across, rules.down) for box in found], 0)


def _scales(runs: list[Run], rules: Rules) -> Iterator[Box]:
    """Yield the box of each axis: numbers that fall in equal steps, one level with a rule."""
    ticks = [(run, value) for run in runs if (value := _value(run)) is not None]
    ticks.sort(key=lambda tick: tick[0].box.x1)
    for column in chains(ticks, lambda a, b: b[0].box.x1 - a[0].box.x1 < 2.5):
        column.sort(key=lambda tick: tick[0].box.y)
        steps = [(a, b, a[1] - b[1], b[0].box.y - a[0].box.y) for a, b in pairwise(column)]
        for even in chains(steps, lambda s, t: isclose(s[2], t[2]) and abs(s[3] - t[3]) < 1.5):
            if len(even) < 2 or even[0][2] <= 0:
                continue
            labels = [even[0][0][0], *(step[1][0] for step in even)]
            box = around(run.box for run in labels)
            level = [
                Box(rule.start, rule.at, rule.end, rule.at)
                for run in labels
                for rule in rules.between(run.main.y - 2.5, run.main.y + 2.5)
                if -2 < rule.start - box.x1 < 16 and rule.length > MIN_PLOT_PT
            ]
            if level:
                yield around([box, *level])


def _value(run: Run) -> float | None:
    number = len(run.words) == 1 and _TICK.fullmatch(run.words[0].text.replace(",", ""))
    return float(number[1].replace("−", "-")) if number else None


def _bars(paints: list[Paint]) -> Iterator[Box]:
    """Yield the box around fills of one colour and thickness that rise unevenly from one line."""
    groups: dict[tuple[bool, object, int, int], list[Box]] = defaultdict(list)
    for box, _, colour, _ in paints:
        if colour != WHITE:
            groups[True, colour, round(box.y1), round(box.width / 2)].append(box)
            groups[False, colour, round(box.x0), round(box.height / 2)].append(box)
    for (up, *_), boxes in groups.items():
        if len(boxes) >= 3:
            lengths = {round(box.height if up else box.width) for box in boxes}
            places = sorted({(box.x0, box.x1) if up else (box.y0, box.y1) for box in boxes})
            apart = sum(b[0] - a[1] > 1.5 for a, b in pairwise(places))
            if len(lengths) >= max(3, 0.5 * len(places)) and apart >= 0.7 * (len(places) - 1) > 1:
                yield around(boxes)


def _with_axes(plot: Box, across: list[Rule], down: list[Rule]) -> Box:
    rules = [Box(r.start, r.at, r.end, r.at) for r in across if r.length < 2 * plot.width]
    rules += [Box(r.at, r.start, r.at, r.end) for r in down if r.length < 6 * plot.height]
    for _ in range(2):
        near = plot.grown(3)
        plot = around([plot, *(rule for rule in rules if near.meets(rule))])
    return plot


def labels_of(plot: Box, runs: list[Run], prose: set[Run]) -> list[Run]:
    """Return the short runs that lie in a plot or along its sides."""
    inside = [run for run in runs if plot.holds(run.box.x, run.box.y)]
    if sum(run.length for run in inside if run in prose) > 200:  # a decorated panel
        return []
    near = plot.grown(LABEL_REACH_PT)
    short = [
        run
        for run in runs
        if (run not in prose and len(run.words) <= MAX_LABEL_WORDS) or _are_ticks(run.words)
    ]
    labels = {*inside, *(run for run in short if near.meets(run.box))}
    wider = around([plot, *(run.box for run in labels)]).grown(LABEL_REACH_PT)
    labels |= {
        run
        for run in short
        if (run.main.style.angle or _value(run) is not None) and wider.meets(run.box)
    }
    return [run for run in runs if run in labels]


def _are_ticks(words: list[Word]) -> bool:
    return all(any(map(str.isdecimal, word.text)) for word in words)


def in_rows(labels: list[Run]) -> list[list[Run]]:
    by_word = {run.main: run for run in labels if not run.main.style.angle}
    turned = [[run] for run in labels if run.main.style.angle]
    return [[by_word[word] for word in row] for row in rows_of(by_word)] + turned
