"""Turn what truth.js read from the DOM into a page's labels, in the screenshot's pixels."""

from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

import cv2
import numpy as np

from unlimited_ocr_worker.arrays import Array
from unlimited_ocr_worker.ocr.alphabet import STYLES

from ..pages import Box, Page, Row

#: A gap of this many ems between two elements reads as a space.
SPACE_EMS = 0.24


@dataclass
class _Open:
    y: float
    size: float
    glyphs: list[tuple[float, float, str, int]] = field(default_factory=list)


def labelled(png: bytes, truth: dict[str, Any], scale: float) -> Page:
    def scaled(box: list[float]) -> Box:
        return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale

    page = Page(
        png,
        [row for found in _baselines(truth["runs"]) if (row := _row(found, scale))],
        [],
        [(kind, scaled(box)) for kind, box in truth["areas"]],
        [scaled(part) for box, covers in truth["rules"] for part in _uncovered(box, covers)],
        [scaled(box) for box in truth["ignored"]],
    )
    pixels = page.pixels()
    settle_baselines(page.rows, pixels)
    page.rules = [rule for rule in page.rules if _shows(pixels, rule)]
    page.symbols = [
        (s, ink) for s, box in truth["symbols"] if (ink := _ink_box(pixels, scaled(box)))
    ]
    return page


def _baselines(runs: list[dict[str, Any]]) -> list[_Open]:
    """Join runs, which come in the order of the DOM, while they go on along one baseline."""
    rows: list[_Open] = []
    for run in runs:
        bits = sum(1 << STYLES.index(style) for style in set(run["styles"]))
        glyphs = [(x0, x1, character, bits) for character, x0, x1 in run["glyphs"]]
        last = rows[-1] if rows else None
        if not (
            last
            and -0.3 < (glyphs[0][0] - last.glyphs[-1][1]) / last.size < 4
            and (
                "raised" in run["styles"]
                or (
                    abs(run["y"] - last.y) < 0.15 * last.size
                    and 0.75 < run["size"] / last.size < 1.33
                )
            )
        ):
            rows.append(_Open(run["y"], run["size"]))
        rows[-1].glyphs += glyphs
    return rows


def _row(found: _Open, scale: float) -> Row | None:
    glyphs, spaced, edge, blank = [], [], None, False
    for glyph in sorted(found.glyphs, key=lambda glyph: glyph[0]):
        if glyph[2].isspace():
            blank = True
            continue
        spaced.append(edge is not None and (blank or glyph[0] - edge > SPACE_EMS * found.size))
        glyphs.append(glyph)
        edge, blank = glyph[1], False
    if not glyphs:
        return None
    return Row(
        round(found.y * scale),
        found.size * scale,
        "".join(glyph[2] for glyph in glyphs),
        np.array([glyph[:2] for glyph in glyphs], np.float32) * scale,
        np.array(spaced),
        np.array([glyph[3] for glyph in glyphs], np.uint8),
    )


def settle_baselines(rows: list[Row], pixels: Array) -> None:
    """Move each baseline to where its letters end. The DOM is a pixel out, or in some fonts more."""
    shifts = [_shift(row, pixels) for row in rows]
    by_size: dict[float, list[int]] = {}
    for row, shift in zip(rows, shifts):
        if shift is not None:
            by_size.setdefault(row.size, []).append(shift)
    for row, shift in zip(rows, shifts):
        usual = median_low(by_size.get(row.size, [0]))
        row.y += shift if shift is not None and abs(shift - usual) <= 1 else usual


def _shift(row: Row, pixels: Array) -> int | None:
    y, reach = int(row.y), int(0.3 * row.size) + 1
    if (
        sum(c.isascii() and c.isalnum() for c in row.text) < 5
        or not reach < y < len(pixels) - reach
    ):
        return None
    part = pixels[
        y - reach - 1 : y + reach + 1, max(int(row.edges[0, 0]), 0) : int(row.edges[-1, 1])
    ]
    strokes = abs(np.diff(part.astype(np.int16), axis=1)).sum(axis=(1, 2))
    return int((strokes[:-1] - strokes[1:]).argmax()) - reach


def _uncovered(rule: list[float], covers: list[list[float]]) -> list[list[float]]:
    for cover in covers:
        if all(rule[i] < cover[i + 2] and rule[i + 2] > cover[i] for i in (0, 1)):
            along = int(rule[3] - rule[1] > rule[2] - rule[0])
            before, after = list(rule), list(rule)
            before[along + 2], after[along] = cover[along], cover[along + 2]
            return [part for part in (before, after) if part[along + 2] > part[along]]
    return [rule]


def _shows(pixels: Array, rule: Box) -> bool:
    """Say whether the colour changes across most of an edge: two panes may have the same one."""
    x0, y0, x1, y1 = map(round, rule)
    down = y1 - y0 > x1 - x0
    strip = (
        pixels[y0:y1:3, max(x0 - 2, 0) : x1 + 2]
        if down
        else pixels[max(y0 - 2, 0) : y1 + 2, x0:x1:3]
    )
    return bool(strip.size and np.median(np.ptp(strip, axis=int(down)).max(axis=1)) >= 5)


def _ink_box(pixels: Array, box: Box) -> Box | None:
    x0, y0, x1, y1 = (max(round(value), 0) for value in box)
    part = pixels[y0:y1, x0:x1].astype(np.int16)
    if not part.size:
        return None
    x, y, width, height = cv2.boundingRect(
        (abs(part - part[0, 0]).max(axis=2) > 12).astype(np.uint8)
    )
    return (x0 + x, y0 + y, x0 + x + width, y0 + y + height) if max(width, height) >= 5 else None
