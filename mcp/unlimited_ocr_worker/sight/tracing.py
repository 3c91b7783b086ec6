"""Follow an arrow from its head back to the node that it leaves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, components
from ..ocr.lines import Edges
from ..pixels import area, covers, grown, holds, inside, middle, window
from .arrows import Head, sample, strokes
from .nodes import Node

#: Looking this far ahead carries the trace over dashes, and straight through crossings.
AHEAD_EMS = 1.25
#: An edge that is level or upright for this share of its way is followed with a shorter look.
SQUARE_SHARE, NEAR_EMS = 0.65, 0.55
#: A trace that is longer than this many times the image's width and height has lost its way.
LONGEST = 1.5
SAMPLES, STEP_SAMPLES = 16, 4
#: With less than this share of the ink that it began with, the line has ended.
LOST = 0.42
#: Behind a label a line turns by less than this, in radians. Ink further round is another line's.
HIDDEN_TURN = 0.9
#: The arcs to try, by how far they turn at once and how far they bend on the way, in radians.
_TURN, _BEND = (
    a.ravel() for a in np.meshgrid(np.linspace(-0.6, 0.6, 21), np.linspace(-1.2, 1.2, 9))
)
_HEADINGS = np.exp(1j * (_TURN[:, None] + _BEND[:, None] * np.arange(1, SAMPLES + 1) / SAMPLES))
_ARCS = np.cumsum(_HEADINGS, axis=1) / SAMPLES
_COSTS = 0.35 * _TURN**2 + 0.06 * _BEND**2 + 0.12 * (_TURN + _BEND / 2) ** 2


class Trace(NamedTuple):
    head: Head
    source: Node
    #: From the head to the tail, as complex numbers.
    points: Array
    #: The label that interrupts it, as Mermaid's do.
    label: Edges | None


class Tracer:
    def __init__(
        self,
        image: Array,
        nodes: Sequence[Node],
        labels: Sequence[Edges],
        tags: Sequence[Node],
        light: bool,
        em: float,
    ) -> None:
        """`tags` are the frames that some of the labels have."""
        self._nodes, self._em, self._light = nodes, em, light
        self._labels = [*(tag.box for tag in tags), *labels]
        ink = strokes(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), light, em)
        for box in labels:
            _erase_letters(ink, box, em)
        for tag in tags:
            window(ink, grown(tag.box, em / 6))[:] = 0
        self._owners = np.zeros(ink.shape, np.uint16)
        for number, node in enumerate(nodes, 1):
            cv2.fillConvexPoly(self._owners, node.hull, [number])
            cv2.polylines(self._owners, [node.hull], True, [number], 2 * int(em / 12) + 3)
        ink[self._owners > 0] = 0
        self._strokes = ink
        self.ink = cv2.GaussianBlur(ink, (0, 0), max(em / 24, 0.6))

    def erased(self, image: Array, heads: Sequence[Head], traces: Sequence[Trace]) -> Array:
        """Return the image with the ground in place of the nodes' rims and the arrows."""
        em, mask = self._em, np.zeros(self.ink.shape, np.uint8)
        width = 2 * int(em / 12) + 3

        def corners(points: Array) -> Array:
            return np.asarray(np.rint([points.real, points.imag]).T, np.int32, order="C")

        for trace in traces:
            cv2.polylines(mask, [corners(trace.points)], False, [1], width - 1)
        for head in heads:
            outline = head.centre + head.way * head.radius * np.array(
                [4.5, -1.6 + 2.4j, -1.6 - 2.4j]
            )
            cv2.fillConvexPoly(mask, corners(outline), [1])
        # The letters of labels are not among the strokes, so they stay.
        mask &= (self._strokes > 0) | (self._owners > 0)
        for node in self._nodes:
            # A diamond's rim runs on well past the points of its fill.
            pointed = cv2.contourArea(node.hull) < 0.6 * area(node.box)
            reach = int(0.6 * em) if pointed else 0
            part = window(mask, box := grown(node.box, width + reach))
            left, top = inside(box, mask)[:2]
            hull = node.hull - np.array([left, top], np.int32)
            rim = cv2.fillConvexPoly(np.zeros_like(part), hull, [1])
            _, y0, _, y1 = grown(node.text, 0.15 * node.em)
            window(rim, (0, y0 - top, rim.shape[1], y1 - top))[:] = 0
            part |= cv2.polylines(rim, [hull], True, [1], 2)
            outer = cv2.polylines(np.zeros_like(part), [hull], True, [1], width + 2)
            for end in (hull[:, 0, 0].argmin(), hull[:, 0, 0].argmax()):
                cv2.ellipse(outer, hull[end, 0].tolist(), (reach, width), 0, 0, 360, [1], -1)
            part |= cv2.fillConvexPoly(outer, hull, [0])
        kind, side = cv2.MORPH_OPEN if self._light else cv2.MORPH_CLOSE, int(em) // 2 * 2 + 1
        ground = cv2.morphologyEx(image, kind, np.ones((side, side), np.uint8))
        return cv2.copyTo(ground, mask, image.copy())

    def _owners_at(self, points: Array) -> Array:
        height, width = len(self._owners), len(self._owners[0])
        rows, columns = np.rint(points.imag).astype(int), np.rint(points.real).astype(int)
        return np.asarray(self._owners[rows.clip(0, height - 1), columns.clip(0, width - 1)])

    def follow(self, head: Head) -> Trace | None:
        """Edges that are laid at right angles run close together, and turn tightly."""
        if abs((head.way**2).imag) < 0.3 and (trace := self._follow(head, NEAR_EMS)):
            steps = np.diff(trace.points)
            if (abs((steps**2).imag) <= 0.3 * abs(steps) ** 2).mean() > SQUARE_SHARE:
                return trace
        return self._follow(head, AHEAD_EMS)

    def _follow(self, head: Head, ahead_ems: float) -> Trace | None:
        at, way = head.centre - 1.4 * head.radius * head.way, -head.way
        arcs = _ARCS * ahead_ems * self._em
        points, label, peak, usual = [at], None, 0.0, 0.0
        longest_px = LONGEST * sum(self.ink.shape)
        for _ in range(int(longest_px / (ahead_ems * self._em) * SAMPLES / STEP_SAMPLES)):
            ahead = at + way * arcs
            values, owners = sample(self.ink, ahead).astype(np.float32), self._owners_at(ahead)
            if not peak:
                peak = float(np.quantile(values[values.sum(axis=1).argmax()], 0.8)) or 255
            values = np.minimum(values / peak, 1)
            # A node hides the line, so there an arc is taken to go on nearly as it began.
            hidden = np.logical_or.accumulate(owners > 0, axis=1)
            values[hidden] = 0
            shown = SAMPLES - hidden.sum(axis=1)
            seen = (values.sum(axis=1) + 0.6 * (usual or 1)) / (shown + 1)
            # A solid line that crosses a dashed one is no better for having more ink.
            scores = np.minimum(seen, 1.1 * usual or 1) * (1 - 0.1 * (1 - shown / SAMPLES))
            best = int((scores - _COSTS * (usual or 1)).argmax())
            usual = usual or float(seen[best])
            if shown[best] <= STEP_SAMPLES:
                source = self._nodes[owners[best, shown[best]] - 1]
                looped = source is head.node and len(points) < 6
                path = np.array([*points, ahead[best, shown[best]]])
                return None if looped else Trace(head, source, path, label)
            if seen[best] < LOST * usual or values[best, : SAMPLES // 2].sum() <= 0.5:
                if not label and (resumed := self._across_label(at, way, peak)):
                    label, at, way = resumed
                elif turned := self._round_corner(at, way, peak):
                    at, way = turned
                else:
                    return None
                points.append(at)
                continue
            at, way = ahead[best, STEP_SAMPLES - 1], way * _HEADINGS[best, STEP_SAMPLES - 1]
            if len(points) > 8 and abs(np.array(points[:-8]) - at).min() < 0.8 * ahead_ems:
                return None  # it has gone round a frame
            points.append(at)
        return None

    def _across_label(
        self, at: complex, way: complex, peak: float
    ) -> tuple[Edges, complex, complex] | None:
        """A label that hides a line is centred on it, so the line goes on from the far side."""
        em, soon = self._em, at + way * 0.6 * self._em
        for box in self._labels:
            if not holds(grown(box, 0.3 * em), soon.real, soon.imag):
                continue
            x0, y0, x1, y1 = grown(box, 0.35 * em, 0.45 * em)
            corners = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]
            ring = np.concatenate(
                [np.linspace(a, b, int(abs(b - a))) for a, b in zip(corners, np.roll(corners, 1))]
            )
            centre = complex(*middle(box))
            outward = (ring - centre) / abs(ring - centre)
            beyond = (outward * np.conj(way)).real > 0.25
            beyond &= abs(np.angle((ring - at) / way)) < HIDDEN_TURN
            ring, outward = ring[beyond], outward[beyond]
            if not len(ring):
                continue
            ways = outward[:, None] * np.exp(1j * np.linspace(-0.8, 0.8, 11))
            rays = ring[:, None, None] + ways[..., None] * np.linspace(0, 0.6 * em, 8)
            values = np.minimum(sample(self.ink, rays.reshape(-1, 8)) / peak, 1).mean(axis=1)
            inked = values.reshape(ways.shape)
            mirrored = (centre - at) / abs(centre - at)
            scores = inked * (1 + (outward * np.conj(mirrored)).real)[:, None]
            place, turn = np.unravel_index(scores.argmax(), ways.shape)
            if inked[place, turn] > 0.35:
                return box, ring[place], ways[place, turn]
        return None

    def _round_corner(
        self, at: complex, way: complex, peak: float
    ) -> tuple[complex, complex] | None:
        """Turn a right angle, if the line runs on solid to it and goes on to one side only."""
        corners = at + way * np.arange(0, 0.7 * self._em)
        sides = way * np.array([1j, -1j])
        rays = corners[:, None] + sides[:, None, None] * np.linspace(2, self._em, 8)
        inked = (sample(self.ink, rays.reshape(-1, 8)) > 0.6 * peak).all(axis=1).reshape(2, -1)
        if inked[0].any() == inked[1].any() or abs((way * way).imag) > 0.3:
            return None
        side, place = np.argwhere(inked)[0]
        return corners[place] + 2 * sides[side], sides[side]


def _erase_letters(ink: Array, box: Edges, em: float) -> None:
    """A line that runs through the label stays, with any letter that touches it."""
    part = window(ink, grown(box, 0.3 * em))
    if part.size:
        labels, boxes = components(part > 0.35 * part.max())
        within = 1, 1, part.shape[1] - 1, len(part) - 1
        core = grown(within, -0.3 * em)
        shapes = enumerate(boxes.tolist(), 1)
        lines = [i for i, one in shapes if not (covers(within, one) and holds(core, *middle(one)))]
        kept = cv2.dilate(np.isin(labels, lines).view(np.uint8), np.ones((3, 3), np.uint8))
        part[kept == 0] = 0
