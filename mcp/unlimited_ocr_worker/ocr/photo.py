"""Read a photo, a rough scan or a turned page with PP-OCR, and find which way is up."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from unicodedata import normalize

import cv2
import numpy as np

from ..arrays import Array
from . import crops
from .alphabet import IDEOGRAPH
from .crops import Baseline
from .detector import Detector
from .lines import Line
from .paddle import HEIGHT_PX, Paddle
from .vertical import set_upright

SAMPLE_LINES = 5
#: A page is seldom upside down, and digits read both ways.
UPSIDE_DOWN_ODDS = 0.8
#: PP-OCR makes characters of any shape, but is not sure of them.
LEAST_CHANCE = 0.5
#: More places than this are a texture or a plot, and only the longest are read.
MOST_LINES = 600


@dataclass(frozen=True)
class Photo:
    #: The quarter turns anticlockwise that make it upright. The lines are in the turned image.
    turns: int
    lines: list[Line]
    #: How many places may hold writing, read or not.
    regions: int


def read_photo(image: Array, detector: Detector, paddle: Paddle, pool: Executor) -> Photo:
    quads = sorted(detector.find(image, pool), key=lambda quad: -max(_sides(quad)))[:MOST_LINES]
    standing = sum(h * (h > 2 * w) - w * (w > 2 * h) for w, h in map(_sides, quads)) > 0

    def read(some: Sequence[Array], turns: int) -> list[Line]:
        upright = np.ascontiguousarray(np.rot90(image, turns))
        return list(
            pool.map(
                lambda quad: _read(paddle, upright, _turned(quad, image, turns), turns == 1), some
            )
        )

    samples = {
        turns: read(quads[:SAMPLE_LINES], turns) for turns in ((1, 3) if standing else (0, 2))
    }
    turns = max(samples, key=lambda n: sureness(samples[n]) * (UPSIDE_DOWN_ODDS if n >= 2 else 1))
    lines = samples[turns] + read(quads[SAMPLE_LINES:], turns)
    kept = [
        line
        for line in lines
        if any(word.chance > LEAST_CHANCE for word in line.words) or len(line.text) > 3
    ]
    regions = sum(any(map(str.isalnum, line.text)) for line in lines)
    return Photo(turns if kept else 0, kept, regions)


def sureness(lines: Sequence[Line]) -> float:
    """Count the characters that are likely right. One or two can be made of any shape."""
    words = [word for line in lines for word in line.words]
    parts = ((part, w.chance ** min(8 / len(w.text), 2)) for w in words for part in w.text.split())
    # A Hangul syllable is three characters, but one shape.
    return sum(c * len(p) for p, c in parts if len(p) > 2 and len(normalize("NFC", p)) > 1)


def _sides(quad: Array) -> tuple[float, float]:
    width, height = np.linalg.norm(quad[[1, 3]] - quad[0], axis=1).tolist()
    return max(width, 2), max(height, 2)


def _turned(quad: Array, image: Array, turns: int) -> Array:
    """Return the corners, from the line's top left, once the image is turned anticlockwise."""
    height, width = image.shape[:2]
    for _ in range(turns):
        quad, height, width = np.stack([quad[:, 1], width - quad[:, 0]], axis=1), width, height
    return np.roll(quad, -turns, axis=0)


def _read(paddle: Paddle, image: Array, quad: Array, was_standing: bool) -> Line:
    width, height = _sides(quad)
    corners = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), corners)
    crop = cv2.warpAffine(
        image, matrix, (round(width), round(height)), borderMode=cv2.BORDER_REPLICATE
    )
    if height > 3 * width:  # vertical writing; a lone narrow character is not this tall
        crop, was_standing = np.ascontiguousarray(np.rot90(crop)), True
    size = max(round(crop.shape[1] * HEIGHT_PX / len(crop)), 8), HEIGHT_PX
    crop = cv2.resize(
        crop, size, interpolation=cv2.INTER_AREA if len(crop) > HEIGHT_PX else cv2.INTER_LINEAR
    )
    (x0, y0), (x1, y1) = (
        quad[[0, 1]] + (quad[3] - quad[0]) * crops.BASELINE_PX / crops.HEIGHT_PX
    ).tolist()
    x1 = max(x1, x0 + 1)
    place = Baseline(x0, x1, y0, height * crops.EM_PX / crops.HEIGHT_PX, (y1 - y0) / (x1 - x0))
    readings = [Line(place, paddle.read_crop(crop, place))]
    if was_standing and IDEOGRAPH.search(readings[0].text):
        readings.append(Line(place, paddle.read_crop(set_upright(crop), place)))
    return max(readings, key=lambda line: sureness([line]))
