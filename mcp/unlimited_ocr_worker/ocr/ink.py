"""Lift a run of text off its background, as ink from 0 (none) to 255 (full).

Ink is the distance from the local background colour, so dark themes, coloured tokens,
selections and gradients all give the same black-on-white line.
"""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Array, Box, kernel, runs

SAME_COLOUR = 12  # levels
LARGE_PX = 32
NOISE = 0.12  # share of full ink that is taken for noise


def lift(image: Array, box: Box, foreign: Array) -> tuple[Array, Array]:
    """Return the ink inside `box`, and the distance that it was stretched from.

    `foreign` flags the pixels that belong to other lines.
    """
    x0, y0, x1, y1 = box
    height = y1 - y0
    crop = image[y0:y1, x0:x1]
    surround = image[max(y0 - 1, 0) : y1 + 1, max(x0 - height // 3, 0) : x1 + height // 3]
    # On a gradient, the one colour of big bold letters is commoner than any behind them.
    colour = _usual_colour(surround if height < LARGE_PX else surround[[0, 1, -1]])
    distance = _distance(crop, (*colour.tolist(), 0))
    if _has_other_background(distance):
        distance = _distance_by_column(crop, colour)
    distance[foreign] = 0
    peaks = distance.max(axis=0)
    strongest = max(float(peaks.max()), 1.0)
    # Each token is stretched by its own contrast, so that dim comments come out as dark as code.
    near, far = (cv2.dilate(peaks[None], kernel(1, reach)) for reach in (height // 3, height))
    local = np.maximum(near.astype(np.float32), np.float32(0.62) * far)
    local = np.maximum(
        cv2.blur(local, (max(height // 4, 1), 1)), max(0.25 * strongest, min(strongest, 20))
    )
    ink = (distance * (1 / local) - NOISE) * (255 / (1 - NOISE))
    return np.asarray(ink.clip(0, 255), np.uint8), distance


def erase_corners(ink: Array) -> None:
    """Erase the page where it shows around the rounded corner of a button or a chat bubble."""
    height, width = ink.shape
    if not 12 <= height <= width:
        return
    for y, x, down, right in ((0, 0, 1, 1), (0, -1, 1, -1), (-1, 0, -1, 1), (-1, -1, -1, -1)):
        corner = ink[y::down, x::right][: height // 2, : height // 2]
        # No glyph fills a corner and then leaves the whole of the diagonal blank.
        filled = corner[:2, :2].min() > 60 and corner[0, 2] > 60 and corner[2, 0] > 60
        if down == right == -1:  # the one corner with no margin, where a stop or a `]` may stand
            filled &= (
                corner[0, 4] > 60 and corner[4, 0] > 60 and corner[3, 3] < 60 and corner[-1, 0] < 60
            )
        if filled and corner.diagonal()[height // 4 :].max() < 60:
            mask = np.zeros((height + 2, width + 2), np.uint8)
            cv2.floodFill(
                ink.copy(),
                mask,
                (x % width, y % height),
                (0,),
                (int(corner[0, 0]) - 40,),
                (255,),
                8 | cv2.FLOODFILL_FIXED_RANGE,
            )
            if not mask[1:-1, 1:-1][y::down, x::right][:, height // 2 :].any():
                ink[cv2.dilate(mask[1:-1, 1:-1], kernel(3, 3)) > 0] = 0


def _usual_colour(pixels: Array) -> Array:
    step = max(pixels.shape[1] // 100, 1)
    sample = np.ascontiguousarray(pixels[:, ::step]).reshape(-1, 1, 3)
    grey = cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY).ravel()
    level = np.convolve(np.bincount(grey, minlength=256), [1, 2, 3, 2, 1], "same").argmax()
    members = sample[abs(grey.astype(np.int16) - level) <= 2, 0]
    return np.asarray(np.sort(members, axis=0)[len(members) // 2])


def _distance(crop: Array, background: Array | tuple[int, ...]) -> Array:
    """Weigh the channels as the eye does: colour fringes count little, and hues never cancel."""
    return cv2.cvtColor(cv2.absdiff(crop, background), cv2.COLOR_RGB2GRAY)  # type: ignore[arg-type]


def _has_other_background(distance: Array) -> bool:
    height, width = distance.shape
    if height < 8 or width < 0.4 * height:
        return False
    off = distance > SAME_COLOUR // 2
    solid = off[1:-1].all(axis=0)
    rim = off[:2].any(axis=0) & off[-2:].any(axis=0)
    return any(
        np.diff(runs(np.asarray(flags))).max(initial=0) >= share * height
        for flags, share in ((solid, 0.4), (rim, 0.9))
    )


def _distance_by_column(crop: Array, usual: Array) -> Array:
    """Give each column the background that covers most of it, among those seen close by."""
    height, width = crop.shape[:2]
    size = max(round(0.35 * height), 4)
    count = -(-width // size)
    cells = np.pad(crop, ((0, 0), (0, count * size - width), (0, 0)), "edge")
    cells = cells.reshape(height, count, size, 3).astype(np.int16)
    # A background fills a whole row of its cell both above and below the glyphs.
    flat = (cells.max(axis=2) - cells.min(axis=2)).max(axis=2) <= SAME_COLOUR
    rim = max(height // 5, 3)
    colours = np.tile(usual.astype(np.int16), (count, 1))
    best = np.zeros(count)
    # The bars of big letters fill rows too, but not the top one.
    for row in (*range(rim), height - 1) if height < LARGE_PX else (0,):
        candidate = cells[row, :, size // 2]
        match = abs(cells - candidate[:, None]).max(axis=3) <= SAME_COLOUR
        filled = match.all(axis=2) & flat
        cover = match.mean(axis=(0, 2)) * (filled[:rim].any(axis=0) & filled[-rim:].any(axis=0))
        better = cover > np.maximum(best, 0.3)
        colours[better], best[better] = candidate[better], cover[better]
    known = np.flatnonzero(best)
    if not len(known):
        return _distance(crop, (*usual.tolist(), 0))
    # Cells that straddle a border or hold a tall glyph have no colour of their own.
    centres, columns = (known + 0.5) * size, np.arange(width)
    after = np.searchsorted(centres, columns)
    options = [colours[known[index.clip(0, len(known) - 1)]] for index in (after - 1, after)]
    options.append(np.tile(usual.astype(np.int16), (width, 1)))
    weights = np.ones((height, 1))
    weights[1:rim] = weights[-rim:-1] = 3
    votes = np.array(
        [((abs(crop - o).max(axis=2) <= SAME_COLOUR) * weights).sum(axis=0) for o in options]
    )
    votes[2] *= (votes[:2].max(axis=0) < 0.15 * weights.sum()) | (votes[2] > 0.9 * weights.sum())
    background = np.stack(options)[votes.argmax(axis=0), columns].astype(np.uint8)
    distance = _distance(crop, np.ascontiguousarray(np.broadcast_to(background, crop.shape)))
    # Where a highlight is lower than the line, the page shows above and below it.
    page = abs(crop - usual.astype(np.int16)).max(axis=2) <= SAME_COLOUR
    distance[np.logical_and.accumulate(page) | np.logical_and.accumulate(page[::-1])[::-1]] = 0
    return distance
