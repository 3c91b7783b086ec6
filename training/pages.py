"""A rendered page and its truth, as it is stored between rendering and training."""

import pickle
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from unlimited_ocr_worker.arrays import Array

Box = tuple[float, float, float, float]


@dataclass
class Row:
    """Glyphs that follow each other on one baseline."""

    y: float
    size: float
    text: str
    #: For each glyph: its start and end, whether a space precedes it, and its styles as bits.
    edges: Array
    spaced: Array
    styles: Array

    def pieces(self, gap_ems: float) -> list[slice]:
        """Split at the gaps that are wider than this."""
        wide = self.edges[1:, 0] - self.edges[:-1, 1] > gap_ems * self.size
        cuts = [0, *(np.flatnonzero(wide) + 1).tolist(), len(self.text)]
        return [slice(a, b) for a, b in pairwise(cuts)]

    def box(self, piece: slice) -> Box:
        edges = self.edges[piece]
        return edges[0, 0], self.y - 0.85 * self.size, edges[-1, 1], self.y + 0.25 * self.size


@dataclass
class Page:
    png: bytes
    rows: list[Row]
    symbols: list[tuple[str, Box]]
    areas: list[tuple[str, Box]]
    rules: list[Box]
    #: What is partly hidden, and so neither right nor wrong to find.
    ignored: list[Box]

    def pixels(self) -> Array:
        image = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_COLOR_RGB)
        assert image is not None
        return image

    def save(self, path: Path) -> None:
        path.with_suffix(".part").write_bytes(pickle.dumps(self))
        path.with_suffix(".part").replace(path)

    @staticmethod
    def load(path: Path) -> Page:
        page: Page = pickle.loads(path.read_bytes())
        return page
