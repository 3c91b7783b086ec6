"""Read one image: choose how to find its lines and which way is up, then report them."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..arrays import Array, Box
from .cells import settle
from .detector import Detector, slant
from .edges import Edges, find_edges, steps
from .grid import find_grids
from .ink import erase_corners, lift
from .labelling import label_strips
from .lines import MIN_HEIGHT_PX, find_lines
from .medium import find_pictures, is_crooked, is_grainy, is_printed
from .paper import read_quad
from .recogniser import Recogniser
from .sifting import missed_share, sift, unread
from .spacing import space_words
from .strip import Strip, trimmed

GOOD = 0.8  # the share of ink that a page read the right way up accounts for, and more
SAMPLE_LINES = 6


@dataclass
class _Found:
    strips: list[Strip]
    unit: float
    rules: list[list[int]] = field(default_factory=list)
    #: The angle that the lines run at, in radians.
    slant: float = 0.0

    @cached_property
    def ink(self) -> tuple[float, float]:
        """The length of the strips that was read well, and their whole length, in line heights."""
        strips = [s for s in self.strips if s.height >= 0.6 * self.unit]
        lengths = np.array([s.width / max(s.height, self.unit) for s in strips])
        # One or two characters can be made out of any shape, either way up.
        read = np.array([(1 - missed_share(s)) * min(len(s.chars) / 3, 1) for s in strips])
        return float(lengths @ read), float(lengths @ np.maximum(read, np.minimum(lengths / 2, 1)))

    @property
    def regions(self) -> int:
        """How many strips may be writing, in any script or hand. A rule or a speck is none."""
        return sum(s.height >= MIN_HEIGHT_PX and s.most_stems > 1.5 for s in self.strips)

    @property
    def quality(self) -> float:
        return self.ink[0] / max(self.ink[1], 0.01)


class Reader:
    def __init__(self, size: str, cache: Path, threads: int, max_side_px: int) -> None:
        cv2.setNumThreads(threads)
        self._detector_args = size, cache, max_side_px
        self._pool = ThreadPoolExecutor(threads)
        self._load = partial(self._pool.submit, Recogniser, size, cache)
        self._loading = self._load()

    @property
    def _recogniser(self) -> Recogniser:
        try:
            return self._loading.result()
        except Exception:  # the cause, such as a full disk, may be gone by the next request
            self._loading = self._load()
            raise

    @cached_property
    def _detector(self) -> Detector:
        return Detector(*self._detector_args)

    def read(self, image: Array) -> dict[str, Any]:
        """Return the page in the form of the JSONL protocol.

        Its boxes are those of the image after `turns` quarter turns anticlockwise. `regions`
        counts the places that may hold writing, read or not.
        """
        found, turns = self._by_pixels(image), 0
        regions = found.regions if found else 0
        if not found or found.quality < GOOD or found.ink[0] < 1.5:
            other, other_turns = self._by_detector(image)
            regions = other.regions
            if not found or (other.ink[0] > 1.15 * found.ink[0] and other.quality > found.quality):
                found, turns = other, other_turns
                image = np.ascontiguousarray(np.rot90(image, turns))
                if turns and (again := self._by_pixels(image)) and again.quality >= GOOD:
                    found = again
        return self._report(found, image, turns) | {"regions": regions}

    def _by_pixels(self, image: Array) -> _Found | None:
        """Read a screen capture. Return None for a photo or a scan, whose edges are not crisp."""
        dx, dy = steps(image)
        step = cv2.max(dx, dy)
        if is_grainy(step):
            return None
        pictures = find_pictures(step)
        edges = find_edges(dx, dy, step)
        del dx, dy, step
        boxes, owner = find_lines(edges)
        if is_crooked(boxes, owner, edges):
            return None
        lifted = _lifted(image, edges, boxes, owner)
        longest = list(islice(lifted, SAMPLE_LINES + 2))
        if is_printed(longest, edges.unit):
            return None
        strips = label_strips(chain(longest, lifted), edges.unit, self._recogniser, self._pool)
        found = _Found(strips, edges.unit, [*edges.across.tolist(), *edges.down.tolist()])
        del edges
        for box in pictures:
            found.strips = self._with_picture(found.strips, image, box)
        return found

    def _with_picture(self, strips: list[Strip], image: Array, box: Box) -> list[Strip]:
        """Replace what was made of a picture's edges by the lines that the detector finds on it."""
        x0, y0, x1, y1 = box
        quads = [
            quad + np.array([x0, y0])
            for quad in self._detector.find(image[y0:y1, x0:x1], self._pool)
        ]
        inside = {
            s for s in strips if s.box[0] < x1 and s.box[2] > x0 and s.box[1] < y1 and s.box[3] > y0
        }
        good = [s for s in inside if len(s.chars) >= 3 and missed_share(s) < 0.05]
        quads = [quad for quad in quads if not any(_covers(s.box, quad) for s in good)]
        added = self._read_quads(image, quads).strips
        return [s for s in strips if s not in inside or s in good] + added

    def _by_detector(self, image: Array) -> tuple[_Found, int]:
        quads = self._detector.find(image, self._pool)
        sides = np.array(
            [np.linalg.norm(quad[[1, 3]] - quad[0], axis=1) for quad in quads]
        ).reshape(-1, 2)
        standing = (
            sides[sides[:, 1] > 2 * sides[:, 0], 1].sum()
            > sides[sides[:, 0] > 2 * sides[:, 1], 0].sum()
        )
        longest = np.argsort(-sides.max(axis=1))[:SAMPLE_LINES]
        scores = {}
        for turns in (1, 3) if standing else (0, 2):
            sample = [_turned(quads[i], turns) for i in longest]
            scores[turns] = self._read_quads(image, sample).ink[0] * (1 if turns < 2 else 0.8)
        turns = max(scores, key=lambda key: scores[key])
        upright = np.ascontiguousarray(np.rot90(image, turns))
        quads = [_carried(_turned(quad, turns), image, turns) for quad in quads]
        return self._read_quads(upright, quads), turns

    def _read_quads(self, image: Array, quads: list[Array]) -> _Found:
        angle = slant(quads)
        read = partial(read_quad, self._recogniser, image)
        strips = list(filter(None, self._pool.map(read, quads)))
        unit = float(np.median([0.7 * s.height for s in strips])) if strips else 1
        return _Found(strips, unit, slant=angle)

    def _report(self, found: _Found, image: Array, turns: int) -> dict[str, Any]:
        for grid in find_grids([s for s in found.strips if s.corners is None]):
            settle(grid, self._recogniser, self._pool)
        for strip in found.strips:
            if not strip.pitch:
                space_words(strip)
        missed = unread(found.strips, found.unit)
        return {
            "size": [image.shape[1], image.shape[0]],
            "turns": turns,
            "blocks": [strip.report(found.slant) for strip in sift(found.strips, found.unit)],
            "rules": found.rules,
            "unread": [strip.report(0)["box"] for strip in missed],
        }


def _lifted(image: Array, edges: Edges, boxes: Array, owner: Array) -> Iterator[Strip]:
    for index in np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable").tolist():
        x0, y0, x1, y1 = boxes[index].tolist()
        if y1 < len(image):  # the tail of a comma can be too faint to make an edge
            differs = cv2.absdiff(image[y1 : y1 + 1, x0:x1], (*image[y0, x0].tolist(), 0)) > 25  # type: ignore[call-overload]
            y1 += 0 < np.count_nonzero(differs) < 0.2 * differs.size
        owners = owner[edges.labels[y0:y1, x0:x1]]
        ink, tone = lift(image, (x0, y0, x1, y1), (owners != index) & (owners >= 0))
        if y1 - y0 > 1.3 * edges.unit:
            erase_corners(ink)
        if strip := trimmed(ink, tone, x0, y0):
            yield strip


def _covers(box: Box, quad: Array) -> bool:
    (x0, y0), (x1, y1) = quad.min(axis=0), quad.max(axis=0)
    return bool(
        box[1] < (y0 + y1) / 2 < box[3] and min(box[2], x1) - max(box[0], x0) > 0.5 * (x1 - x0)
    )


def _turned(quad: Array, turns: int) -> Array:
    """Start the corners at what is the line's top left once the image is turned anticlockwise."""
    return np.roll(quad, -turns, axis=0)


def _carried(quad: Array, image: Array, turns: int) -> Array:
    """Return where the corners lie once the image is turned anticlockwise."""
    height, width = image.shape[:2]
    for _ in range(turns):
        quad, height, width = np.stack([quad[:, 1], width - quad[:, 0]], axis=1), width, height
    return quad
