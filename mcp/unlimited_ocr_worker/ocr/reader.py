"""Read one image: choose the models and which way is up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from ..arrays import Array
from ..scene import Scene
from ..sight.marks import drawn_shapes, find_marks
from ..sight.stress import find_stress
from ..sight.symbols import with_states
from .alphabet import IDEOGRAPH
from .detector import Detector
from .lines import Line, usual_size
from .paddle import Paddle
from .photo import Photo, read_photo, sureness
from .screen import Screen, ScreenReader

#: The share of characters that our recogniser must be sure of, or PP-OCR is tried. It is the
#: better reader of paper, so a scan must be very clean to do without it.
SURE_ON_SCREEN, SURE_ON_PAPER = 0.42, 0.95
#: PP-OCR lacks the scripts that we only name. With more of them than this, it is not tried.
UNREAD_SHARE = 0.3
#: Print is at least this large in a scan: 9 points at 150 dpi.
SCANNED_PX = 18
#: Of a capture's pixels, more than this share equal their neighbours. A photo has grain.
FLAT_SHARE = 0.45
#: Greek, Cyrillic and jamo, which PP-OCR would confidently read as something else.
_OURS_ALONE = re.compile(r"[\u0370-\u052f\u1100-\u11ff]")


class Reader:
    def __init__(self, size: str, folder: Path, threads: int, max_side_px: int) -> None:
        cv2.setNumThreads(1)
        self._pool = ThreadPoolExecutor(threads)
        self._paddle = cache(partial(Paddle, size, folder))
        self._detector = cache(partial(Detector, size, folder, max_side_px))
        self._screens = ScreenReader(self._pool, threads, self._paddle)

    def read(self, image: Array, debug: Path | None = None) -> Scene:
        screen, turns, regions = self._screens.read(image), 0, None
        grainy, photo_lines = _is_grainy(image), None
        if not _is_good(screen, paper := grainy or _is_photocopy(screen)):
            photo = read_photo(image, self._detector(), self._paddle(), self._pool)
            regions = photo.regions
            if _is_better(photo, screen, paper):
                turns, photo_lines = photo.turns, photo.lines
            if turns:
                screen = self._screens.read(np.ascontiguousarray(np.rot90(image, turns)))
                # Vertical writing is now on its side, which only PP-OCR reads.
                if _is_good(screen, paper) and not _is_ideographic(photo.lines):
                    photo_lines = None
        size = usual_size(photo_lines or screen.lines)
        shapes = self._pool.submit(drawn_shapes, screen.image, screen.maps, size)
        if (lines := photo_lines) is None:
            lines = with_states(self._screens.settle(screen), () if grainy else screen.symbols)
        facts = find_marks(screen.image, screen.maps, lines, shapes.result())
        if is_screen := photo_lines is None and not grainy:
            facts += find_stress(screen.image, screen.maps, lines)
        if debug:
            from ..debug import write_stages

            write_stages(debug, screen, lines, photo_lines is None, turns)
        regions = len(lines) if regions is None else regions
        return Scene(
            screen.image, turns, is_screen, screen.maps, lines, screen.symbols, facts, regions
        )


def _is_grainy(image: Array) -> bool:
    rows = image[:: len(image) // 64 + 1, :, 1]
    return rows.shape[1] > 32 and bool((rows[:, 1:] == rows[:, :-1]).mean() < FLAT_SHARE)


def _is_photocopy(screen: Screen) -> bool:
    """A cleaned scan has no grain and no colour. Its letters are large, or else not smoothed."""
    rows = screen.image[:: len(screen.image) // 256 + 1]
    red, green, blue = cv2.split(rows)
    if max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) > 32:
        return False
    dark, grey, light = cv2.calcHist([green], [0], None, [3], [0, 256]).ravel()
    is_code = 2 * sum(line.mono > 0.5 for line in screen.lines) > len(screen.lines)
    is_large = usual_size(screen.lines) > SCANNED_PX
    return bool(dark < light and (is_large or (grey < 0.1 * dark and not is_code)))


def _is_good(screen: Screen, paper: bool) -> bool:
    lines = screen.lines
    # Lone glyphs, such as a chart's ticks and markers, say nothing either way.
    found = sum(place.ems for place in screen.maps.baselines if place.ems > 2)
    if sum(line.script_ems for line in lines if line.script) > UNREAD_SHARE * found:
        return True
    read = sum(len(word.text) for line in lines for word in line.words if len(word.text) > 2)
    ours_alone = sum(len(_OURS_ALONE.findall(line.text)) for line in lines) > max(read / 4, 7)
    needed = SURE_ON_PAPER if paper and not ours_alone else SURE_ON_SCREEN
    return sureness(lines) > needed * max(read, found, 3) and not _is_vertical(lines)


def _is_better(photo: Photo, screen: Screen, paper: bool) -> bool:
    """Our models saw little grain in training, and find letters in it."""
    if paper and not photo.regions:
        return True
    return sureness(photo.lines) > (0.9 if paper else 1.3) * sureness(screen.lines)


def _is_ideographic(lines: Sequence[Line]) -> bool:
    return sum(bool(IDEOGRAPH.search(line.text)) for line in lines) > len(lines) / 2


def _is_vertical(lines: Sequence[Line]) -> bool:
    """Columns of ideographs are found as rows that touch each other."""
    if not _is_ideographic(lines):
        return False
    size = median(line.place.size for line in lines)
    levels = sorted(line.place.y / size for line in lines)
    steps = [b - a for a, b in pairwise(levels) if b - a > 0.5]
    return len(steps) >= 3 and median(steps) < 1.15
