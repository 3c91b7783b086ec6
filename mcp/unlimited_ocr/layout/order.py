"""Find the reading order: cut a region at its longest vertical channel, and repeat on the parts.

A channel is a strip of white space with text on both sides. It either separates panes or
columns, which are read one after the other, or the cells of a table, or nothing.
"""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ..page import Block, Box
from .flow import write_flow
from .lines import Line, Row, Rules, aligned, extent, level, rows_of, usual_height
from .pairing import VALUE_CHARS, heads, is_form
from .tables import write_table

CHANNEL_HEIGHTS = 0.85  # the narrowest undrawn channel, in line heights
TERMINAL_HEIGHTS = 1.4  # rows that are set tighter than this have no cells around them
GUTTER_HEIGHTS = 8  # line numbers this near a channel begin another editor
OFF_GRID_CELLS = 0.25  # how far from its cell a monospace line is measured at most


@dataclass
class _Channel:
    x0: float
    x1: float
    #: The bands that it runs through, the last excluded.
    start: int
    end: int
    rule: Box | None = None


def arrange(lines: list[Line], rules: Rules) -> list[Block]:
    blocks: list[Block] = []
    pending: list[list[Line] | Block] = [lines]
    while pending:
        item = pending.pop()
        if isinstance(item, Block):
            blocks.append(item)
        elif item:
            pending += reversed(_cut(item, rules))
    return blocks


def _cut(lines: list[Line], rules: Rules) -> list[list[Line] | Block]:
    """Return the region's parts in order: finished blocks, and lines still to arrange."""
    bands = _bands(lines)
    height = usual_height(lines)
    channels = _drawn_channels(bands, rules, height) + _open_channels(bands, rules, height)
    found: dict[int, tuple[int, list[list[Line] | Block]]] = {}
    used: set[int] = set()
    for channel in sorted(channels, key=lambda c: -_weight(c, bands)):
        span = range(channel.start, channel.end)
        if used.isdisjoint(span) and (
            parts := _divide(bands[span.start : span.stop], channel, rules)
        ):
            above = span.start - 1
            if len(parts) == 1 and above >= 0 and above not in used:
                rows = rows_of(_flat(bands[above : span.stop]))
                if heads(rows[0], rows[1:]) and (table := write_table(rows, rules)):
                    span, parts = range(above, span.stop), [table]
            found[span.start] = span.stop, parts
            used.update(span)
    if not found:
        return [*write_flow(rows_of(lines), rules)]
    result: list[list[Line] | Block] = []
    position = 0
    for start, (end, parts) in sorted(found.items()):
        result += [_flat(bands[position:start]), *parts]
        position = end
    return [*result, _flat(bands[position:])]


def _flat(bands: list[Row]) -> list[Line]:
    return [line for band in bands for line in band]


def _weight(channel: _Channel, bands: list[Row]) -> float:
    length = extent(bands[channel.end - 1]).y1 - extent(bands[channel.start]).y0
    return length * (1.5 if channel.rule else 1) + 0.001 * (channel.x1 - channel.x0)


def _bands(lines: list[Line]) -> list[Row]:
    """Group lines into the horizontal bands that no line reaches out of."""
    bands: list[Row] = []
    bottom = float("-inf")
    for line in sorted(lines, key=lambda line: line.box.y0 + 0.15 * line.box.height):
        inset = 0.15 * line.box.height
        if line.box.y0 + inset >= bottom:
            bands.append([])
        bands[-1].append(line)
        bottom = max(bottom, line.box.y1 - inset)
    return [sorted(band, key=lambda line: line.box.x0) for band in bands]


def _drawn_channels(bands: list[Row], rules: Rules, height: float) -> list[_Channel]:
    boxes = [extent(band) for band in bands]
    left, right = min(box.x0 for box in boxes), max(box.x1 for box in boxes)
    channels = []
    for rule in rules.down:
        if not left < rule.x < right or rule.height < 3 * height:
            continue
        beside = [i for i, box in enumerate(boxes) if box.y1 > rule.y0 and box.y0 < rule.y1]
        lines = _flat([bands[i] for i in beside])
        if lines and not any(
            line.box.x0 < rule.x0 - 2 and line.box.x1 > rule.x1 + 2 for line in lines
        ):
            channels.append(_Channel(rule.x, rule.x, beside[0], beside[-1] + 1, rule))
    return channels


def _open_channels(bands: list[Row], rules: Rules, height: float) -> list[_Channel]:
    """Follow each gap in a band up and down, for as long as it stays open."""
    least = CHANNEL_HEIGHTS * height
    channels = []
    through: list[list[_Channel]] = [[] for _ in bands]
    for index, band in enumerate(bands):
        for x0, x1 in _gaps(band):
            if x1 - x0 < least or any(c.x0 < x1 and c.x1 > x0 for c in through[index]):
                continue
            channel = _Channel(x0, x1, index, index + 1)
            while channel.end < len(bands) and _extend(channel, bands[channel.end], least):
                channel.end += 1
            while channel.start and _extend(channel, bands[channel.start - 1], least):
                channel.start -= 1
            for passed in range(channel.start, channel.end):
                through[passed].append(channel)
            channels += _trimmed(channel, bands, rules, height)
    return channels


def _gaps(band: Row) -> list[tuple[float, float]]:
    gaps, edge = [], band[0].box.x1
    for line in band[1:]:
        if line.box.x0 > edge:
            gaps.append((edge, line.box.x0))
        edge = max(edge, line.box.x1)
    return gaps


def _extend(channel: _Channel, band: Row, least: float) -> bool:
    box = extent(band)
    openings = [(float("-inf"), box.x0), *_gaps(band), (box.x1, float("inf"))]
    x0, x1 = max(
        ((max(a, channel.x0), min(b, channel.x1)) for a, b in openings), key=lambda g: g[1] - g[0]
    )
    if x1 - x0 < least:
        return False
    channel.x0, channel.x1 = x0, x1
    return True


def _trimmed(channel: _Channel, bands: list[Row], rules: Rules, height: float) -> list[_Channel]:
    """Break a channel at wide gaps, and shed the headings and captions at its ends."""
    boxes = {i: extent(bands[i]) for i in range(channel.start, channel.end)}
    steps = {i: boxes[i].y0 - boxes[i - 1].y1 for i in boxes if i - 1 in boxes}
    usual = median(steps.values()) if steps else 0
    ruled = {i for i in steps if rules.parts(bands[i - 1], bands[i])}
    breaks = {i for i, step in steps.items() if step > max(2 * usual + height, 3.5 * height)}
    if len(ruled) < 0.4 * len(steps):  # a table rules most of its rows, a window only its bars
        breaks |= {i for i in ruled if _is_bar(bands, i, channel)}
    edges = [channel.start, *sorted(breaks), channel.end]
    pieces = []
    for start, end in pairwise(edges):
        paired = [
            i for i in range(start, end) if boxes[i].x0 < channel.x0 and boxes[i].x1 > channel.x1
        ]
        if paired:
            first, last = paired[0], paired[-1]
            if not _is_tabular(_flat(bands[first : last + 1]), channel.x0, rules):
                while first > start and steps[first] < usual + 0.5 * height:
                    first -= 1
                while last + 1 < end and steps[last + 1] < usual + 1.5 * height:
                    last += 1
            pieces.append(_Channel(channel.x0, channel.x1, first, last + 1))
    return pieces


def _is_bar(bands: list[Row], index: int, channel: _Channel) -> bool:
    """Say whether the rule above band `index` borders a tool bar, not a table's header or total."""
    right = [
        [line.box for line in bands[i] if line.box.x0 >= channel.x1][:1] for i in (index - 1, index)
    ]
    if not all(right):
        return True
    return not aligned(right[0][0], right[1][0])


def _sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    return [line for line in lines if line.box.x < x], [line for line in lines if line.box.x >= x]


def _divide(bands: list[Row], channel: _Channel, rules: Rules) -> list[list[Line] | Block] | None:
    lines = _flat(bands)
    left, right = _sides(lines, channel.x0)
    if not left or not right:
        return None
    counts = sorted((len(rows_of(left)), len(rows_of(right))))
    if counts[1] < 2:
        return None
    if (not channel.rule or _are_values(left, right)) and _share_a_grid(left, right):
        return None
    if _is_tabular(lines, channel.x0, rules) and not _are_text_windows(left, right, channel, rules):
        if table := write_table(rows_of(lines), rules):
            return [table]
        if not _are_panes(left, right, channel, rules):
            return None
    is_wall = channel.rule and channel.rule.height > 2 * extent(lines).height
    if (not channel.rule and _are_labels(left, right)) or (not is_wall and is_form(left, right)):
        return None
    a, b = extent(left), extent(right)
    abreast = min(a.y1, b.y1) - max(a.y0, b.y0) > 0
    height = usual_height(lines)
    if (
        channel.rule
        and channel.rule.height > 6 * height
        and not _is_indent_guide(channel.rule, left, right)
    ):
        return [left, right]
    # A row's value may be centred on its title and subtitle, and must not come between them.
    paired = [a for a in left if any(abs(a.box.y - b.box.y) < 0.25 * height for b in right)]
    between = not paired or (len(paired) == 1 and _wraps(paired[0], left))
    return (
        [left, right]
        if abreast
        and (counts[0] >= 2 or (between and counts[1] <= 4))
        and not _take_turns(bands, channel.x0)
        else None
    )


def _are_labels(left: list[Line], right: list[Line]) -> bool:
    """A form's labels stay with their fields, however much help lies under each."""
    return all(a.text.endswith(":") and any(level(a.box, b.box) for b in right) for a in left)


def _are_values(left: list[Line], right: list[Line]) -> bool:
    """A terminal's coloured column has an edge, but its short entries make no pane."""
    is_short = all(len(line.text) < VALUE_CHARS for line in right)
    return is_short and len(rows_of(right)) == len(right) >= 0.85 * len(rows_of([*left, *right]))


def _wraps(line: Line, column: list[Line]) -> bool:
    """Say whether a long line's sentence runs on just below it."""
    box = line.box
    below = (one for one in column if 0 < one.box.y - box.y < 1.7 * box.height)
    return line.text.count(" ") >= 4 and any(
        abs(one.box.x0 - box.x0) < box.height / 2 and one.text[0].islower() for one in below
    )


def _are_panes(left: list[Line], right: list[Line], channel: _Channel, rules: Rules) -> bool:
    """Level rows that make no table are a list of labels and values, unless one side runs on."""
    if channel.rule:
        return max(len(line.text) for line in left) >= VALUE_CHARS
    box = extent(left)
    runs_on = min(len(line.text) for line in left[:2]) >= 26 or _is_running_text(left)
    return not rules.between(box.y0, box.y1) and (runs_on or _is_prose(right))


def _are_text_windows(left: list[Line], right: list[Line], channel: _Channel, rules: Rules) -> bool:
    """The panes of a terminal have level rows too, but no rule crosses their border."""
    box = extent([*left, *right])
    crossed = any(
        r.x0 < channel.x0 - 20 < channel.x0 + 20 < r.x1 for r in rules.between(box.y0, box.y1)
    )
    return (
        bool(channel.rule)
        and not crossed
        and all(2 * sum(bool(line.pitch) for line in side) > len(side) for side in (left, right))
    )


def _is_indent_guide(rule: Box, left: list[Line], right: list[Line]) -> bool:
    return _share_a_grid(left, right) and not any(level(a.box, b.box) for a in left for b in right)


def _take_turns(bands: list[Row], x: float) -> bool:
    """Say whether the two sides are hardly ever level, like the bubbles of a chat."""
    sides = [{line.box.x < x for line in band} for band in bands]
    fewer = min(sum(side in found for found in sides) for side in (True, False))
    return sum(len(found) == 2 for found in sides) < 0.3 * fewer


def _share_a_grid(left: list[Line], right: list[Line]) -> bool:
    """Say whether both sides are one terminal or editor, whose spaces keep the alignment."""
    sides = [[line for line in side if line.pitch] for side in (left, right)]
    if any(len(mono) < 0.6 * len(side) for mono, side in zip(sides, (left, right))):
        return False
    start = min(line.box.x0 for line in right) + GUTTER_HEIGHTS * usual_height(right)
    if any(line.numbered_from is not None and line.box.x0 < start for line in right):
        return False
    pitch = median(line.pitch or 0 for line in sides[1])
    if abs(median(line.pitch or 0 for line in sides[0]) / pitch - 1) >= 0.02:
        return False
    levels = [row[0].box.y for row in rows_of(sides[0])]
    steps = [b - a for a, b in pairwise(levels)]
    if len(steps) >= 3 and median(steps) < TERMINAL_HEIGHTS * usual_height(sides[0]):
        return True
    edge = max(line.box.x1 for line in sides[0])
    gaps = [(line.box.x0 - edge) / pitch for line in sides[1]]
    if median(abs(cells - round(cells)) for cells in sorted(gaps)[:9]) <= OFF_GRID_CELLS:
        return True
    # A browser rounds the place of each coloured span, so its cells drift along a line.
    return min(gaps) < 4 and all(any(level(x.box, y.box) for x in left) for y in right)


def _is_tabular(lines: list[Line], x: float, rules: Rules) -> bool:
    """Say whether the two sides are cells of the same rows, and not texts that stand abreast."""
    if any(line.numbered_from is not None for line in lines):
        return False
    left, right = _sides(lines, x)
    if _are_centred(lines, x):
        return True
    rows = rows_of(lines)
    paired = [row for row in rows if row[0].box.x < x <= row[-1].box.x]
    if len(paired) < 2:
        return False
    ruled = sum(rules.parts(a, b) for a, b in pairwise(rows))
    if ruled >= max(2, 0.4 * (len(rows) - 1)):
        return True
    fewer, more = sorted((len(rows_of(left)), len(rows_of(right))))
    height = usual_height(lines)
    # Boxes hug the ink, so a word's middle moves with its tall letters and its tails.
    exact = sum(abs(row[0].box.y - row[-1].box.y) < 0.36 * height for row in paired)
    if exact < 0.85 * fewer or (len(paired) < 0.5 * more and max(map(len, rows)) < 3):
        return False
    if _is_running_text(left) and _is_running_text(right):
        return False
    return not any(_is_prose(side) for side in (left, right))


def _are_centred(lines: list[Line], x: float) -> bool:
    """Say whether each row has a title with a subtitle, and single values at their middle."""
    bands, centred = _bands(lines), 0
    for band in bands:
        left, right = _sides(band, x)
        if left and right and len(band) > 2 and len(rows_of(band)) == 3:
            centred += abs(extent(left).y - extent(right).y) < 0.25 * band[0].box.height
    return centred >= max(2, 0.6 * len(bands))


def _is_running_text(lines: list[Line]) -> bool:
    """Say whether the lines are long enough, and alone enough on their rows, to be a pane."""
    lengths = sorted(len(line.text) for line in lines)
    return len(lines) >= 3 and lengths[len(lines) * 3 // 4] >= (18 if lines[0].pitch else 26)


def _is_prose(lines: list[Line]) -> bool:
    """Say whether the lines wrap: they fill their column, and sentences run on from one another."""
    if len(lines) < 4 or len(rows_of(lines)) < 0.8 * len(lines):
        return False
    width = extent(lines).width
    full = [line for line in lines if line.box.width > 0.75 * width and line.text.count(" ") >= 3]
    return len(full) >= 0.6 * len(lines) and sum(
        line.text[0].islower() for line in lines
    ) >= 0.4 * len(lines)
