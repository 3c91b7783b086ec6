"""The finder: from an image to maps of its lines, symbols, borders and drawn marks."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unlimited_ocr_worker.arrays import Array
from unlimited_ocr_worker.ocr.alphabet import AREAS
from unlimited_ocr_worker.ocr.crops import CELL_PX, MIDDLE_EMS, USUAL_PX

from .layers import Residual, conv
from .marks import Stroke, draw_marks, paint
from .pages import Box, Page
from .task import Sample, Task
from .wear import SMALLEST_PX, pick_scale, worn

WIDTH_PX, HEIGHT_PX = 320, 224
CROPS = 12
#: A line's band reaches this far above and below its middle.
BAND_EMS = 0.19
#: A gap wider than this ends a line.
GAP_EMS = 0.9
#: A lone glyph or a row of marks covers few cells and is the hardest to place, so it counts more.
LONE_EMS, LONE_WEIGHT = 1.3, 3
WEIGHTS = {
    "symbol": 6,
    "outline": 3,
    "highlight": 3,
    "arrow": 2,
    "tip": 3,
    "underline": 2,
    "selected": 0.5,
    "drawing": 0.4,
}


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(conv(3, 32, (6, 6), 4), conv(32, 32))
        self.down8 = nn.Sequential(conv(32, 48, stride=2), Residual(48))
        self.down16 = nn.Sequential(conv(48, 64, stride=2), Residual(64), Residual(64, (1, 5)))
        self.down32 = nn.Sequential(conv(64, 80, stride=2), Residual(80), Residual(80, (1, 5)))
        self.from32, self.from16, self.from8 = (
            nn.Conv2d(a, b, 1) for a, b in [(80, 64), (64, 48), (48, 32)]
        )
        self.up16, self.up8 = conv(64, 64), conv(48, 48)
        self.up4 = nn.Sequential(conv(32, 32), conv(32, 48, (1, 1)))
        self.maps_out = nn.Conv2d(48, 6 + len(AREAS) + 4, 1)
        assert self.maps_out.bias is not None
        nn.init.constant_(self.maps_out.bias[6 : 6 + len(AREAS)], -4)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return three sets of maps.

        Lines, for each half of a cell: the band, the way down to the baseline in ems, the size.
        Areas. Symbols: the way to the centre in cells, the width and the height.
        """
        at4 = self.down4(image.permute(0, 3, 1, 2).float() / 128 - 1)
        at8 = self.down8(at4)
        at16 = self.down16(at8)
        x = self.up16(at16 + _doubled(self.from32(self.down32(at16))))
        x = self.up8(at8 + _doubled(self.from16(x)))
        maps = self.maps_out(self.up4(at4 + _doubled(self.from8(x))))
        halves = torch.stack([maps[:, 0:3], maps[:, 3:6]], dim=3)
        return halves.flatten(2, 3), maps[:, 6:-4], maps[:, -4:]


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def samples(page: Page, rng: Random) -> Iterator[Sample]:
    image = page.pixels()
    strokes = draw_marks(image, page, rng, rng.choice([0, 3, 6, 9]))
    scale = pick_scale(page, rng, 0.4)
    image = worn(image, page, scale, rng)
    shape = image.shape[0] // CELL_PX, image.shape[1] // CELL_PX
    lines, known = _line_maps(page, scale, shape)
    areas, symbols = _area_maps(page, strokes, scale, shape)
    height, width = HEIGHT_PX // CELL_PX, WIDTH_PX // CELL_PX
    for _ in range(CROPS if shape[0] >= height and shape[1] >= width else 0):
        # Of two places, mostly the fuller one: blank paper teaches little.
        places = [
            (rng.randint(0, shape[0] - height), rng.randint(0, shape[1] - width)) for _ in range(2)
        ]
        y, x = max(
            places,
            key=lambda at: lines[0, 2 * at[0] : 2 * (at[0] + height), at[1] : at[1] + width].any(),
        )
        cells = np.s_[..., y : y + height, x : x + width]
        halves = np.s_[..., 2 * y : 2 * (y + height), x : x + width]
        pixels = image[y * CELL_PX : (y + height) * CELL_PX, x * CELL_PX : (x + width) * CELL_PX]
        yield tuple(
            part.copy()
            for part in (pixels, lines[halves], known[halves], areas[cells], symbols[cells])
        )


def _cells(box: Box, across: float, down: float) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (
        max(round(value * factor), 0) for value, factor in zip(box, (across, down) * 2)
    )
    return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


def _line_maps(page: Page, scale: float, shape: tuple[int, int]) -> tuple[Array, Array]:
    maps = np.zeros((3, 2 * shape[0], shape[1]), np.float32)
    known = np.ones(maps.shape[1:], np.uint8)
    across, down = scale / CELL_PX, 2 * scale / CELL_PX
    levels = (np.arange(2 * shape[0])[:, None] + 0.5) / down
    for box in page.ignored:
        known[_cells(box, across, down)] = 0
    for row in page.rows:
        middle, reach = row.y - MIDDLE_EMS * row.size, BAND_EMS * row.size
        for piece in row.pieces(GAP_EMS):
            x0, _, x1, _ = box = row.box(piece)
            band = _cells((x0, middle - reach, x1, middle + reach), across, down)
            maps[0][band] = 1
            maps[1][band] = (row.y - levels[band[0]]) / row.size - MIDDLE_EMS
            maps[2][band] = math.log(row.size * scale / USUAL_PX)
            if row.size * scale < SMALLEST_PX - 1:
                known[_cells(box, across, down)] = 0
            elif x1 - x0 < LONE_EMS * row.size or not any(map(str.isalnum, row.text[piece])):
                known[band] = LONE_WEIGHT
    return maps, known


def _area_maps(
    page: Page, strokes: list[Stroke], scale: float, shape: tuple[int, int]
) -> tuple[Array, Array]:
    areas = np.zeros((len(AREAS), *shape), np.uint8)
    symbols = np.zeros((4, *shape), np.float32)
    per_px = scale / CELL_PX
    for name, points, width in strokes:
        paint(
            areas[AREAS.index(name)],
            (name, points, width and width + 1 / per_px),
            (255, 255, 255),
            per_px,
        )
    for name, box in page.areas:
        if name in AREAS:
            areas[AREAS.index(name)][_cells(box, per_px, per_px)] = 255
    for x0, y0, x1, y1 in page.rules:
        down, reach = y1 - y0 > x1 - x0, 0.75 / per_px
        box = (x0 - reach, y0, x1 + reach, y1) if down else (x0, y0 - reach, x1, y1 + reach)
        areas[AREAS.index("down" if down else "across")][_cells(box, per_px, per_px)] = 255
    for _, (x0, y0, x1, y1) in page.symbols:
        x, y, reach = (x0 + x1) / 2, (y0 + y1) / 2, max(0.27 * min(x1 - x0, y1 - y0), 0.8 / per_px)
        core = _cells((x - reach, y - reach, x + reach, y + reach), per_px, per_px)
        areas[AREAS.index("symbol")][core] = 255
        symbols[0][core] = x * per_px - 0.5 - np.arange(shape[1])[core[1]]
        symbols[1][core] = y * per_px - 0.5 - np.arange(shape[0])[core[0], None]
        symbols[2][core] = math.log((x1 - x0) * scale / USUAL_PX)
        symbols[3][core] = math.log((y1 - y0) * scale / USUAL_PX)
    return areas, symbols


def loss(
    outputs: list[Tensor],
    lines: Tensor,
    known: Tensor,
    areas: Tensor,
    symbols: Tensor,
) -> tuple[Tensor, dict[str, Tensor]]:
    entropy = functional.binary_cross_entropy_with_logits
    band, core = lines[:, 0] * known, areas[:, 0] / 255
    weights = lines.new_tensor([WEIGHTS.get(name, 1.0) for name in AREAS])
    by_area = entropy(outputs[1], areas / 255, reduction="none").mean(dim=(2, 3)) * weights
    errors = (outputs[0][:, 1:] - lines[:, 1:]).abs() * band[:, None]
    shifts = (outputs[2] - symbols).abs() * lines.new_tensor([0.4, 0.4, 1, 1])[:, None, None]
    parts = {
        "band": 2
        * (entropy(outputs[0][:, 0], lines[:, 0], reduction="none") * known).mean(dim=(1, 2)),
        "baseline": 4 * errors[:, 0].mean(dim=(1, 2)),
        "size": 3 * errors[:, 1].mean(dim=(1, 2)),
        "place": 4 * (shifts.sum(1) * core).mean(dim=(1, 2)),
        **dict(zip(AREAS, by_area.unbind(1))),
    }
    figures = {name: part.mean() for name, part in parts.items()}
    return torch.stack(list(parts.values())).sum(0), figures


TASK = Task(Network, samples, loss, nn.Sequential, steps=30_000, batch=8, pool=600)
