"""Settle the text of a monospace grid cell by cell.

The grid gives exact spaces and the number of glyphs. A glyph's place on the line rules out most
characters, and since a screen draws a character the same way each time, its twins vote on the rest.
"""

from __future__ import annotations

import re
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from .grid import Grid, has_ideographs
from .recogniser import ASCII, TEXT_PX, Glyph, Recogniser
from .spacing import space_words
from .strip import Strip, Word, is_wide

CELL_PX = 12
BASELINE_PX = 19
ASCENT_PX = 17
TWIN = 0.985  # cosine between two drawings of one character; `l` and `1` stay below
SIBLING = 0.97  # near enough to share a second reading
LOOKALIKES = frozenset("O0oIl1|.,:;'\"`^~-_“”‘’")
OUT_OF_CONTEXT = 0.3  # the weight of a glyph that was read with no letters around it
SAME_SHAPE = "cosuvwxz"
_CAPITALS = frozenset("ABCDEFGHIJKLMNPQRSTUVWXYZ")
MAX_VOTERS = 3000
UNREAD = Glyph("", 0, 0, 0, np.zeros(len(ASCII), np.float32))


def _among(chars: str) -> Array:
    return np.array([c in chars for c in ASCII])


LOW, HIGH, FLOATING = _among(".,_"), _among("'\"`^*~"), _among("'\"`^*~-=+<>")
STANDING = ~_among("._'\"`^~-")


@dataclass
class _Row:
    strip: Strip
    left: float
    #: The column of each glyph; the row's glyphs are `first` onwards in the grid's arrays.
    columns: Array
    first: int


def settle(grid: Grid, recogniser: Recogniser, pool: Executor) -> None:
    rows, pictures, odds, apart = [], [], [], []
    chars: list[str] = []
    confidences: list[float] = []
    for strip, baseline in grid.baselines.items():
        if has_ideographs(strip, grid.pitch, grid.ascent):
            space_words(strip, grid.pitch)
            _place(strip, grid, grid.cells(strip)[0], strip.box[2])
            continue
        left, cells = _cut(grid, strip, baseline)
        columns, source = _align(
            cells, (_centres(strip, grid) + strip.box[0] - left) / grid.pitch - 0.5
        )
        rows.append(_Row(strip, left, columns, len(chars)))
        pictures.append(cells[columns])
        steps = np.diff(columns, prepend=-2, append=len(cells) + 1) > 1
        gaps = np.pad(steps, 1, constant_values=True)
        apart.append(steps[:-1] & (steps[1:] | gaps[3:]) | steps[1:] & gaps[:-3])
        read = [strip.glyphs[i] if i >= 0 else UNREAD for i in source.tolist()]
        in_context = len(columns) > 3 and strip.height > 0.6 * grid.ascent
        weights = [
            1 if in_context or (len(read) > 1 and glyph.char in "234567890") else OUT_OF_CONTEXT
            for glyph in read
        ]
        odds.append(
            np.array([w * glyph.odds for w, glyph in zip(weights, read)]).reshape(-1, len(ASCII))
        )
        chars += [glyph.char for glyph in read]
        confidences += [glyph.confidence for glyph in read]
    glyphs = _Glyphs(
        np.concatenate(pictures),
        chars,
        np.array(confidences),
        np.concatenate(odds),
        np.concatenate(apart),
    )
    if chars:
        glyphs.vote(recogniser, pool)
        glyphs.tell_zeros()
    for row in rows:
        _write(row, glyphs, grid)


def _centres(strip: Strip, grid: Grid) -> Array:
    """Return each character's x: that of its ink where it stands alone, which is more exact."""
    xs = [
        (x0 + x1) / 2 if len(label) == 1 and x1 - x0 < 1.3 * grid.pitch else glyph.x
        for label, (x0, x1) in zip(strip.labels, strip.pieces.tolist())
        for glyph in label
    ]
    return np.array(xs)


def _cut(grid: Grid, strip: Strip, baseline: float) -> tuple[float, Array]:
    """Return the first cell's left edge, and the cells as pictures of one size and baseline."""
    left, count = grid.cells(strip)
    ink = strip.ink
    x_step, y_step = grid.pitch / CELL_PX, grid.ascent / ASCENT_PX
    if x_step > 1.2:
        ink = cv2.GaussianBlur(ink, (0, 0), 0.4 * x_step)
    x, y = left - strip.box[0], baseline - BASELINE_PX * y_step - strip.box[1]
    matrix = np.array([[x_step, 0, x + x_step / 2 - 0.5], [0, y_step, y + y_step / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    line = cv2.warpAffine(ink, matrix, (count * CELL_PX, TEXT_PX + 1), flags=flags)
    line[-2] = np.maximum(line[-2], line[-1])  # some fonts set the underscore very low
    cells = line[:-1].reshape(TEXT_PX, count, CELL_PX).transpose(1, 0, 2).copy()
    _erase_underlines(cells)
    return left, cells


def _erase_underlines(cells: Array) -> None:
    """Remove the rule under a link, which would turn its spaces into underscores."""
    below = cells[:, BASELINE_PX:]
    ruled = below.max(axis=1).min(axis=1) > 70
    lettered = cells[:, : BASELINE_PX - 3].max(axis=(1, 2)) > 100
    for match in re.finditer(b"\x01{3,}", ruled.tobytes()):
        span = slice(*match.span())
        if lettered[span].mean() > 0.6:
            floor = np.median(below[span], axis=0).max(axis=1, keepdims=True)
            below[span] = np.where(below[span] > 1.3 * floor + 20, below[span], 0)


def _align(cells: Array, xs: Array) -> tuple[Array, Array]:
    """Return the columns that hold glyphs, and the character read for each (or -1)."""
    centre = cells[:, :, 3:-3].max(axis=(1, 2))
    sure = centre > 110
    columns = np.flatnonzero(sure)
    if len(columns) == len(xs) and (abs(columns - xs) < 0.9).all():
        return columns, np.arange(len(xs))
    # Italics lean into the next cell, so a faint cell holds a glyph only if one was read there.
    columns = np.flatnonzero(cells[:, :, 2:-2].max(axis=(1, 2)) > 35)
    skip_cell = np.where(sure[columns], 0.8, 0.0)
    pair = (columns[:, None] - xs) ** 2 + np.where(sure[columns], 0, 0.4)[:, None]
    skipped = np.arange(len(xs) + 1) * 0.8
    costs = [skipped]
    for i in range(len(columns)):
        cost = costs[-1] + skip_cell[i]
        cost[1:] = np.minimum(cost[1:], costs[-1][:-1] + pair[i])
        costs.append(np.minimum.accumulate(cost - skipped) + skipped)
    source = np.full(len(columns), -1)
    i, j = len(columns), len(xs)
    while i and j:
        if abs(costs[i][j] - costs[i - 1][j - 1] - pair[i - 1, j - 1]) < 1e-6:
            source[i - 1] = j - 1
            i, j = i - 1, j - 1
        elif abs(costs[i][j] - costs[i - 1][j] - skip_cell[i - 1]) < 1e-6:
            i -= 1
        else:
            j -= 1
    kept = sure[columns] | (source >= 0)
    return columns[kept], source[kept]


@dataclass
class _Glyphs:
    pictures: Array
    chars: list[str]
    confidence: Array
    odds: Array
    #: Whether the glyph is in a word of one or two.
    apart: Array

    def vote(self, recogniser: Recogniser, pool: Executor) -> None:
        allowed = self._allowed()
        own = np.array([ASCII.find(c) if c else -1 for c in self.chars])
        # A faint stem can be missed, which leaves a P or a w looking like a quote.
        sure = np.flatnonzero(np.isin(self.chars, list("PFTY7vw")) & (self.confidence > 0.95))
        allowed[sure, own[sure]] = True
        native = np.array([c < "\x7f" or c in LOOKALIKES or is_wide(c) for c in self.chars])
        native |= (self.confidence < 0.7) | ~allowed[:, ASCII.index("a")]
        odds = self.odds.copy()
        for small, capital in ((ASCII.find(c), ASCII.find(c.upper())) for c in SAME_SHAPE):
            decided = allowed[:, small] != allowed[:, capital]
            odds[decided, small] = odds[decided, capital] = (
                odds[decided, small] + odds[decided, capital]
            )
        odds *= allowed
        trusted = (own >= 0) & (odds[np.arange(len(own)), own] > 0.98)
        asked = np.flatnonzero(native & ~trusted | np.isin(self.chars, list(LOOKALIKES)))
        vectors = self._vectors()
        voters = np.unique(
            np.concatenate([asked, np.arange(0, len(own), len(own) // MAX_VOTERS + 1)])
        )
        voters = voters[:: len(voters) // (2 * MAX_VOTERS) + 1]
        letters = [i for i in np.flatnonzero(trusted).tolist() if self.chars[i] in "adeghknpqt"]
        tally = np.zeros((len(asked), len(ASCII)), np.float32)
        for start in range(0, len(asked), 500):
            chunk = asked[start : start + 500]
            twins = (vectors[chunk] @ vectors[voters].T > TWIN).astype(np.float32)
            tally[start : start + 500] = (twins @ odds[voters] + odds[chunk]) / (
                twins.sum(axis=1, keepdims=True) + 1
            )
        tally *= allowed[asked]
        curly = np.isin(self.chars, list("“”‘’"))[asked] & (tally.max(axis=1) < 0.3)
        asked, tally = asked[~curly], tally[~curly]

        tried: dict[int, Future[Array]] = {}
        second = {}
        for row in np.flatnonzero(tally.max(axis=1) < 0.6).tolist():
            i = int(asked[row])
            twin = next((other for other in tried if vectors[other] @ vectors[i] > SIBLING), i)
            if twin == i:
                tried[i] = pool.submit(self._read_in_context, i, letters, recogniser)
            second[row] = tried[twin]
        for row, future in second.items():
            tally[row] += future.result() * allowed[asked[row]]
        cursors = self.pictures[asked, 4:-6, 3:-3].mean(axis=(1, 2)) > 230
        winners = (tally + allowed[asked]).argmax(axis=1)
        for i, winner, cursor in zip(asked.tolist(), winners.tolist(), cursors.tolist()):
            self.chars[i] = " " if cursor else ASCII[winner]
        measured = allowed[asked].sum(axis=1) == 1
        self.confidence[asked] = np.maximum(tally.max(axis=1, initial=0), measured).clip(max=1)

    def _vectors(self) -> Array:
        """Describe each glyph so that its place within a pixel hardly matters."""
        count = len(self.pictures)
        flat = cv2.GaussianBlur(
            self.pictures.reshape(-1, CELL_PX).astype(np.float32),
            (0, 0),
            0.7,
            borderType=cv2.BORDER_CONSTANT,
        )
        vectors = flat.reshape(count, -1)
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))

    def _allowed(self) -> Array:
        """Rule out characters by how high and how low the glyph reaches."""
        # A neighbour may lean into the cell's rim, but a wide glyph's own stem may stand there too.
        return self._allowed_by(self.pictures[:, :, 2:-2]) | self._allowed_by(self.pictures)

    def _allowed_by(self, pictures: Array) -> Array:
        peaks = pictures.max(axis=2)
        inked = peaks > 0.45 * peaks.max(axis=1, keepdims=True)
        top = (BASELINE_PX - inked.argmax(axis=1)) / ASCENT_PX
        bottom = (BASELINE_PX - TEXT_PX + inked[:, ::-1].argmax(axis=1)) / ASCENT_PX
        allowed = np.ones(self.odds.shape, bool)
        allowed[(top > 0.55) & (bottom < 0.1)] = STANDING
        allowed[(top < 0.36) & (bottom < 0.1)] = LOW
        allowed[bottom > 0.22] = FLOATING
        allowed[bottom > 0.55] = HIGH
        spread = (pictures > 0.45 * peaks.max(axis=1)[:, None, None]).any(axis=1).sum(axis=1)
        allowed[top - bottom < 0.42] &= LOW | FLOATING
        allowed[(top > 0.8) & (bottom < -0.13)] &= ~_among("1")
        allowed[(top < 0.1) & (spread >= 7)] = _among("_")
        bars = (pictures > 0.45 * peaks.max(axis=1)[:, None, None]).sum(axis=2) >= 7
        two = np.count_nonzero(np.diff(inked, axis=1), axis=1) == 4
        equals = two & (bars.sum(axis=1) >= 0.8 * inked.sum(axis=1)) & (bottom > 0.05)
        allowed[equals] = _among("=")
        allowed[spread <= 4] &= ~_among("^~")
        # An upright line with no serif, hook or break is a bar: monospace letters all have one.
        unbroken = inked.sum(axis=1) >= (top - bottom) * ASCENT_PX - 0.5
        allowed[(top > 0.8) & unbroken & ~np.isin(self.chars, ["j"])] &= ~_among("j")
        body = (pictures[:, 8:14] > 0.45 * peaks.max(axis=1)[:, None, None]).sum(axis=2).min(axis=1)
        bar = (
            (top - bottom > np.where(self.apart, 0.9, 1.15))
            & unbroken
            & (spread <= np.minimum(body + 1, 4))
        )
        allowed[bar & np.isin(self.chars, ["", *"lI1"])] = _among("|")
        # These letters differ from their capitals in size alone.
        small, tall = (
            (top - bottom)[np.isin(self.chars, list(letters)) & (bottom < 0.1)]
            for letters in ("aemnr", "ABDEFGHLNRT23456789")
        )
        if len(small) and len(tall) and np.median(tall) > 1.15 * np.median(small):
            middle, margin = (
                (np.median(tall) + np.median(small)) / 2,
                (np.median(tall) - np.median(small)) / 5,
            )
            allowed[top - bottom > middle + margin] &= ~_among(SAME_SHAPE + "a")
            allowed[top - bottom < middle - margin] &= ~_among(SAME_SHAPE.upper() + "0")
        return allowed

    def _read_in_context(self, index: int, letters: list[int], recogniser: Recogniser) -> Array:
        """Read a glyph between letters from the same screen; alone or in a row it is misread."""
        glyph, blank = self.pictures[index], np.zeros_like(self.pictures[index])
        a, b, c, d = [
            self.pictures[letters[k * len(letters) // 4]] if letters else blank for k in range(4)
        ]
        lines = ([a, b, glyph, c, d], [c, blank, glyph, blank, a])
        odds = np.zeros(len(ASCII), np.float32)
        for line in lines:
            wide = cv2.resize(np.hstack(line), (80, TEXT_PX))
            odds += recogniser.odds_between(wide, 36, 44) / len(lines)
        return odds

    def tell_zeros(self) -> None:
        """Where the font dots or slashes its zero, that decides between `0` and `O`."""
        rounds = np.flatnonzero(np.isin(self.chars, ["0", "O"]))
        fills = np.array([_centre_fill(self.pictures[i]) for i in rounds])
        zeros = fills[[self.chars[i] == "0" or fill > 0.55 for i, fill in zip(rounds, fills)]]
        if len(zeros) and (usual := np.percentile(zeros, 75)) > 0.3:
            for i, fill in zip(rounds.tolist(), fills.tolist()):
                beside = "".join(self.chars[max(i - 2, 0) : i] + self.chars[i + 1 : i + 2])
                if self.chars[i] == "O" and sum("G" <= c <= "Z" for c in beside) >= 2:
                    continue  # a spaced-out heading fits a grid, though its font is another
                # Blur and italics leave some rings in doubt; those go with their neighbours.
                lean = 0.2 * (
                    any(c in "123456789" for c in beside) - any(c in _CAPITALS for c in beside)
                )
                self.chars[i], self.confidence[i] = (
                    "0" if fill > (0.55 - lean) * usual else "O",
                    0.99,
                )


def _centre_fill(picture: Array) -> float:
    """Return the ink at the middle of a ring, as a share of the ink of its sides."""
    band = picture[7:14].astype(np.float32)
    centre = band.sum(axis=0) @ np.arange(CELL_PX) / max(band.sum(), 1)
    middle = cv2.getRectSubPix(band, (1, 7), (float(centre), 3.0))
    return float(np.sort(middle, axis=None)[-3:].mean() / (band.mean(axis=0).max() + 1))


def _write(row: _Row, glyphs: _Glyphs, grid: Grid) -> None:
    strip, span = row.strip, slice(row.first, row.first + len(row.columns))
    line = [" "] * (int(row.columns.max(initial=0)) + 1)
    confidence = np.ones(len(line))
    confidence[row.columns] = glyphs.confidence[span]
    for column, char in zip(row.columns.tolist(), glyphs.chars[span]):
        line[column] = char
    text = "".join(line)
    strip.words = [
        Word(
            m[0],
            row.left + m.start() * grid.pitch,
            row.left + m.end() * grid.pitch,
            float(confidence[m.start() : m.end()].min()),
        )
        for m in re.finditer(r"\S+", text)
    ]
    strip.text = text.strip()
    if strip.words:
        _place(strip, grid, strip.words[0].x0, strip.words[-1].x1)


def _place(strip: Strip, grid: Grid, left: float, right: float) -> None:
    """Report the strip's cells, not its ink, so that layout can count columns and rows."""
    baseline = grid.baselines[strip]
    strip.outline = left, baseline - grid.ascent, right, baseline + 0.25 * grid.ascent
    strip.pitch = grid.pitch
