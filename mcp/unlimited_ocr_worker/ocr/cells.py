"""Settle the text of a monospace grid cell by cell, which gives exact spaces and lone marks."""

from __future__ import annotations

import re
from concurrent.futures import Executor
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from .grid import Grid, has_ideographs
from .recogniser import ASCII, TEXT_PX, Glyph, Recogniser
from .spacing import space_words
from .strip import Strip, Word
from .twins import ASCENT_PX, BASELINE_PX, CELL_PX, Glyphs

OUT_OF_CONTEXT = 0.3  # the weight of a glyph that was read with no letters around it
UNREAD = Glyph("", 0, 0, 0, np.zeros(len(ASCII), np.float32))


@dataclass
class _Row:
    strip: Strip
    left: float
    #: The column of each glyph; the row's glyphs are `first` onwards in the grid's arrays.
    columns: Array
    first: int


def settle(grid: Grid, recogniser: Recogniser, pool: Executor) -> None:
    rows, pictures, odds, apart = [], [], [], []
    chars: list[str] = []
    confidences: list[float] = []
    for strip, baseline in grid.baselines.items():
        if has_ideographs(strip, grid.pitch, grid.ascent):
            space_words(strip, grid.pitch)
            _place(strip, grid, grid.cells(strip)[0], strip.box[2])
            continue
        left, cells = _cut(grid, strip, baseline)
        columns, source = _align(
            cells, (_centres(strip, grid) + strip.box[0] - left) / grid.pitch - 0.5
        )
        rows.append(_Row(strip, left, columns, len(chars)))
        pictures.append(cells[columns])
        steps = np.diff(columns, prepend=-2, append=len(cells) + 1) > 1
        gaps = np.pad(steps, 1, constant_values=True)
        apart.append(steps[:-1] & (steps[1:] | gaps[3:]) | steps[1:] & gaps[:-3])
        read = [strip.glyphs[i] if i >= 0 else UNREAD for i in source.tolist()]
        in_context = len(columns) > 3 and strip.height > 0.6 * grid.ascent
        weights = [
            1 if in_context or (len(read) > 1 and glyph.char in "234567890") else OUT_OF_CONTEXT
            for glyph in read
        ]
        odds.append(
            np.array([w * glyph.odds for w, glyph in zip(weights, read)]).reshape(-1, len(ASCII))
        )
        chars += [glyph.char for glyph in read]
        confidences += [glyph.confidence for glyph in read]
    glyphs = Glyphs(
        np.concatenate(pictures),
        chars,
        np.array(confidences),
        np.concatenate(odds),
        np.concatenate(apart),
    )
    if chars:
        glyphs.vote(recogniser, pool)
        glyphs.tell_zeros()
    for row in rows:
        _write(row, glyphs, grid)


def _centres(strip: Strip, grid: Grid) -> Array:
    """Return each character's x: that of its ink where it stands alone, which is more exact."""
    xs = [
        (x0 + x1) / 2 if len(label) == 1 and x1 - x0 < 1.3 * grid.pitch else glyph.x
        for label, (x0, x1) in zip(strip.labels, strip.pieces.tolist())
        for glyph in label
    ]
    return np.array(xs)


def _cut(grid: Grid, strip: Strip, baseline: float) -> tuple[float, Array]:
    """Return the first cell's left edge, and the cells as pictures of one size and baseline."""
    left, count = grid.cells(strip)
    ink = strip.ink
    x_step, y_step = grid.pitch / CELL_PX, grid.ascent / ASCENT_PX
    if x_step > 1.2:
        ink = cv2.GaussianBlur(ink, (0, 0), 0.4 * x_step)
    x, y = left - strip.box[0], baseline - BASELINE_PX * y_step - strip.box[1]
    matrix = np.array([[x_step, 0, x + x_step / 2 - 0.5], [0, y_step, y + y_step / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    line = cv2.warpAffine(ink, matrix, (count * CELL_PX, TEXT_PX + 1), flags=flags)
    line[-2] = np.maximum(line[-2], line[-1])  # some fonts set the underscore very low
    cells = line[:-1].reshape(TEXT_PX, count, CELL_PX).transpose(1, 0, 2).copy()
    _erase_underlines(cells)
    return left, cells


def _erase_underlines(cells: Array) -> None:
    """Remove the rule under a link, which would turn its spaces into underscores."""
    below = cells[:, BASELINE_PX:]
    ruled = below.max(axis=1).min(axis=1) > 70
    lettered = cells[:, : BASELINE_PX - 3].max(axis=(1, 2)) > 100
    for match in re.finditer(b"\x01{3,}", ruled.tobytes()):
        span = slice(*match.span())
        if lettered[span].mean() > 0.6:
            floor = np.median(below[span], axis=0).max(axis=1, keepdims=True)
            below[span] = np.where(below[span] > 1.3 * floor + 20, below[span], 0)


def _align(cells: Array, xs: Array) -> tuple[Array, Array]:
    """Return the columns that hold glyphs, and the character read for each (or -1)."""
    centre = cells[:, :, 3:-3].max(axis=(1, 2))
    sure = centre > 110
    columns = np.flatnonzero(sure)
    if len(columns) == len(xs) and (abs(columns - xs) < 0.9).all():
        return columns, np.arange(len(xs))
    # Italics lean into the next cell, so a faint cell holds a glyph only if one was read there.
    columns = np.flatnonzero(cells[:, :, 2:-2].max(axis=(1, 2)) > 35)
    skip_cell = np.where(sure[columns], 0.8, 0.0)
    pair = (columns[:, None] - xs) ** 2 + np.where(sure[columns], 0, 0.4)[:, None]
    skipped = np.arange(len(xs) + 1) * 0.8
    costs = [skipped]
    for i in range(len(columns)):
        cost = costs[-1] + skip_cell[i]
        cost[1:] = np.minimum(cost[1:], costs[-1][:-1] + pair[i])
        costs.append(np.minimum.accumulate(cost - skipped) + skipped)
    source = np.full(len(columns), -1)
    i, j = len(columns), len(xs)
    while i and j:
        if abs(costs[i][j] - costs[i - 1][j - 1] - pair[i - 1, j - 1]) < 1e-6:
            source[i - 1] = j - 1
            i, j = i - 1, j - 1
        elif abs(costs[i][j] - costs[i - 1][j] - skip_cell[i - 1]) < 1e-6:
            i -= 1
        else:
            j -= 1
    kept = sure[columns] | (source >= 0)
    return columns[kept], source[kept]


def _write(row: _Row, glyphs: Glyphs, grid: Grid) -> None:
    strip, span = row.strip, slice(row.first, row.first + len(row.columns))
    line = [" "] * (int(row.columns.max(initial=0)) + 1)
    confidence = np.ones(len(line))
    confidence[row.columns] = glyphs.confidence[span]
    for column, char in zip(row.columns.tolist(), glyphs.chars[span]):
        line[column] = char
    text = "".join(line)
    strip.words = [
        Word(
            m[0],
            row.left + m.start() * grid.pitch,
            row.left + m.end() * grid.pitch,
            float(confidence[m.start() : m.end()].min()),
        )
        for m in re.finditer(r"\S+", text)
    ]
    strip.text = text.strip()
    if strip.words:
        _place(strip, grid, strip.words[0].x0, strip.words[-1].x1)


def _place(strip: Strip, grid: Grid, left: float, right: float) -> None:
    """Report the strip's cells, not its ink, so that layout can count columns and rows."""
    baseline = grid.baselines[strip]
    strip.outline = left, baseline - grid.ascent, right, baseline + 0.25 * grid.ascent
    strip.pitch = grid.pitch
