"""The recogniser: from a line's ink to characters, styles and scripts, frame by frame."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unlimited_ocr_worker.arrays import Array
from unlimited_ocr_worker.ocr import crops
from unlimited_ocr_worker.ocr.alphabet import CHARACTERS, SCRIPTS, SPACE, STYLES

from .classes import classes_of
from .layers import Residual, conv
from .marks import draw_marks, pen_mask
from .pages import Box, Page, Row
from .task import Sample, Task
from .wear import SMALLEST_PX, pick_scale, worn

WIDTH_PX = 384
FRAMES = WIDTH_PX // crops.FRAME_PX
MAX_LABELS = 96
CHANNELS = 160
#: The least contrast, in levels of 255, that is stretched to full.
FAINTEST = 24
#: A glyph that makes up less of the text than this is shown more often.
RARE_SHARE = 1 / 1200
#: A row of one mark or of thin letters counts as a glyph, and so does a twin with its neighbour.
_GLYPH = re.compile(r"(\W|_)\1{1,2}|[a-f]0[a-f]|[a-z][Il]d|I[a-z]|O\d|\dO|[il]{3}|.")
_MONO, _RAISED = map(STYLES.index, ("mono", "raised"))
#: A row of nothing but these shows no baseline, so the finder takes them for small letters.
FLOATING = "^\"'`*~"
#: For each line, how many icons are shown alone. Those that are also characters are not shown.
ICONS_ALONE, STATUSES = 0.12, ("✓", "✗", "⚠")
#: For each line, how many stretches of a gauge or a minimap are shown. They are in no script.
CLUTTER = 0.12
#: A word whose ink is fainter than this, or that a pen has struck over this much, is illegible.
LEGIBLE_LEVELS, PENNED_SHARE = 30, 0.2
#: A sample with a loss far above this is likely illegible, and is given less weight.
ILLEGIBLE = 12


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 24, (4, 4), 2),
            conv(24, 48, (4, 4), 2),
            conv(48, CHANNELS, (6, 1), padding=(0, 0)),
            *(Residual(CHANNELS, (1, 3), dilation) for dilation in (1, 1, 2, 5, 9, 1)),
            nn.BatchNorm2d(CHANNELS),
        )
        self.frames = nn.Sequential(nn.Conv2d(CHANNELS, CHANNELS, 1), nn.ReLU(inplace=True))
        self.characters_out = nn.Conv2d(CHANNELS // 2, len(CHARACTERS), 1)
        self.traits_out = nn.Conv2d(CHANNELS, len(STYLES) + len(SCRIPTS), 1)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """Return characters for each frame, and styles and scripts for each two frames."""
        x = ink.float().permute(0, 3, 1, 2)
        # Each stretch of a line is brought to full contrast, so dim words beside bright ones read.
        peaks = x[:, :, 7:17].amax(dim=(1, 2), keepdim=True)
        peaks = functional.max_pool2d(peaks, (1, 25), 1, (0, 12))
        peaks = functional.avg_pool2d(peaks, (1, 9), 1, (0, 4)).clamp(min=FAINTEST)
        features = self.body((x / peaks).clamp(max=2))
        frames = self.frames(features).permute(0, 2, 3, 1)
        frames = frames.reshape(ink.shape[0], 1, -1, CHANNELS // 2)
        characters = self.characters_out(frames.permute(0, 3, 1, 2))
        return characters[:, :, 0].transpose(1, 2), self.traits_out(features)[:, :, 0].transpose(
            1, 2
        )


class Exported(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        characters, traits = self.network(ink)
        styles, scripts = traits[..., : len(STYLES)], traits[..., len(STYLES) :]
        return characters.softmax(-1), styles.sigmoid(), scripts.softmax(-1)


@functools.cache
def _script(character: str) -> int:
    first = unicodedata.name(character, "?").replace("-", " ").split()[0].title()
    wide = unicodedata.east_asian_width(character) in "WF" and ord(character) < 0x10000
    return SCRIPTS.index(first if first in SCRIPTS else "Han" if wide else "")


_met = Counter[str]()


def _kind(glyph: str, styles: int) -> str:
    """A script that is only named counts as two glyphs."""
    if classes_of(glyph[0]):
        return glyph + "^" * (styles >> _RAISED)
    return f"{script} {ord(glyph[0]) % 2}" if (script := _script(glyph[0])) else ""


def _rare_pieces(rows: list[Row], rng: Random) -> Iterator[tuple[Row, slice]]:
    """Yield a few glyphs around the rarest characters, and rows of one mark, to show them again."""
    found = [(row, match) for row in rows for match in _GLYPH.finditer(row.text)]
    keys = [_kind(match[0], int(row.styles[match.start()])) for row, match in found]
    _met.update(keys)
    usual = RARE_SHARE * _met.total()
    for (row, match), key in zip(found, keys):
        if (count := _met[key]) < usual and key:
            # Hangul has thousands of syllables, which share their parts.
            times = 0.2 if "가" <= match[0] <= "힣" else min((usual / count) ** 0.5 - 1, 3)
            piece = next(piece for piece in row.pieces(2) if piece.stop > match.start())
            for _ in range(int(times + rng.random())):
                start = max(match.start() - rng.randint(1, 6), piece.start)
                yield row, slice(start, min(match.end() + rng.randint(1, 5), piece.stop))


class _Strip:
    """A sample that pieces of lines are laid into, end to end, as the worker lays them."""

    def __init__(self) -> None:
        self.ink = np.zeros((crops.HEIGHT_PX, WIDTH_PX, 3), np.uint8)
        #: A class, and the first and last place at which it may be given.
        self.labels: list[tuple[int, float, float]] = []
        self.styles = np.full(FRAMES // 2, -1)
        self.scripts = np.zeros(FRAMES // 2, np.int64)
        self.used = 0

    def add_blank(self, ink: Array, gap: int) -> None:
        self.ink[:, self.used : self.used + ink.shape[1]] = ink
        self.used += ink.shape[1] + gap

    def add_glyph(self, row: Row, index: int, x0: float, x1: float, spaced: bool) -> None:
        # In monospace an en dash is drawn as a hyphen is, and in code it nearly always is one.
        as_hyphen = row.text[index] == "–" and row.styles[index] >> _MONO & 1
        classes = classes_of("-" if as_hyphen else row.text[index])
        cells = slice(max(round(x0 / 4), 0), round(x1 / 4))
        if spaced:
            self.labels.append((SPACE, x0 - 6, x0 + 1))
        if not classes:
            self.scripts[cells] = _script(row.text[index])
            return
        self.styles[cells] = row.styles[index]
        reach = 2.6 if len(classes) == 1 else (x1 - x0) / 2 + 2
        self.labels += [(one, (x0 + x1) / 2 - reach, (x0 + x1) / 2 + reach) for one in classes]

    def sample(self) -> Sample:
        """Classes are numbered anew in each sample, which makes the loss far cheaper."""
        classes, targets = np.zeros(MAX_LABELS + 1, np.int64), np.zeros(MAX_LABELS, np.int64)
        allowed = np.zeros((FRAMES, MAX_LABELS + 1), bool)
        allowed[:, 0] = True
        numbers: dict[int, int] = {}
        for index, (one, first, last) in enumerate(self.labels):
            targets[index] = number = numbers.setdefault(one, len(numbers) + 1)
            classes[number] = one
            allowed[max(round(first / 2), 0) : max(round(last / 2), 1), number] = True
        count = np.array(len(self.labels))
        return self.ink, classes, allowed, targets, count, self.styles, self.scripts


def samples(page: Page, rng: Random) -> Iterator[Sample]:
    image = page.pixels()
    penned = pen_mask(image, draw_marks(image, page, rng, rng.choice([0, 0, 3])))
    scale = pick_scale(page, rng, 0.55)
    image = worn(image, page, scale, rng)
    gap_ems = rng.uniform(1, 2.2)
    legible = [row for row in page.rows if row.size * scale >= SMALLEST_PX]
    pieces = [(row, piece) for row in legible for piece in row.pieces(gap_ems)]
    rare = list(_rare_pieces(legible, rng))
    pieces += rng.sample(rare, min(len(rare), len(pieces) * 2 // 3))
    pieces += [(row, piece) for row, piece in pieces if not row.text[piece].strip(FLOATING)]
    pieces = [(row, piece) for row, piece in pieces if not _is_penned(penned, row, piece)]
    rng.shuffle(pieces)
    strip = _Strip()
    icons = [box for state, box in page.symbols if state not in STATUSES]
    clutter = [box for name, box in page.areas if name == "clutter"]
    for row, piece in pieces:
        if clutter and rng.random() < CLUTTER and strip.used < WIDTH_PX - 120:
            strip.add_blank(_cut_clutter(image, rng.choice(clutter), scale, rng), 12)
        if icons and rng.random() < ICONS_ALONE and strip.used < WIDTH_PX - 60:
            strip.add_blank(_cut_icon(image, rng.choice(icons), scale, rng), rng.randint(8, 20))
        if _has_lone_o(row, piece) or not all(classes_of(c) or _script(c) for c in row.text[piece]):
            continue
        ink, edges = _cut(image, row, piece, icons, scale, rng)
        if _is_faint(ink, edges, row.spaced[piece]):
            continue
        start, index = 0, 0
        while index < len(edges):
            room = WIDTH_PX - strip.used
            whole = ink.shape[1] - start <= room
            stop = (
                len(edges)
                if whole
                else min(int(np.searchsorted(edges[:, 1], start + room - 1)), len(edges) - 1)
            )
            if whole or stop > index + 1:
                end = ink.shape[1] if whole else min(round(edges[stop - 1, 1]), start + room)
                strip.ink[:, strip.used : strip.used + max(end - start, 0)] = ink[:, start:end]
                for i, (x0, x1) in enumerate(
                    (edges[index:stop] - start + strip.used).tolist(), index
                ):
                    # The gap between two pieces looks like any wide space.
                    spaced = row.spaced[piece.start + i] if i > index else bool(strip.labels)
                    strip.add_glyph(row, piece.start + i, x0, x1, spaced)
                strip.used += end - start + rng.randint(8, 20)
                start, index = max(end, round(edges[min(stop, len(edges) - 1), 0]) - 4), stop
            elif not strip.used:
                break
            if not whole or strip.used > WIDTH_PX - 24:
                if len(strip.labels) <= MAX_LABELS:
                    yield strip.sample()
                strip = _Strip()


def _has_lone_o(row: Row, piece: slice) -> bool:
    """On a real screen a ring that stands alone is nearly always a zero."""
    gaps = [True, *row.spaced[piece][1:], True]
    return any(c in "OОΟ" and gaps[i] and gaps[i + 1] for i, c in enumerate(row.text[piece]))


def _is_penned(penned: Array, row: Row, piece: slice) -> bool:
    x0, y0, x1, y1 = (max(round(value), 0) for value in row.box(piece))
    part = penned[y0 + round(0.3 * row.size) : y1 - round(0.3 * row.size), x0:x1]
    return bool(part.size and np.count_nonzero(part) > PENNED_SHARE * len(part) * 3 * row.size)


def _is_faint(ink: Array, edges: Array, spaced: Array) -> bool:
    starts = edges[spaced | (np.arange(len(edges)) == 0), 0].clip(0, ink.shape[1] - 1).astype(int)
    return bool(np.maximum.reduceat(ink.max(axis=0).max(axis=1), starts).min() < LEGIBLE_LEVELS)


def _cut(
    image: Array, row: Row, piece: slice, icons: list[Box], scale: float, rng: Random
) -> tuple[Array, Array]:
    """Cut a line as imprecisely as the finder does. Also return its glyphs' edges in the crop."""
    size, edges = row.size * scale, row.edges[piece] * scale
    x0 = float(edges[0, 0]) - rng.uniform(0.15, 0.75) * size
    x1 = float(edges[:, 1].max()) + rng.uniform(0.15, 0.75) * size
    # A piece of a word ends where its neighbouring glyph begins.
    x0 = max(x0, float(row.edges[piece.start - 1, 1]) * scale) if piece.start else x0
    x1 = min(x1, float(row.edges[piece.stop, 0]) * scale) if piece.stop < len(row.text) else x1
    x1 = max(x1, x0 + 2)
    for left, top, right, bottom in icons if rng.random() < 0.4 else ():
        if top < row.y - 0.3 * row.size < bottom:
            x0 = (
                left * scale - 0.3 * size
                if -0.8 * size < x0 - right * scale < 0.5 * size and left * scale < x0
                else x0
            )
            x1 = (
                right * scale + 0.3 * size
                if -0.8 * size < left * scale - x1 < 0.5 * size and right * scale > x1
                else x1
            )
    doubt = 2 if len(edges) < 4 else 1
    y = row.y * scale + rng.gauss(0, 0.025 * size + 0.1) * doubt
    if not row.text[piece].strip(FLOATING) and rng.random() < 0.6:
        y, size = y - rng.uniform(0, 0.4) * size, size * rng.uniform(0.7, 1.05)
    line = crops.Baseline(x0, x1, y, size * (1 + rng.gauss(0, 0.04) * doubt))
    ink = crops.ink(crops.cut(image, line, stretch=rng.uniform(0.92, 1.08)))
    return ink, (edges - x0) * ink.shape[1] / (x1 - x0)


def _cut_icon(image: Array, box: Box, scale: float, rng: Random) -> Array:
    """Cut an icon as if the finder had taken it for a letter."""
    x0, y0, x1, y1 = (value * scale for value in box)
    size = max(x1 - x0, y1 - y0) * rng.uniform(0.8, 1.4)
    y = (y0 + y1) / 2 + size * rng.gauss(crops.MIDDLE_EMS, 0.06)
    room = size * rng.uniform(0.1, 0.35)
    return crops.ink(crops.cut(image, crops.Baseline(x0 - room, x1 + room, y, size)))


def _cut_clutter(image: Array, box: Box, scale: float, rng: Random) -> Array:
    x0, y0, x1, y1 = (value * scale for value in box)
    size = max(min(y1 - y0, 10 * scale) * rng.uniform(0.9, 1.8), SMALLEST_PX)
    x = rng.uniform(x0 - size / 2, (x0 + x1) / 2)
    y = rng.triangular(y0, y1) + size * crops.MIDDLE_EMS
    ink = crops.ink(crops.cut(image, crops.Baseline(x, min(x + 6 * size, x1 + 2), y, size)))
    return ink[:, :100]


def loss(
    outputs: list[Tensor],
    classes: Tensor,
    allowed: Tensor,
    targets: Tensor,
    counts: Tensor,
    styles: Tensor,
    scripts: Tensor,
) -> tuple[Tensor, dict[str, Tensor]]:
    """CTC over only the paths that give each character where it stands.

    That trains faster than free CTC, and makes the frames tell the worker where glyphs are.
    """
    characters, traits = outputs
    used = int(targets.max()) + 1
    own = characters.gather(2, classes[:, None, :used].expand(-1, FRAMES, -1))
    own = (own - characters.logsumexp(2, keepdim=True)).masked_fill(~allowed[..., :used], -25)
    mass = own.logsumexp(2, keepdim=True)  # PyTorch's CTC wants chances that add up to one
    frames = torch.full_like(counts, FRAMES)
    reading = functional.ctc_loss((own - mass).transpose(0, 1), targets, frames, counts, 0, "none")
    reading = reading - mass.sum(dim=(1, 2))
    bits = (styles[..., None] >> torch.arange(len(STYLES), device=styles.device) & 1).float()
    style = functional.binary_cross_entropy_with_logits(
        traits[..., : len(STYLES)], bits, reduction="none"
    )
    style = (style.sum(2) * (styles >= 0)).sum(1)
    script = functional.cross_entropy(
        traits[..., len(STYLES) :].transpose(1, 2), scripts, reduction="none"
    ).sum(1)
    parts = {"reading": reading, "style": style, "script": script}
    figures = {name: part.sum() / counts.sum() for name, part in parts.items()}
    figures["median"] = (reading / (counts + 1)).median()
    total = reading + 0.03 * style + 0.25 * script
    return torch.log1p(total / ILLEGIBLE) * ILLEGIBLE / 40, figures


#: A page gives some sixty samples in a few fonts. The pool must hold enough pages to mix those.
TASK = Task(Network, samples, loss, Exported, steps=50_000, batch=26, pool=16_000)
