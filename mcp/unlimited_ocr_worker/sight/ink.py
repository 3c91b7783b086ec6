"""Measure a line in its crop: its colours, and where its ink begins and ends."""

from __future__ import annotations

import cv2
import numpy as np

from ..ocr.lines import Line
from ..ocr.recogniser import Frames

#: A glyph's ink lies within this of its middle.
GLYPH_EMS = 0.5
_SHADE, _MEAN = np.array([256, 16, 1], np.uint16), np.full((1, 3), 1 / 3)


def measured(line: Line, frames: Frames) -> Line:
    crop, place = frames.crop, frames.place
    per_px = (place.x1 - place.x0) / crop.shape[1]
    x0, x1 = line.place.x0, line.place.x1
    if line.words and not line.script:
        reach = GLYPH_EMS * place.size
        x0, x1 = line.words[0].xs[0] - reach, line.words[-1].xs[-1] + reach
    a = min(max(int((x0 - place.x0) / per_px), 0), crop.shape[1] - 1)
    part = crop[3:21, a : max(int((x1 - place.x0) / per_px), a) + 1]
    some = part.reshape(-1, 3)[:: part.shape[1] // 20 | 1]
    shades = (some >> 4) @ _SHADE
    flat = some.compress(shades == np.bincount(shades).argmax(), axis=0)
    paper = flat[flat[:, 1].argsort(kind="stable")[len(flat) // 2]].tolist()
    contrasts = cv2.transform(cv2.absdiff(part, (*paper, 0)), _MEAN)  # type: ignore[call-overload]
    strong = np.sort(contrasts, axis=None, kind="stable")[-max(contrasts.size // 25, 1)]
    ink = cv2.mean(part, (contrasts >= strong).view(np.uint8))
    inked = contrasts.max(axis=0) > 0.3 * strong
    x0 = place.x0 + (a + int(inked[:12].argmax())) * per_px
    x1 = place.x0 + (a + len(inked) - int(inked[:-13:-1].argmax())) * per_px
    colours = (int(ink[0]), int(ink[1]), int(ink[2])), tuple(paper)
    return line._replace(place=line.place.between(x0, x1), colours=colours)
