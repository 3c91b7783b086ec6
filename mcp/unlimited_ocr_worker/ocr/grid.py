"""Find the monospace grids of a page, and which strips lie on each.

Long lines reveal a grid. Short ones, down to a lone brace, join it if they fit its cells and rows.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array, runs
from .strip import INKED, MONO_FIT, Strip, is_ideograph, is_wide

NARROW = frozenset("iljtfrI.,:;'\"()[]{}/-!|")
MAX_SKIPPED_ROWS = 6  # blank rows that may lie between a short line and the rest of its grid


@dataclass
class Grid:
    pitch: float
    #: The x of some cell's left edge.
    origin: float
    #: How far tall letters rise above the baseline.
    ascent: float = 0.0
    baselines: dict[Strip, float] = field(default_factory=dict)

    def cells(self, strip: Strip) -> tuple[float, int]:
        """Return the left edge of the strip's first cell, and how many cells it covers."""
        slack = min(0.3 * self.pitch, strip.width / 2 - 0.01)
        first = np.floor((strip.box[0] + slack - self.origin) / self.pitch)
        last = np.floor((strip.box[2] - slack - self.origin) / self.pitch)
        return float(self.origin + first * self.pitch), int(last - first) + 1


def find_grids(strips: list[Strip]) -> list[Grid]:
    seeds = sorted(filter(_is_seed, strips), key=lambda s: -s.rhythm[1] * s.width**0.5)
    free, grids = set(strips), []
    for seed in seeds:
        if seed not in free:
            continue
        grid, members = _fit([s for s in seeds if s in free], seed)
        if not _is_convincing(grid, members):
            continue
        grid.baselines = {s: s.baseline for s in members}
        grid.ascent = float(np.percentile([s.baseline - s.box[1] for s in members], 40))
        _adopt(grid, [s for s in strips if s in free and s not in grid.baselines])
        free -= grid.baselines.keys()
        grids.append(grid)
    return grids


def _is_seed(strip: Strip) -> bool:
    """Say whether the glyphs keep a rhythm, with one character to each beat."""
    period, fit = strip.rhythm
    chars = strip.chars
    if (
        fit < MONO_FIT
        or strip.height < 1.05 * period
        or has_ideographs(strip, period, strip.ascent)
        or sum(c.isalnum() and not is_wide(c) for c in chars) < max(4, 0.3 * len(chars))
    ):
        return False
    if _is_crowded(strip, period):
        return False
    beats = np.diff(strip.xs) / period
    return bool(0.85 < beats[beats < 1.6].mean() < 1.15) if (beats < 1.6).any() else False


def _is_crowded(strip: Strip, pitch: float) -> bool:
    """Proportional text may keep the beat by chance, but sets its narrow letters too close."""
    pieces = strip.pieces
    close = (np.diff(pieces.sum(axis=1)) < 1.4 * pitch) & (
        pieces[1:, 1] - pieces[:-1, 0] > 1.05 * pitch
    )
    pairs = (strip.labels[i] + strip.labels[i + 1] for i in np.flatnonzero(close).tolist())
    texts = ("".join(glyph.char for glyph in pair) for pair in pairs)
    crowded = sum(len(text) == 2 and text.replace(".", "", 1).isalpha() for text in texts)
    return crowded > 0.05 * len(pieces)


def _is_convincing(grid: Grid, members: list[Strip]) -> bool:
    """Digits and capitals are evenly spaced in most fonts; narrow letters only in monospace."""
    words = [word for strip in members[:30] for word in _words(grid, strip)]
    exact = {text for text, cells in words if len(text) == cells}
    text = "".join(exact)
    agreement = len(text) / max(sum(map(len, {text for text, _ in words})), 1)
    fit = np.average([s.rhythm[1] for s in members], weights=[s.width for s in members])
    narrow, letters = sum(c in NARROW for c in text), sum(c.isalpha() for c in text)
    strong = (fit - 0.47) * len(text) ** 0.5 > 1.1
    return bool(strong and agreement > 0.5 and narrow >= 3 and letters >= 0.2 * len(text))


def _words(grid: Grid, strip: Strip) -> list[tuple[str, int]]:
    """Return the text that was read over each run of inked cells, and the run's length."""
    left, count = grid.cells(strip)
    inside = np.arange(count)[:, None] + [0.3, 0.4, 0.5, 0.6, 0.7]
    xs = (left - strip.box[0] + inside * grid.pitch).astype(int).clip(0, strip.width - 1)
    spans = runs(strip.columns[xs].max(axis=1) > INKED)
    places = (strip.xs + strip.box[0] - left) / grid.pitch
    ends = np.searchsorted(places, spans + np.array([-0.5, 0.5])).tolist()
    text = strip.chars
    return [(text[a:b], end - start) for (a, b), (start, end) in zip(ends, spans.tolist())]


def _wave(strip: Strip, pitches: Array) -> Array:
    """Return the strip's Fourier term at each pitch, with phases in page coordinates."""
    xs = np.arange(strip.box[0], strip.box[2]) + 0.5
    angles = ((xs / pitches[:, None]) % 1).astype(np.float32) * np.float32(2 * np.pi)
    return np.asarray(np.cos(angles) @ strip.ripple + 1j * (np.sin(angles) @ strip.ripple))


def _fit(seeds: list[Strip], leader: Strip) -> tuple[Grid, list[Strip]]:
    """Return the leader's grid, refined on the seeds that are in step with it."""
    pitch = leader.rhythm[0]
    alike = [s for s in seeds if abs(s.rhythm[0] / pitch - 1) < 0.01 + 0.25 * pitch / s.width]
    pitches = pitch * (1 + np.linspace(-0.12, 0.12, 25) * pitch / leader.width)
    waves = np.array([_wave(s, pitches) for s in alike])
    own = waves[alike.index(leader)]
    best = int((abs(waves) ** 2).sum(axis=0).argmax())
    for _ in range(2):
        in_step = abs(np.angle(waves[:, best] / own[best])) < 0.9
        own = waves[in_step].sum(axis=0)
        best = int(abs(own).argmax())
    pitch = float(pitches[best])
    grid = Grid(pitch, float(np.angle(own[best]) / (2 * np.pi) - 0.5) * pitch)
    return grid, [s for s, kept in zip(alike, in_step) if kept]


def _adopt(grid: Grid, others: list[Strip]) -> None:
    waiting = [s for s in others if s.height < 2.1 * grid.ascent and _fits_cells(grid, s)]
    # Words first: they tell their own baselines, which then place the marks between them.
    waiting.sort(key=lambda strip: -strip.height)
    members = np.zeros((len(grid.baselines) + len(waiting), 4))
    count = len(grid.baselines)
    members[:count, :3] = [(s.box[0], s.box[2], baseline) for s, baseline in grid.baselines.items()]
    members[:count, 3] = _leadings(grid, waiting)
    while waiting:
        before = count
        for strip in waiting:
            if row := _row_of(strip, members[:count], grid):
                grid.baselines[strip] = row[0]
                members[count] = strip.box[0], strip.box[2], *row
                count += 1
        waiting = [s for s in waiting if s not in grid.baselines] if count > before else []


def _row_of(strip: Strip, members: Array, grid: Grid) -> tuple[float, float] | None:
    """Return the baseline and leading of the row that the strip lies on, if it lies on one.

    Each of `members` is a left edge, a right edge, a baseline and a leading.
    """
    x0, y0, x1, y1 = strip.box
    guess = (y0 + y1) / 2 + 0.4 * grid.ascent
    rise = abs(members[:, 2] - guess) / members[:, 3]
    aside = np.maximum(np.maximum(members[:, 0] - x1, x0 - members[:, 1]), 0) / grid.pitch
    index = int((rise + aside / 12).argmin())
    nearest, leading = members[index, 2:].tolist()
    rows = round((guess - nearest) / leading)
    baseline = nearest + rows * leading
    slack = 0.12 * grid.ascent + 1
    if abs(rows) > MAX_SKIPPED_ROWS or aside[index] > (25 if rows else 120):
        return None
    if y0 < baseline - 1.3 * grid.ascent - slack or y1 > baseline + 0.45 * grid.ascent + slack:
        return None
    floats = y1 < baseline - 0.15 * grid.ascent and strip.height < 0.85 * grid.ascent
    letters = [glyph.confidence for glyph in strip.glyphs if glyph.char.isalnum()]
    sure = len(letters) >= 2 and min(letters) > 0.97 and strip.height > 0.55 * grid.ascent
    if not sure and (len(letters) < 2 or strip.height < 0.65 * grid.ascent or floats):
        return baseline, leading
    return (strip.baseline, leading) if abs(strip.baseline - baseline) <= slack else None


def _fits_cells(grid: Grid, strip: Strip) -> bool:
    left, count = grid.cells(strip)
    low = strip.height < 0.7 * grid.ascent
    if count < 1:
        return False
    if has_ideographs(strip, grid.pitch, grid.ascent):
        return strip.box[0] - left < 0.45 * grid.pitch
    spill = max(left - strip.box[0], strip.box[2] - left - count * grid.pitch)
    if count <= 2:
        off_centre = (strip.box[0] + strip.box[2]) / 2 - left - count * grid.pitch / 2
        return spill <= 0.15 * grid.pitch + 1 and abs(off_centre) < 0.25 * grid.pitch
    xs = np.arange(strip.box[0], strip.box[2]) + 0.5
    wave = -np.cos(2 * np.pi * (xs - grid.origin) / grid.pitch)
    fit = (strip.ripple @ wave) / (np.sqrt((strip.ripple**2).sum() * strip.width / 2) + 1e-6)
    if low or fit <= 0.2:
        return bool(low)
    if _is_crowded(strip, grid.pitch):
        return False
    words = _words(grid, strip)
    # Rows of one mark are the lines that the recogniser miscounts.
    wrong = sum(abs(len(text) - cells) for text, cells in words if re.search("[A-Za-z0-9]", text))
    among = any(s.box[0] < strip.box[2] and s.box[2] > strip.box[0] for s in grid.baselines)
    return wrong <= (count // 6 if fit > MONO_FIT - 0.1 and among else 0)


def has_ideographs(strip: Strip, pitch: float, ascent: float) -> bool:
    """Say whether the strip has text in full-width characters, which need not fill whole cells."""
    if strip.chars.isascii():
        return False
    # `#`, `=` and ligatures such as `<=` are read as ideographs too, but are narrower or lower.
    for glyph in strip.glyphs:
        if is_ideograph(glyph.char) and glyph.confidence > 0.9:
            inked = (
                strip.ink[:, max(round(glyph.x - pitch), 0) : round(glyph.x + pitch) + 1] > INKED
            )
            rows, columns = (np.flatnonzero(inked.any(axis=axis)) for axis in (1, 0))
            if len(rows) > 0.85 * ascent and np.ptp(columns) > 1.2 * pitch:
                return True
    return False


def _leadings(grid: Grid, waiting: list[Strip]) -> Array:
    """Return the distance between rows at each seed. Panes may share cells and not rows."""
    tall = [s for s in waiting if s.height > 0.6 * grid.ascent]  # quotes get read as letters
    lettered = [s for s in tall if sum(map(str.isalnum, s.chars)) >= 2]
    rows = np.array([(s.box[0], s.box[2], s.baseline) for s in (*grid.baselines, *lettered)])
    seeds = rows[: len(grid.baselines)]
    covered = np.zeros(seeds[:, 1].max() + 1, bool)
    for x0, x1, _ in seeds.tolist():
        covered[x0:x1] = True
    leadings = np.full(len(seeds), 1.7 * grid.ascent)
    for x0, x1 in runs(covered).tolist():
        steps = np.diff(np.unique(rows[(rows[:, 0] < x1) & (rows[:, 1] > x0), 2]))
        steps = steps[(steps > 1.15 * grid.ascent) & (steps < 2.9 * grid.ascent)]
        if len(steps):
            usual = np.sort(steps)[len(steps) // 4]
            leadings[(seeds[:, 0] >= x0) & (seeds[:, 0] < x1)] = steps[
                abs(steps - usual) <= 1
            ].mean()
    return leadings
