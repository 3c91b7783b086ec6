"""Make up what the stages of the screen reader hand to each other."""

import re

import numpy as np

from unlimited_ocr_worker.ocr.alphabet import AREAS, CHARACTERS, SCRIPTS, STYLES
from unlimited_ocr_worker.ocr.crops import EM_PX, MIDDLE_EMS, USUAL_PX, Baseline
from unlimited_ocr_worker.ocr.finder import Maps
from unlimited_ocr_worker.ocr.lines import Line, Word
from unlimited_ocr_worker.ocr.recogniser import Frames


def line(text, x=0, y=20, chance=1.0, other=None, styles=(), **more):
    """Each character is 8 px wide."""
    words = (
        Word(
            found[0],
            [x + 8 * i + 4 for i in range(*found.span())],
            chance,
            other,
            frozenset(styles),
        )
        for found in re.finditer(r"\S+", text)
    )
    return Line(Baseline(x, x + 8 * len(text), y, 14), tuple(words), **more)


def blank_maps(width=640, height=400):
    rows, columns = height // 4, width // 4
    lines = np.zeros((3, 2 * rows, columns), np.float32)
    lines[0] = -9
    areas = np.full((len(AREAS), rows, columns), -9, np.float32)
    return Maps(lines, areas, np.zeros((4, rows, columns), np.float32), 4)


def maps_with_bands(places):
    maps = blank_maps()
    ys, xs = (np.indices(maps.lines.shape[1:]) + 0.5) * [[[2]], [[4]]]
    for place in places:
        drop = (place.y_at(xs) - ys) / place.size - MIDDLE_EMS
        band = (abs(drop) < 0.2) & (xs > place.x0) & (xs < place.x1)
        maps.lines[0][band], maps.lines[1][band] = 5, drop[band]
        maps.lines[2][band] = np.log(place.size / USUAL_PX)
    return maps


def frames_of(path, runners_up=(), raised=()):
    """`path` has a character for each frame, and a full stop for a blank."""
    classes, chances = np.zeros((len(path), 2), int), np.zeros((len(path), 2))
    classes[:, 0], chances[:, 0] = [CHARACTERS.index(c) for c in path.replace(".", "\0")], 1
    for frame, (character, chance) in dict(runners_up).items():
        classes[frame, 1], chances[frame] = CHARACTERS.index(character), (1 - chance, chance)
    styles, scripts = np.zeros((len(path), len(STYLES))), np.zeros((len(path), len(SCRIPTS)))
    styles[list(raised), STYLES.index("raised")], scripts[:, 0] = 1, 1
    crop = np.zeros((24, 2 * len(path), 3), np.uint8)
    return Frames(Baseline(0, 2 * len(path), 20, EM_PX), crop, classes, chances, styles, scripts)
