"""Put monospace lines on their grid, which gives exact indentation and runs of spaces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from .lines import Line

#: A line needs this many characters in its words to show its own pitch.
TELLING = 6
#: How far from its cell's middle a monospace character is read at most on average, in cells.
SCATTER = 0.16
#: Characters nearer than this many cells have no room for a space between them.
TOUCHING = 1.35


@dataclass
class _Grid:
    pitch: float
    size: float
    weight: float


def on_grids(lines: Sequence[Line]) -> list[Line]:
    """Lines of one font get the very same pitch, by which layout knows them for one listing."""
    own = [_own_pitch(line) for line in lines]
    grids: list[_Grid] = []
    for index in sorted(range(len(lines)), key=lambda i: lines[i].place.x0 - lines[i].place.x1):
        line, pitch = lines[index], own[index]
        if pitch:
            cells = (line.place.x1 - line.place.x0) / pitch
            grid = next((g for g in grids if abs(pitch / g.pitch - 1) < 0.008 + 0.4 / cells), None)
            if grid is None:
                grids.append(grid := _Grid(pitch, line.place.size, 0))
            grid.weight += cells**3
            grid.pitch += (pitch - grid.pitch) * cells**3 / grid.weight
    lengths = [len(line.text) for line in lines]
    share = sum(length for length, pitch in zip(lengths, own) if pitch) / max(sum(lengths), 1)
    return [_placed(line, pitch, grids, share) for line, pitch in zip(lines, own)]


def _steps(line: Line) -> list[float]:
    return [
        b - a
        for word in line.words
        if max(word.text) < "\u1100" or word.text[1:].isascii()
        for a, b in pairwise(word.xs)
    ]


def _own_pitch(line: Line) -> float | None:
    if line.mono < 0.5 or len(steps := _steps(line)) < TELLING:
        return None
    usual = median(steps)
    if not (near := [step for step in steps if 0.5 * usual < step < 1.5 * usual]):
        return None
    xs = np.array([x for word in line.words for x in word.xs])
    cells = np.cumsum(np.rint(np.diff(xs, prepend=xs[0]) * len(near) / sum(near)))
    cells -= cells.mean()
    pitch = float(cells @ xs / (cells @ cells))
    return pitch if abs(xs - xs.mean() - pitch * cells).mean() < SCATTER * pitch else None


def _placed(line: Line, own: float | None, grids: list[_Grid], share: float) -> Line:
    if own:
        best = min(grids, key=lambda grid: abs(grid.pitch / own - 1) - 0.002 * np.log(grid.weight))
        return _spaced(line, best.pitch)
    size, steps = line.place.size, _steps(line)
    # A few characters say little of their font, so there the page's usual font is believed.
    if line.mono < (0.5 if len(steps) >= TELLING else 0.6 - share / 2) or not line.words:
        return line
    fit = [grid for grid in grids if abs(size / grid.size - 1) < 0.2]
    if len(steps) >= 3:
        fit = [grid for grid in fit if abs(sum(steps) / len(steps) / grid.pitch - 1) < 0.13]
    return _spaced(line, max(fit, key=lambda grid: grid.weight).pitch) if fit else line


def _spaced(line: Line, pitch: float) -> Line:
    words = [line.words[0]]
    for last, word in pairwise(line.words):
        cells = (word.xs[0] - last.xs[-1]) / pitch
        if not (last.text[-1] + word.text[0]).isascii():
            words.append(word)
        elif cells < TOUCHING:
            before = words.pop()
            text, chance = before.text + word.text, min(before.chance, word.chance)
            words.append(before._replace(text=text, xs=[*before.xs, *word.xs], chance=chance))
        else:
            words.append(word._replace(spaces=max(round(cells) - 1, 1)))
    first, last_word = words[0].xs[:4], words[-1].xs[:-5:-1]
    x0 = median(x - pitch * (i + 0.5) for i, x in enumerate(first))
    x1 = median(x + pitch * (i + 0.5) for i, x in enumerate(last_word))
    place = line.place.between(x0, x1) if line.text.isascii() else line.place
    return line._replace(place=place, words=tuple(words), pitch=pitch)
