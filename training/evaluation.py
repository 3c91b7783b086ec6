"""Score exported models, through the worker's reader, on fonts and libraries kept from training."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from unlimited_ocr_worker import networks
from unlimited_ocr_worker.ocr.alphabet import STATES
from unlimited_ocr_worker.ocr.reader import Reader
from unlimited_ocr_worker.report import report

from .classes import VARIANTS, classes_of
from .pages import Page, Row

CONTROLS = STATES[1:7]
#: The words of a line that is clipped by its pane are not scored.
CLIPPED_PX = 30
#: A state is written this near the middle of its control, at most.
CONTROL_PX = 10
_FOLDED = str.maketrans(VARIANTS)


def evaluate(folder: Path, pages: Path) -> None:
    networks.OWN = folder
    reader, tally = Reader("small", folder, 2, 1600), Counter[str]()
    for path in sorted(pages.glob("*.page")):
        page = Page.load(path)
        words = [
            word
            for block in report(reader.read(page.pixels()))["blocks"]
            for word in block["words"]
        ]
        boxes = np.array([word[1] for word in words]).reshape(-1, 4)
        for wanted, x, y in _truth(page):
            reach = CONTROL_PX if wanted in CONTROLS else 2
            near = (
                (boxes[:, 0] - reach <= x)
                & (x <= boxes[:, 2] + reach)
                & (boxes[:, 1] <= y)
                & (y <= boxes[:, 3])
            )
            found = [words[index] for index in np.flatnonzero(near)]
            right = any(wanted in (word[0], word[0].replace("^", "")) for word in found)
            named = any(word[3] is not None for word in found)
            if wanted in CONTROLS:
                other = any(word[0] in CONTROLS for word in found)
                tally.update(
                    {"controls": 1, "controls right": right, "controls wrong": other and not right}
                )
            else:
                tally.update({"words": 1, "right": right, "right and named": right and named})
                tally.update({"wrong": not right, "wrong and named": named and not right})
    for part, whole in [
        *[("right", "words"), ("wrong and named", "wrong"), ("right and named", "right")],
        *[("controls right", "controls"), ("controls wrong", "controls")],
    ]:
        print(f"{part}: {tally[part] / max(tally[whole], 1):.2%} of {tally[whole]} {whole}")


def _truth(page: Page) -> list[tuple[str, float, float]]:
    """Return each word and each control's state, with its middle."""
    states = [(s, (b[0] + b[2]) / 2, (b[1] + b[3]) / 2) for s, b in page.symbols if s in CONTROLS]
    return states + [word for row in page.rows for word in _words(row, page)]


def _words(row: Row, page: Page) -> list[tuple[str, float, float]]:
    cuts = [0, *np.flatnonzero(row.spaced).tolist(), len(row.text)]
    hidden = [box for box in page.ignored if box[1] < row.y and box[3] > row.y - row.size]
    words = []
    for a, b in pairwise(cuts):
        x0, x1, text = row.edges[a, 0], row.edges[b - 1, 1], row.text[a:b]
        clipped = any(box[0] < x1 + CLIPPED_PX and box[2] > x0 - CLIPPED_PX for box in hidden)
        if all(map(classes_of, text)) and any(map(str.isalnum, text)) and not clipped:
            words.append((text.translate(_FOLDED), (x0 + x1) / 2, row.y - 0.3 * row.size))
    return words
