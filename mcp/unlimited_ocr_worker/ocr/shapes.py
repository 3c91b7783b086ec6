"""Measure the characters of proportional text that the recogniser confuses."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from ..arrays import Array, runs
from .recogniser import ASCII
from .strip import INKED, Strip

#: Width over height. A zero stays below the first in nearly all fonts, an O above the second.
ZERO_ASPECT, O_ASPECT = 0.77, 0.84
TAILED = {".": ",", ":": ";"}
CHECKED = frozenset("0O.:_Ssl")


def by_shape(
    strip: Strip, chars: list[str], edges: list[tuple[float, float]], starts: list[int]
) -> list[str]:
    """`edges` has each character's left and right, and `starts` each word's first character."""
    if CHECKED.isdisjoint(chars):
        return chars
    chars = chars.copy()
    foot = strip.baseline - strip.box[1]
    alone = {
        (x0, x1) for (x0, x1), label in zip(strip.pieces.tolist(), strip.labels) if len(label) == 1
    }
    for start, end in pairwise([*starts, len(chars)]):
        word = "".join(chars[start:end])
        for i in range(start, end):
            if chars[i] not in CHECKED:
                continue
            if chars[i] == "_":
                chars[i] = "_" * _underscores(strip, foot, i, chars)
            elif edges[i] in alone:
                x0, x1 = map(int, edges[i])
                if chars[i] not in "Ss":
                    chars[i] = _measured(
                        chars[i], strip.ink[:, max(x0 - 1, 0) : x1 + 1], foot, word
                    )
                elif i == start and word[1:2].isdigit():
                    likely = strip.glyphs[i].odds[ASCII.index("$")] > 0.02
                    chars[i] = (
                        "$" if likely or _is_taller(strip, edges[i], edges[i + 1]) else chars[i]
                    )
    return chars


def _is_taller(strip: Strip, first: tuple[float, float], second: tuple[float, float]) -> bool:
    a, b = (
        strip.ink[:, int(x0) : int(x1) + 1].max(axis=1).sum() / 255 for x0, x1 in (first, second)
    )
    return bool(a > 1.1 * b)


def _measured(char: str, ink: Array, foot: int, word: str) -> str:
    inner = ink[:, 1:-1] if ink.shape[1] > 2 else ink
    rows = inner.max(axis=1) / 255
    tail = float(rows[foot:].sum())
    if char in TAILED:
        return TAILED[char] if tail > max(0.08 * foot, 0.6) else char
    if char == "l":
        dotted = len(runs(rows[:foot] > 0.4)) == 2 and rows[foot // 2 : foot - 1].min() > 0.4
        return "i" if dotted and foot >= 10 else char
    height = float(rows.sum())
    columns = ink.max(axis=0) / 255
    aspect = float(
        columns[1:-1].sum() + min(columns[0] + columns[-1], 1 + columns[[0, -1]].min())
    ) / max(height, 1)
    if char == "0" and height < 0.82 * foot and re.fullmatch("[A-Za-z]+0[a-z]+.?", word):
        return "o"
    if height < 8:
        return char
    if char == "O" and aspect < ZERO_ASPECT and (len(word) == 1 or any(map(str.isdigit, word))):
        return "0"
    return "O" if char == "0" and aspect > O_ASPECT and re.search("[A-Z]0|0[A-Z]", word) else char


def _underscores(strip: Strip, foot: int, index: int, chars: list[str]) -> int:
    """Adjacent underscores are one unbroken line, so only its length tells their number."""
    x = strip.xs[index]
    for x0, x1 in runs(strip.ink[foot:].max(axis=0, initial=0) > INKED).tolist():
        if x0 - 1 <= x <= x1 + 1:
            read = sum(
                x0 - 1 <= other <= x1 + 1 and c[0] == "_" for c, other in zip(chars, strip.xs)
            )
            bare = runs(strip.ink[foot // 2 : foot - 1, x0:x1].max(axis=0, initial=0) < INKED)
            if read == 1 and len(bare):
                return max(int(np.diff(bare).max() / (0.68 * foot) + 0.4), 1)
    return 1
