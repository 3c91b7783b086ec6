"""The classifier: from the patch around a symbol that the finder found to what it means."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unlimited_ocr_worker.ocr import crops
from unlimited_ocr_worker.ocr.alphabet import STATES

from .layers import Residual, conv
from .pages import Box, Page, Row
from .task import Sample, Task
from .wear import pick_scale, worn

#: How often each symbol is cut from a page, since decoding the page costs more than learning does.
COPIES = 6


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(6, 24, (4, 4), 2),
            conv(24, 40, stride=2),
            Residual(40),
            conv(40, 64, stride=2),
            conv(64, 96, (4, 4), padding=(0, 0)),
        )
        self.states_out = nn.Conv2d(96, len(STATES), 1)

    def forward(self, patches: Tensor) -> tuple[Tensor]:
        """A patch is shown as it is, for its colours, and at full contrast, for its shape."""
        x = patches.permute(0, 3, 1, 2).float() / 128 - 1
        shape = x - x.mean(dim=(2, 3), keepdim=True)
        shape = shape / (shape.abs().mean(dim=(1, 2, 3), keepdim=True) * 2 + 0.02)
        both = torch.cat([x, shape], dim=1)
        return (self.states_out(self.body(both)).flatten(1),)


class Exported(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, patches: Tensor) -> Tensor:
        return torch.softmax(self.network(patches)[0], 1)


def samples(page: Page, rng: Random) -> Iterator[Sample]:
    scale = pick_scale(page, rng, 0.6)
    # The square after a window's dash is drawn as a checkbox is. The worker goes by its label.
    squares = {b for (_, a), (state, b) in pairwise(page.symbols) if not state and _is_dash(a)}
    symbols = [(state, box) for state, box in page.symbols if box not in squares]
    found = [(state, box) for state, box in symbols for _ in range(COPIES if state else 2)]
    for row in rng.sample(page.rows, min(len(found) // 4, len(page.rows))):
        index = rng.choice([0, 0, rng.randrange(len(row.text))])
        x = float(row.edges[index].mean())
        if row.text[index].isalnum() or row.text[index].isascii():
            found.append(
                (
                    "text",
                    (
                        x - row.size / 2,
                        row.y - row.size * 0.8,
                        x + row.size / 2,
                        row.y + row.size * 0.1,
                    ),
                )
            )
    found += (("text", box) for box in _like_controls(page) for _ in range(COPIES // 2))
    found += [*_lone_ticks(page)] * COPIES
    if len(found) < 40:
        return
    image = worn(page.pixels(), page, scale, rng)
    for _ in range(len(found) // 12):  # the finder may point at anything
        (height, width), side = image.shape[:2], rng.uniform(10, 40)
        x, y = rng.uniform(0, width / scale), rng.uniform(0, height / scale)
        if not any(abs(b[0] - x) < 2 * side and abs(b[1] - y) < 2 * side for _, b in page.symbols):
            found.append(("text", (x, y, x + side, y + side)))
    for state, (x0, y0, x1, y1) in found:
        side = max(x1 - x0, y1 - y0) * scale
        x, y = ((a + b) / 2 * scale + rng.gauss(0, 0.06 * side) for a, b in ((x0, x1), (y0, y1)))
        patch = crops.patch(image, x, y, side * rng.uniform(0.72, 1.25))
        if state.startswith(("[", "(")) and rng.random() < 0.3:  # a control may have any colour
            patch = patch[..., rng.choices(range(3), k=3)]
        yield patch, np.array(STATES.index(state))


def _lone_ticks(page: Page) -> Iterator[tuple[str, Box]]:
    """The recogniser may pass over a tick that is a character, if it has no text beside it."""
    for row in page.rows:
        for piece in row.pieces(1):
            if row.text[piece] in ("✓", "✔"):
                yield "✓", _around(row, piece.start)


def _around(row: Row, index: int) -> Box:
    x, y = float(row.edges[index].mean()), row.y - crops.MIDDLE_EMS * row.size
    reach = 0.37 * row.size
    return x - reach, y - reach, x + reach, y + reach


def _like_controls(page: Page) -> Iterator[Box]:
    """A bullet is like a radio button, and a gauge like a switch or a box."""
    yield from (_around(row, 0) for row in page.rows if row.text[0] == "•")
    for name, (x0, y0, x1, y1) in page.areas:
        if name == "clutter" and x1 - x0 > y1 - y0:
            yield x0, y0, min(x1, x0 + 3 * (y1 - y0)), y1


def _is_dash(box: Box) -> bool:
    return box[2] - box[0] > 3 * (box[3] - box[1])


def loss(outputs: list[Tensor], states: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    losses = functional.cross_entropy(outputs[0], states, reduction="none", label_smoothing=0.01)
    return losses, {"wrong": (outputs[0].argmax(1) != states).float().mean()}


TASK = Task(Network, samples, loss, Exported, steps=18_000, batch=128, pool=20_000)
