"""Make PNGs that another engine can read: opaque, upright and, for Unlimited-OCR, cheap.

That model stretches an image over the grid of 640 px tiles nearest to its aspect ratio, and pays
100 tokens a tile. An image that fills a small grid exactly gets that grid, and no distortion.
"""

from __future__ import annotations

import base64
from itertools import pairwise
from typing import TYPE_CHECKING

import cv2
import numpy as np

from .arrays import Array
from .picture import Picture

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.images import WirePiece, WirePrepared

TILE_PX = 640
MAX_TILES = 6
MAX_COLUMNS = 3
GRIDS = [(c, r) for c in range(1, MAX_TILES + 1) for r in range(1, MAX_TILES // c + 1)]
BLANK_LEVELS = 8  # the most that a channel varies over an image with nothing on it


def prepare(picture: Picture, turns: int, tiles: bool) -> WirePrepared:
    pixels = np.ascontiguousarray(np.rot90(picture.pixels, turns))
    height, width = pixels.shape[:2]
    if tiles:
        pieces = [_padded(pixels[a:b], a) for a, b in pairwise(_cuts(pixels))]
    else:
        png = None if picture.plain and not turns else _png(pixels)
        pieces = [{"png": png, "top": 0, "width": width, "height": height}]
    return {
        "size": [width, height],
        "whole": picture.size,
        "blank": _is_blank(pixels),
        "pieces": pieces,
    }


def _is_blank(pixels: Array) -> bool:
    spans = (cv2.minMaxLoc(plane)[:2] for plane in cv2.split(pixels))
    return all(high - low <= BLANK_LEVELS for low, high in spans)


def _cuts(pixels: Array) -> list[int]:
    """Return where to cut a tall page: at the calmest rows, which lie between lines."""
    height, width = pixels.shape[:2]
    columns = min(-(-width // TILE_PX), MAX_COLUMNS)
    band = int(MAX_TILES // columns * TILE_PX * max(width / (MAX_COLUMNS * TILE_PX), 1))
    if height <= max(1.3 * band, 1.8 * width):
        return [0, height]
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    busy = np.convolve(cv2.absdiff(grey, np.roll(grey, 1, axis=1)).sum(axis=1), np.ones(5), "same")
    cuts = [0]
    while height - cuts[-1] > band:
        end = cuts[-1] + band
        cuts.append(end - int(busy[end : end - band // 4 : -1].argmin()))
    return [*cuts, height]


def _padded(pixels: Array, top: int) -> WirePiece:
    height, width = pixels.shape[:2]

    def fit(grid: tuple[int, int]) -> float:
        return float(min(grid[0] * TILE_PX / width, grid[1] * TILE_PX / height, 1))

    columns, rows = grid = max(GRIDS, key=lambda grid: (round(fit(grid), 1), -grid[0] * grid[1]))
    scale = fit(grid)
    if scale < 1:
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    paper = np.median(np.concatenate([pixels[-1], pixels[:, -1]]), axis=0).tolist()
    below, right = rows * TILE_PX - pixels.shape[0], columns * TILE_PX - pixels.shape[1]
    canvas = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_CONSTANT, value=paper)
    return {
        "png": _png(canvas),
        "top": top,
        "width": canvas.shape[1] / scale,
        "height": len(canvas) / scale,
    }


def _png(pixels: Array) -> str:
    encoded = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1]
    return base64.b64encode(encoded.tobytes()).decode()
