"""Find a diff's signs by their pixels. The finder overlooks lone strokes, and here they matter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array, components
from .lines import Line, Word

#: How far left of its code a sign may stand, in characters.
REACH = 18
#: The least that a sign differs from its background, in levels of 255.
CONTRAST = 50


def with_signs(image: Array, lines: Sequence[Line]) -> list[Line]:
    boxes = np.array([line.box for line in lines]).reshape(-1, 4)
    signs: list[Line] = []
    for line in lines:
        if not line.pitch or len(line.text) < 3:
            continue
        x0, _, _, _ = line.box
        middle = line.place.y - 0.3 * line.place.size
        before = boxes[(boxes[:, 1] < middle) & (boxes[:, 3] > middle) & (boxes[:, 0] < x0), 2]
        left = max(x0 - REACH * line.pitch, before.max(initial=-1) + 1, 0)
        if found := _sign(image, line, round(left), round(x0 - 0.5 * line.pitch)):
            text, x = found
            x = x0 - line.pitch * (round((x0 - x) / line.pitch - 0.5) + 0.5)
            place = line.place.between(x - line.pitch / 2, x + line.pitch / 2)
            signs.append(replace(line, place=place, words=(Word(text, [x], 1),)))
    return [*lines, *signs]


def _sign(image: Array, line: Line, x0: int, x1: int) -> tuple[str, float] | None:
    size, pitch = line.place.size, line.pitch or 1
    y0 = max(round(line.place.y - 0.85 * size), 0)
    part = image[y0 : round(line.place.y + 0.2 * size), x0 : max(x1, 0)].astype(np.int16)
    if not part.size:
        return None
    # Each column is compared with its own top, so tints and indentation guides do not show.
    ink = abs(part - part[:1]).max(axis=2) > CONTRAST
    if not ink.any():
        return None
    left, top, right, bottom = components(ink)[1][0].tolist()
    shape, width, height = ink[top:bottom, left:right], right - left, bottom - top
    centred = 0.12 < (line.place.y - y0 - (top + bottom) / 2) / size < 0.55
    if shape.sum() < ink.sum() or not centred or not 0.35 * pitch <= width <= 1.1 * pitch:
        return None
    is_cross = (
        shape.all(axis=1).any()
        and shape.all(axis=0).any()
        and not shape[:: height - 1 or 1, :: width - 1 or 1].any()
    )
    text = "-" if 2 * height <= width else "+" if is_cross else None
    return (text, x0 + (left + right) / 2) if text else None
