"""Name the glyphs of a monospace grid from their pictures.

A glyph's place on the line rules out most characters, and since a screen draws a character the
same way each time, its twins vote on the rest.
"""

from __future__ import annotations

from concurrent.futures import Executor, Future
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from .recogniser import ASCII, TEXT_PX, Recogniser
from .strip import is_wide

#: Every glyph is pictured at this width, baseline and ascent.
CELL_PX = 12
BASELINE_PX = 19
ASCENT_PX = 17
TWIN = 0.985  # cosine between two drawings of one character; `l` and `1` stay below
SIBLING = 0.97  # near enough to share a second reading
LOOKALIKES = frozenset("O0oIl1|.,:;'\"`^~-_“”‘’")
SAME_SHAPE = "cosuvwxz"
_CAPITALS = frozenset("ABCDEFGHIJKLMNPQRSTUVWXYZ")
MAX_VOTERS = 3000


def _among(chars: str) -> Array:
    return np.array([c in chars for c in ASCII])


LOW, HIGH, FLOATING = _among(".,_"), _among("'\"`^*~"), _among("'\"`^*~-=+<>")
STANDING = ~_among("._'\"`^~-")


@dataclass
class Glyphs:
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
        dots = pictures > 0.45 * pictures.max(axis=(1, 2), keepdims=True)
        inked = np.asarray(dots.any(axis=2))
        top = (BASELINE_PX - inked.argmax(axis=1)) / ASCENT_PX
        bottom = (BASELINE_PX - TEXT_PX + inked[:, ::-1].argmax(axis=1)) / ASCENT_PX
        allowed = np.ones(self.odds.shape, bool)
        allowed[(top > 0.55) & (bottom < 0.1)] = STANDING
        allowed[(top < 0.36) & (bottom < 0.1)] = LOW
        allowed[bottom > 0.22] = FLOATING
        allowed[bottom > 0.55] = HIGH
        spread = dots.any(axis=1).sum(axis=1)
        allowed[top - bottom < 0.42] &= LOW | FLOATING
        allowed[(top > 0.8) & (bottom < -0.13)] &= ~_among("1")
        allowed[(top < 0.1) & (spread >= 7)] = _among("_")
        bars = dots.sum(axis=2) >= 7
        two = np.count_nonzero(np.diff(inked, axis=1), axis=1) == 4
        equals = two & (bars.sum(axis=1) >= 0.8 * inked.sum(axis=1)) & (bottom > 0.05)
        allowed[equals] = _among("=")
        allowed[spread <= 4] &= ~_among("^~")
        # An upright line with no serif, hook or break is a bar: monospace letters all have one.
        unbroken = inked.sum(axis=1) >= (top - bottom) * ASCENT_PX - 0.5
        allowed[(top > 0.8) & unbroken & ~np.isin(self.chars, ["j"])] &= ~_among("j")
        body = dots[:, 8:14].sum(axis=2).min(axis=1)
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
