"""Run the finder, at the smallest size at which the image's text is still found well."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import cv2
import numpy as np

from ..arrays import Array, Box, components
from ..networks import own_model
from .alphabet import AREAS
from .crops import CELL_PX, MIDDLE_EMS, USUAL_PX, Baseline, halved

#: The network halves its maps until a cell is this large.
GRID_PX = 32
#: A larger image is taken in bands, to bound the memory.
BAND_PIXELS = 2_100_000
#: A larger image is first tried at half its size, which suits a capture from a dense display.
FULL_SIZE_PIXELS = 900_000
#: The sizes of text that the finder places well. It takes text of 8 px for 9 or more.
SMALL_PX, LARGE_PX = 9.8, 44
#: Text that it takes for less than this may be far smaller, so it looks again at twice the size.
TINY_PX = 8.6
#: Where it finds less text than this, it may have found only the words that it overrates.
SPARSE_EMS, SPARSE_SMALL_PX = 100, 13
#: Cells whose baselines differ by more than this belong to different lines.
APART_EMS = 0.22


@dataclass(frozen=True)
class Maps:
    """The finder's output, as logits where it is a yes or no."""

    lines: Array
    areas: Array
    symbols: Array
    #: The side of a cell in the image's pixels.
    cell_px: float

    def area(self, name: str) -> Array:
        return np.asarray(self.areas[AREAS.index(name)])

    def blobs(self, name: str, least: float = 0) -> tuple[Array, Array]:
        """Return each cell's number, from 1, and the blobs' boxes in cells."""
        return components(self.area(name) > least)

    def favours_text(self, x: float, y: float) -> bool:
        """Say whether a place looks more like a line of text than like a symbol."""
        symbol = self.area("symbol")
        row, column = np.clip(
            [int(y / self.cell_px), int(x / self.cell_px)], 0, np.subtract(symbol.shape, 1)
        )
        return bool(self.lines[0, 2 * row : 2 * row + 2, column].max() > symbol[row, column])

    @cached_property
    def baselines(self) -> list[Baseline]:
        band, drop, size = self.lines
        rows, columns = np.nonzero(band > -0.3)
        sizes = np.exp(size[rows, columns]) * (USUAL_PX * self.cell_px / CELL_PX)
        xs = (columns + 0.5) * self.cell_px
        ys = (rows + 0.5) * self.cell_px / 2 + (drop[rows, columns] + MIDDLE_EMS) * sizes
        levels = np.full(np.add(band.shape, 1), np.nan, np.float32)
        levels[rows, columns] = ys
        steps = np.fmax(abs(levels[rows + 1, columns] - ys), abs(levels[rows, columns + 1] - ys))
        mask = np.zeros(band.shape, bool)
        mask[rows, columns] = ~(steps > APART_EMS * sizes)
        labels, boxes = components(mask, connectivity=4)
        owners = labels[rows, columns]
        weights = 1 / (1 + np.exp(-band[rows, columns]))

        def total(values: Array | float) -> Array:
            return np.bincount(owners, weights * values, len(boxes) + 1)[1:]

        mass = total(1)
        x, y, em = total(xs) / mass, total(ys) / mass, total(sizes) / mass
        slope = (total(xs * ys) / mass - x * y) / (total(xs * xs) / mass - x * x + 1e-3)
        x0, x1 = boxes[:, 0] * self.cell_px, boxes[:, 2] * self.cell_px
        # A screen's lines are level, so a slope must be plain to be believed.
        slope[(x1 - x0 < 4 * em) | (abs(slope) * (x1 - x0) < 0.25 * em)] = 0
        thick = (boxes[:, 3] - boxes[:, 1]) * self.cell_px / 2 >= 0.14 * em
        found = np.stack([x0, x1, y + slope * (x0 - x), em, slope], axis=1)[thick & (mass > 0.9)]
        return [Baseline(*row) for row in found.tolist()]

    @cached_property
    def rules(self) -> list[Box]:
        """Borders, table rules and the edges of panels, each as a box one pixel thick."""
        rules = []
        for name in ("across", "down"):
            for x0, y0, x1, y1 in (self.blobs(name)[1] * self.cell_px).astype(int).tolist():
                x, y = (x0 + x1) // 2, (y0 + y1) // 2
                box = (x0, y, x1, y + 1) if name == "across" else (x, y0, x + 1, y1)
                if max(box[2] - box[0], box[3] - box[1]) >= 6 * self.cell_px:
                    rules.append(box)
        return rules

    def is_too_small(self) -> bool:
        sparse = sum(one.ems for one in self.baselines) < SPARSE_EMS
        return self.size_at(0.1) < (SPARSE_SMALL_PX if sparse else SMALL_PX)

    def size_at(self, share: float) -> float:
        """Return the size, as the network saw it, that this share of the text is smaller than."""
        words = sorted((one.size, one.ems) for one in self.baselines if one.ems > 1.5)
        totals = list(accumulate(ems for _, ems in words))
        size = words[bisect_left(totals, share * totals[-1])][0] if words else 0
        return size * CELL_PX / self.cell_px


class Finder:
    def __init__(self, threads: int) -> None:
        self._session = own_model("finder", threads)

    def find(self, image: Array) -> Maps:
        height, width = image.shape[:2]
        shrink = 1
        while (
            min(height, width) / shrink > 640
            and height * width / shrink**2 > FULL_SIZE_PIXELS * shrink**2
        ):
            shrink *= 2
        maps = self._at(image, shrink)
        while shrink > 1 and maps.is_too_small():
            maps = self._at(image, shrink := shrink // 2)
        if shrink == 1 and 0 < maps.size_at(0.5) < TINY_PX and height * width <= BAND_PIXELS:
            doubled = cv2.resize(image, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
            return replace(self._at(doubled, 1), cell_px=CELL_PX / 2)
        while maps.size_at(0.02) > LARGE_PX and min(height, width) > 32 * shrink:
            maps = self._at(image, shrink := shrink * 2)
        return maps

    def headlines(self, image: Array, maps: Maps) -> list[Baseline]:
        """Find text that is too large for the size that suits the rest, by a coarser look."""
        shrink = max(int(maps.cell_px) // CELL_PX, 1)
        if min(image.shape[:2]) < 4 * shrink * GRID_PX:
            return []
        return [
            place
            for place in self._at(image, 4 * shrink).baselines
            if place.size > LARGE_PX * shrink
            and place.ems > 1.5
            and not any(
                abs(other.y - place.y) < 0.5 * place.size
                and other.size > 0.85 * place.size
                and other.x0 < place.x1
                and other.x1 > place.x0
                for other in maps.baselines
            )
        ]

    def _at(self, image: Array, shrink: int) -> Maps:
        for _ in range(shrink.bit_length() - 1):
            image = halved(image)
        height, width = image.shape[:2]
        count = -(-height * width // BAND_PIXELS)
        step = max(-(-height // (count * GRID_PX)), 4) * GRID_PX

        def band(start: int) -> list[Array]:
            top = max(start - GRID_PX, 0)
            part = image[top : start + step + GRID_PX]
            part = cv2.copyMakeBorder(
                part, 0, -len(part) % GRID_PX, 0, -width % GRID_PX, cv2.BORDER_REPLICATE
            )
            first, last = (start - top) // CELL_PX, -(-(min(start + step, height) - top) // CELL_PX)
            return [
                maps[0, :, first * rows : last * rows, : -(-width // CELL_PX)]
                for maps, rows in zip(self._session.run(None, {"pixels": part[None]}), (2, 1, 1))
            ]

        lines, areas, symbols = (
            np.concatenate(parts, axis=1) for parts in zip(*map(band, range(0, height, step)))
        )
        return Maps(lines, areas, symbols, CELL_PX * shrink)
