"""Try each region as a table, and keep those that look like one."""

from __future__ import annotations

from itertools import pairwise

from ..figures import LABEL_REACH_PT
from ..geometry import Box, around, chains
from ..lines import with_markers
from ..runs import Run
from ..words import Word
from . import regions
from .columns import assign, find_columns, ruled_edges
from .headings import count_heading_lines, heading_rows
from .model import CAPTION, Column, Line, Rules, Table, lines_of
from .rows import body_rows

#: A grid that is as full as this is a table even if something is plotted in it.
FULL_SHARE = 0.7
PLOTTED_SHARE = 0.2  # a region with this much of a chart in it is that chart
MAX_TITLE_CHARS = 60  # a longer text across a whole grid is its title or its note


def find_tables(runs: list[Run], prose: set[Run], rules: Rules, plots: list[Box]) -> list[Table]:
    finder = _Finder(runs, prose, rules, plots)
    for box, own in regions.grids(rules):
        finder.try_grid(box, own)
    for stack in regions.stacks(rules):
        for box in list(regions.between_rules(stack, finder.free, rules, finder.prose)):
            finder.try_open(box, ruled=True)
    free = set(finder.free)
    charts = [plot.grown(LABEL_REACH_PT) for plot in plots]
    rest = with_markers(
        [run for run in runs if run.main in free and not any(c.meets(run.box) for c in charts)]
    )
    for box in regions.aligned_text(rest, prose):
        finder.try_open(box, ruled=False)
    return finder.tables


class _Finder:
    def __init__(self, runs: list[Run], prose: set[Run], rules: Rules, plots: list[Box]) -> None:
        self.free = [word for run in runs for word in run.words]
        self.prose = {word for run in prose for word in run.words}
        self.tables: list[Table] = []
        self._runs, self._rules, self._plots = runs, rules, plots

    def _words(self, box: Box) -> list[Word]:
        x0, y0, x1, y1 = box
        return [w for w in self.free if w.x1 > x0 and w.x0 < x1 and y0 < w.y < y1 and x0 < w.x < x1]

    def _keep(self, table: Table) -> None:
        self.tables.append(table)
        taken = set(table.words)
        self.free = [word for word in self.free if word not in taken]

    def _overlaps(self, box: Box) -> bool:
        return any(box.grown(-3).meets(table.box) for table in self.tables)

    def _is_plotted(self, box: Box) -> bool:
        common = (box.within(plot.grown(LABEL_REACH_PT)) for plot in self._plots)
        area = sum(c.width * c.height for c in common if c.width > 0 and c.height > 0)
        return area > PLOTTED_SHARE * box.width * box.height

    def try_grid(self, box: Box, rules: Rules) -> None:
        lines = lines_of(self._words(box), rules)
        if not lines or not (walls := ruled_edges(lines, rules)) or self._overlaps(box):
            return
        box = self._with_stubs(box, lines)
        for part in _parts(lines_of(self._words(box), rules), walls, rules):
            top = max((r.at for r in rules.across if r.at < part[0].y), default=box.y0)
            bottom = min((r.at for r in rules.across if r.at > part[-1].y), default=box.y1)
            own = Box(box.x0, top, box.x1, bottom)
            if len(rules.inside(own).across) <= 3:  # the rules may be only those of its headings
                own = self._grown(own, rules)
            table = _build(self._words(own), self._rules.inside(own), own)
            if not table:
                continue
            full = _fullness(table)
            panels = len(table.rows) < 3 and self._prose_share(table) > 0.6
            dense = full >= FULL_SHARE and sum(line.size for line in part) > 0.3 * own.height
            blank = full <= 0.3 and len(table.rows[0]) < len(table.columns)
            if not (panels or blank) and ((dense and len(part) > 2) or not self._is_plotted(own)):
                self._keep(table)

    def _with_stubs(self, box: Box, lines: list[Line]) -> Box:
        """Take in the labels to the left of a grid that has none of its own."""
        if sum(line.phrases[0].numeric for line in lines) <= 0.6 * len(lines):
            return box
        beside = self._words(Box(0, box.y0, min(line.phrases[0].x0 for line in lines), box.y1))
        labels = [line.phrases[-1] for line in lines_of(beside, self._rules)]
        level = [p for p in labels if any(abs(p.y - line.y) < 1.5 for line in lines)]
        free = not any(p.words[0] in self.prose or p.numeric for p in level)
        if free and len(level) >= 0.8 * max(len(labels), 0.8 * len(lines)):
            return box._replace(x0=min(phrase.x0 for phrase in level) - 1)
        return box

    def try_open(self, box: Box, ruled: bool) -> None:
        if self._overlaps(box) or self._is_plotted(box):
            return
        box = self._grown(box, self._rules)
        if ruled:
            box = self._with_stubs(box, lines_of(self._words(box), self._rules))
        cut = (r.box for r in self._runs if box.y0 < r.main.y < box.y1 and box.meets(r.box))
        x0, _, x1, _ = around([box, *(own for own in cut if box.x0 < own.x0 + 20 < box.x1 + 15)])
        box = box._replace(x0=x0, x1=x1)
        table = _build(self._words(box), self._rules.inside(box), box)
        if not table or self._overlaps(table.box):
            return
        width, body = len(table.columns), table.rows[max(table.headings, 1) :]
        cells = [[row[i] for row in body if i in row] for i in range(width)]
        values = any(
            len(own) >= 2 - ruled and sum(cell[0].numeric for cell in own) > 0.6 * len(own)
            for own in cells[1:]
        )
        whole = sum(len(row) > max(1, width / 2) for row in table.rows)
        fixed = sum(word.style.fixed for word in table.words) > 0.8 * len(table.words)
        headed = len(table.rows[0]) >= width - 1 > 0 and all(
            cell[0].bold for cell in table.rows[0].values()
        )
        if self._prose_share(table) > (0.75 if ruled else 0.4) or _has_running_column(
            table, self.prose
        ):
            return
        if ruled:
            good = whole >= 2 and (values or (whole >= 0.5 * len(table.rows) and whole >= 3))
        else:
            good = whole >= max(3 - (headed and width >= 3), 0.45 * len(table.rows))
            good &= values or (not fixed and (headed or (width >= 3)))
        if good and not _is_contents(table):
            self._keep(table)

    def _prose_share(self, table: Table) -> float:
        return sum(word in self.prose for word in table.words) / len(table.words)

    def _grown(self, box: Box, rules: Rules) -> Box:
        """Take in the lines above and below that keep to the region's columns."""
        lines = lines_of(self._words(box), rules)
        if not lines or len(columns := find_columns(lines, rules.inside(box), box)) < 2:
            return box
        steps = sorted(b.y - a.y for a, b in pairwise(lines))
        reach = max(1.7 * steps[len(steps) // 2] if steps else 0, 2.7 * lines[0].size)
        wide = Box(box.x0 - 6, 0, box.x1 + 6, 1e6)
        above = lines_of(self._words(wide._replace(y0=box.y0 - 90, y1=box.y0)), rules)[::-1]
        below = lines_of(self._words(wide._replace(y0=box.y1)), rules)
        closed = rules.parts(box.y0 - 1, box.y0 + 1, box.x) and len(lines) > 2
        headed = closed and not any(p.numeric for p in lines[0].phrases[1:])
        top = lines[0] if headed else self._last_fitting(lines[0], above, columns, reach)
        bottom = self._last_fitting(lines[-1], below, columns, reach)
        grown = around([box, *top.words, *bottom.words])
        return grown._replace(
            y0=min(box.y0, top.y - 0.3 * top.size), y1=max(box.y1, bottom.y + 0.3 * bottom.size)
        )

    def _last_fitting(
        self, edge: Line, lines: list[Line], columns: list[Column], reach: float
    ) -> Line:
        """Follow the lines away from the table's `edge`, and return the last that is part of it."""
        gutters = [(a.x1, b.x0) for a, b in pairwise(columns)]
        last, waiting = edge, 0
        for line in lines:
            upwards, step = line.y < edge.y, abs(line.y - last.y)
            across = [p for p in line.phrases if any(p.x0 < a and b < p.x1 for a, b in gutters)]
            if across and not (upwards and across[0].x0 > columns[0].x1):  # a heading may span
                break
            resized = abs(line.size - edge.size) > 0.2 * edge.size
            if step > reach or resized or waiting > 2 or CAPTION.match(line.text):
                break
            filled = {sum(p.x > (a + b) / 2 for a, b in gutters) for p in line.phrases}
            ruled = self._rules.parts(min(line.y, last.y), max(line.y, last.y), line.phrases[0].x)
            runs_on = 0 not in filled or (line.text[:1].islower() and not upwards)
            wraps = runs_on and step < 1.4 * line.size and not (waiting or ruled)
            last, waiting = line, waiting + 1
            if wraps or (len(filled) > 1 and (upwards or 2 * len(filled) >= len(columns))):
                edge, waiting = line, 0
        return edge


def _parts(lines: list[Line], walls: list[float], rules: Rules) -> list[list[Line]]:
    """Return a grid's lines without the titles and notes that its frame holds, cut at those."""

    def is_walled(line: Line) -> bool:
        return any(abs(x - wall) < 5 for x in rules.walls(line.y) for wall in walls)

    def same_band(a: Line, b: Line) -> bool:
        return is_walled(a) == is_walled(b) and not rules.between(a.y, b.y)

    def is_text(band: list[Line], at_edge: bool) -> bool:
        if is_walled(band[0]):
            return False
        divided = sum(any(b.x0 - a.x1 > 1.5 * n.size for a, b in pairwise(n.phrases)) for n in band)
        long = sum(len(line.text) for line in band) > MAX_TITLE_CHARS * (1 if at_edge else 4)
        captioned = bool(CAPTION.match(band[0].text))
        return captioned or (2 * divided < len(band) and (long or (at_edge and band is bands[-1])))

    bands = chains(lines, same_band)
    walled = [index for index, band in enumerate(bands) if is_walled(band[0])]
    parts: list[list[Line]] = [[]]
    for index, band in enumerate(bands):
        if is_text(band, not walled[0] < index < walled[-1]):
            parts.append([])
        else:
            parts[-1] += band
    return [part for part in parts if any(map(is_walled, part))]


def _build(words: list[Word], rules: Rules, box: Box) -> Table | None:
    lines = lines_of(words, rules)
    if len(lines) < 2 or len(columns := find_columns(lines, rules, box)) < 2:
        return None
    for line in lines:
        assign(line, columns)
    count = count_heading_lines(lines, columns, rules)
    headings = heading_rows(lines[:count], columns, rules, lines[count].y)
    rows = headings + body_rows(lines[count:], columns, rules)
    return Table(rows, columns, len(headings), words) if len(rows) > 1 else None


def _fullness(table: Table) -> float:
    return sum(map(len, table.rows)) / (len(table.rows) * len(table.columns))


def _is_contents(table: Table) -> bool:
    """Say whether dots lead to page numbers, which never fall."""
    last = len(table.columns) - 1
    pages = [row[last][0].text for row in table.rows if last in row]
    numbers = [int(page) for page in pages if page.isdecimal() and len(page) < 5]
    dots = sum(word.text.count(".") for word in table.words)
    rising = len(numbers) > 0.7 * len(pages) and numbers == sorted(numbers)
    return last <= 2 and rising and dots > 5 * len(table.rows)


def _has_running_column(table: Table, prose: set[Word]) -> bool:
    """Say whether a paragraph runs on through several rows, as the next column of a page does."""
    for index in range(len(table.columns)):
        cells = [row[index] for row in table.rows if index in row]
        running = [
            cell for cell in cells if cell[0].words[0] in prose and cell[0].text[:1].islower()
        ]
        if len(running) >= max(2, 0.25 * len(cells)):
            return True
    return False
