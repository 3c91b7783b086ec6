"""Run the recogniser over lines. They are laid end to end, so that short ones cost little."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..arrays import Array
from ..networks import own_model
from . import crops
from .crops import FRAME_PX, Baseline

#: Short strips stay in the processor's cache, and are shared evenly.
STRIP_PX, GAP_PX = 900, 11
#: Crops are widened, so that two thin letters have a frame between them.
WIDENED = 1.05


@dataclass(frozen=True)
class Frames:
    """What the recogniser made of each slice of one line."""

    place: Baseline
    crop: Array
    #: For each frame, the two likeliest classes and their chances.
    classes: Array
    chances: Array
    #: For each frame, the chance of each style and each script.
    styles: Array
    scripts: Array

    def x_of(self, frames: Array) -> Array:
        """Return where the middles of these frames lie in the image."""
        per_px = (self.place.x1 - self.place.x0) / self.crop.shape[1]
        return np.asarray(self.place.x0 + (frames + 0.5) * (FRAME_PX * per_px))


class Recogniser:
    def __init__(self, pool: Executor) -> None:
        self._session, self._pool = own_model("recogniser"), pool

    def read(self, image: Array, places: Sequence[Baseline]) -> Iterator[Frames]:
        """The caller cuts and decodes meanwhile. Threads that did would wait on each other."""
        jobs = [self._pool.submit(self._read, own, *_laid(image, own)) for own in _strips(places)]
        return (frames for job in jobs for frames in job.result())

    def _read(
        self, places: list[Baseline], cuts: list[Array], starts: list[int], strip: Array
    ) -> list[Frames]:
        characters, styles, scripts = (
            part[0] for part in self._session.run(None, {"pixels": strip})
        )
        classes, chances = _two_best(characters)
        styles, scripts = styles.repeat(2, axis=0), scripts.repeat(2, axis=0)
        spans = (
            slice(start // FRAME_PX, (start + crop.shape[1] + 1) // FRAME_PX)
            for start, crop in zip(starts, cuts)
        )
        return [
            Frames(place, crop, classes[span], chances[span], styles[span], scripts[span])
            for place, crop, span in zip(places, cuts, spans)
        ]


def _laid(image: Array, places: list[Baseline]) -> tuple[list[Array], list[int], Array]:
    cuts = [crops.cut(image, place, stretch=WIDENED) for place in places]
    starts = [0, *accumulate((crop.shape[1] + GAP_PX) // 4 * 4 for crop in cuts)]
    strip = np.zeros((1, crops.HEIGHT_PX, starts[-1], 3), np.uint8)
    for start, crop in zip(starts, cuts):
        strip[0, :, start : start + crop.shape[1]] = crops.ink(crop)
    return cuts, starts, strip


def _strips(places: Sequence[Baseline]) -> Iterator[list[Baseline]]:
    strip: list[Baseline] = []
    length = 0.0
    for place in places:
        strip.append(place)
        length += place.ems * crops.EM_PX + GAP_PX
        if length > STRIP_PX:
            yield strip
            strip, length = [], 0
    if strip:
        yield strip


def _two_best(characters: Array) -> tuple[Array, Array]:
    """The runner-up is sought only where the winner leaves it some chance."""
    classes, chances = (
        np.zeros((len(characters), 2), np.int16),
        np.zeros((len(characters), 2), np.float32),
    )
    frames = np.arange(len(characters))
    for rank in (0, 1):
        best = (characters[frames] if rank else characters).argmax(axis=1)
        classes[frames, rank], chances[frames, rank] = best, characters[frames, best]
        characters[frames, best] = 0
        frames = frames[chances[frames, rank] < 0.98]
    return classes, chances
