"""Find the filled arrowheads that touch a node."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..arrays import Array
from ..pixels import grown, inside
from .nodes import Node

#: The radius of the largest circle inside a head.
LEAST_PX, LEAST_EMS, MOST_EMS = 1.9, 0.11, 0.45
#: An arrow is drawn to be seen: its grey differs from the ground's by this much.
LEAST_CONTRAST = 50
#: How well a triangle must fit: the share of ink in it, less the share just outside it.
FIT = 0.62
#: A shaft is at most this share as deep as its head.
SHAFT = 0.66
#: How far short of its node a tip may stop.
GAP_EMS = 0.45
#: Half the angle at the tip, in degrees, in Graphviz and in Mermaid.
HALF_ANGLES = 20, 26.5
_WAYS = np.exp(2j * np.pi * np.arange(60) / 60)


@dataclass(frozen=True)
class Head:
    """Points and directions are complex numbers, x + iy."""

    node: Node
    centre: complex
    #: Towards the tip, of length 1.
    way: complex
    radius: float
    #: Whether it is lighter than the ground.
    light: bool
    fit: float


def sample(values: Array, points: Array) -> Array:
    """Interpolate at a two-dimensional array of points. Outside there is nothing."""
    xs, ys = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(values, xs, ys, cv2.INTER_LINEAR)


def strokes(grey: Array, light: bool, em: float) -> Array:
    """Return how far each thin thing stands out from its ground, whatever colour that has."""
    side = int(2 * MOST_EMS * em) // 2 * 2 + 3
    kind = cv2.MORPH_TOPHAT if light else cv2.MORPH_BLACKHAT
    return cv2.morphologyEx(grey, kind, np.ones((side, side), np.uint8))


def heads_at(image: Array, node: Node) -> Iterator[Head]:
    em = node.em
    x0, y0, x1, y1 = inside(grown(node.box, 2 * em), image)
    grey = cv2.cvtColor(image[y0:y1, x0:x1], cv2.COLOR_RGB2GRAY)
    light = bool(np.count_nonzero(grey[[0, -1]] < 128) > grey.shape[1])
    ink, hull = strokes(grey, light, em), node.hull - np.array([x0, y0], np.int32)
    cv2.fillConvexPoly(ink, hull, [0])
    solid = (ink > LEAST_CONTRAST).view(np.uint8)
    if not cv2.erode(solid, np.ones((3, 3), np.uint8)).any():
        return
    depth = cv2.distanceTransform(solid, cv2.DIST_L2, 5)
    peaks = (depth >= max(LEAST_PX, LEAST_EMS * em)) & (depth >= cv2.dilate(depth, np.ones((5, 5))))
    found: list[complex] = []
    for y, x in sorted(np.argwhere(peaks).tolist(), key=lambda at: -depth[at[0], at[1]]):
        radius, centre = float(depth[y, x]), complex(x, y)
        away = -cv2.pointPolygonTest(hull, (x, y), True)
        if radius > MOST_EMS * em or not radius < away < 3 * radius + GAP_EMS * em:
            continue
        if any(abs(centre - other) < 1.6 * radius for other in found):
            continue
        if fitted := _fitted(ink, centre, radius, hull):
            # Where a heavy line leaves a node it is as deep as a head, but does not narrow behind.
            shaft = sample(depth, fitted[0] - fitted[1] * radius * np.array([[2.2, 3]]))
            if shaft.min() > SHAFT * radius:
                continue
            found.append(fitted[0])
            centre, way, radius, fit = fitted
            yield Head(node, centre + complex(x0, y0), way, radius, light, fit)


@cache
def _triangles() -> tuple[Array, Array]:
    """Return points in and around triangles whose inner circle has radius 1, and their weights."""
    shapes = []
    for angle in np.radians(HALF_ANGLES):
        tip, slope = 1 / np.sin(angle), np.tan(angle)
        within = [(x, (tip - x) * slope * k) for x in (-0.7, 0, 0.7, 1.3) for k in (0.7, -0.7)]
        flanks = [(x, ((tip - x) * slope + 0.55) * k) for x in (0, 0.6, 1.2) for k in (1, -1)]
        behind = [(-1.65, y) for y in (1.05, -1.05, 1.4, -1.4)]
        shapes.append([complex(*point) for point in (*within, *flanks, *behind, (-1.7, 0))])
    return np.array(shapes), np.array([1 / 9] * 8 + [-0.5 / 6] * 6 + [-0.5 / 4] * 4 + [1 / 9])


def _fitted(
    ink: Array, centre: complex, radius: float, hull: Array
) -> tuple[complex, complex, float, float] | None:
    """Return the centre, direction, radius and fit of a triangle that points at the node."""
    away = -cv2.pointPolygonTest(hull, (centre.real, centre.imag), True)
    ahead = centre + _WAYS * away
    nearer = [cv2.pointPolygonTest(hull, (p.real, p.imag), True) > -0.7 * away for p in ahead]
    shapes, weights = _triangles()
    nudges = np.array([0, 0.7, -0.7, 0.7j, -0.7j])
    centres, ways, radii, shape = (
        axis.ravel()
        for axis in np.meshgrid(
            centre + nudges, _WAYS[nearer], radius - np.array([0, 0.5, 0.9]), [0, 1]
        )
    )
    if not len(ways):
        return None
    values = sample(ink, centres[:, None] + (ways * radii)[:, None] * shapes[shape])
    scores = np.minimum(values / ink[int(centre.imag), int(centre.real)], 1) @ weights
    best = int(scores.argmax())
    return (centres[best], ways[best], radii[best], scores[best]) if scores[best] >= FIT else None
