"""What a PDF page draws besides text: rules, fills, pictures and other shapes, in their order."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from . import native
from .geometry import Box, Rule, around
from .pages import Frame, Matrix, transformed

Colour = tuple[int, int, int]
Point = tuple[float, float]
WHITE: Colour = (255, 255, 255)
RULE_PT = 3.2  # the thickest fill that is a rule
SMALL_PT = 16  # a bullet, a checkbox or a letter
MAX_FORM_DEPTH = 15
#: Paths are followed for this many segments a page. A map has more, and no tables among them.
MAX_SEGMENTS = 120_000
CURVE_SAMPLE = 300  # of the segments of a long curve: enough for three letters
_STRAIGHT_PT = 0.7  # how far the ends of a level line may differ
_BAND_PT = 12


class Paint(NamedTuple):
    """An area that hides what was drawn before it, or may."""

    box: Box
    order: int
    #: None for a picture or a gradient.
    colour: Colour | None
    #: Whether it is an opaque rectangle, so that the whole box has that colour.
    solid: bool


class Shape(NamedTuple):
    """A path that is not just rules and rectangles, or is as small as a bullet."""

    box: Box
    segments: int
    fill: Colour | None
    stroked: bool
    #: Whether it is a rectangle, perhaps with round corners.
    boxy: bool
    #: Whether it begins with several small closed parts, as a line of letters does.
    lettered: bool = False


class TextState(NamedTuple):
    order: int
    #: Where it can be seen. An empty box stands for a clip or a layer that only rendering can tell.
    window: Box
    watermark: bool
    #: Whether an annotation or a field draws it.
    attached: bool


@dataclass
class Art:
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    paints: list[Paint] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    #: Each with the address of its object.
    pictures: list[tuple[Box, int]] = field(default_factory=list)
    #: By the address of the text object.
    texts: dict[int, TextState] = field(default_factory=dict)
    #: The addresses of the paths.
    paths: list[int] = field(default_factory=list)
    drawn: bool = False


class Paints:
    """Finds the paints at a height, in the order in which they were drawn."""

    def __init__(self, paints: Iterable[Paint]) -> None:
        self._bands: dict[int, list[Paint]] = defaultdict(list)
        for paint in paints:
            for band in range(int(paint.box.y0 // _BAND_PT), int(paint.box.y1 // _BAND_PT) + 1):
                self._bands[band].append(paint)

    def near(self, y: float) -> list[Paint]:
        return self._bands.get(int(y // _BAND_PT), [])

    def colour_at(self, x: float, y: float) -> Colour | None:
        for paint in reversed(self.near(y)):
            if paint.solid and paint.box.holds(x, y):
                return paint.colour
        return WHITE


def survey(page: pdfium.PdfPage, frame: Frame, own_objects: int) -> Art:
    """The objects after the first `own_objects` are the drawings of annotations and fields."""
    surveyor = _Surveyor()
    handle = native.address(page.raw)
    objects = [native.page_object(handle, i) for i in range(native.count_objects(handle))]
    surveyor.walk(objects[:own_objects], frame.matrix, frame.box, _Marks(), 0)
    own = surveyor.art
    surveyor.art = Art(paints=own.paints, pictures=own.pictures, texts=own.texts)
    count = len(own.paints)
    surveyor.walk(objects[own_objects:], frame.matrix, frame.box, _Marks(attached=True), 0)
    # The frame of a field may hide text, but it is no cell of a table.
    own.paints[count:] = [paint._replace(solid=False) for paint in own.paints[count:]]
    return own


class _Marks(NamedTuple):
    #: In a layer that may be off, or under a clip that is no rectangle.
    uncertain: bool = False
    watermark: bool = False
    attached: bool = False


class _Surveyor:
    def __init__(self) -> None:
        self.art = Art()
        self._order, self._segments_left = 0, MAX_SEGMENTS
        self._floats, self._at_floats = native.results(ctypes.c_float, 6)
        self._ints, self._at_ints = native.results(ctypes.c_uint, 4)
        self._name, self._at_name = native.results(ctypes.c_char, 32)
        self._length, self._at_length = native.results(ctypes.c_ulong, 1)
        self._clips: dict[int, tuple[Box, bool]] = {}

    def walk(
        self, objects: Iterable[int], matrix: Matrix, window: Box, marks: _Marks, depth: int
    ) -> None:
        for item in objects:
            self._order += 1
            kind = native.kind(item)
            seen, exact = self._window(item, matrix, window)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                uncertain, watermark, attached = self._marks(item, marks)
                seen = seen if exact and not uncertain else Box(0, 0, -1, -1)
                self.art.texts[item] = TextState(self._order, seen, watermark, attached)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                if depth < MAX_FORM_DEPTH:
                    count = native.count_form_objects(item)
                    inner = (native.form_object(item, index) for index in range(count))
                    own = self._marks(item, marks)
                    own = own if exact else own._replace(uncertain=True)
                    self.walk(inner, self._matrix(item, matrix), seen, own, depth + 1)
            else:
                native.bounds(item, *self._at_floats[:4])
                box = transformed(matrix, *self._floats[:4])
                if seen.meets(box):
                    self.art.drawn = True
                    box = box if seen.contains(box) else box.within(seen)
                    if kind == raw.FPDF_PAGEOBJ_PATH:
                        self.art.paths.append(item)
                        self._path(item, self._matrix(item, matrix), box)
                    elif not self._rule(box):
                        self.art.paints.append(Paint(box, self._order, None, False))
                        self.art.pictures += [(box, item)] * (kind == raw.FPDF_PAGEOBJ_IMAGE)

    def _matrix(self, item: int, outer: Matrix) -> Matrix:
        native.matrix(item, self._at_floats[0])
        (a, b, c, d, e, f), (p, q, r, s, t, u) = self._floats, outer
        x, y = e * p + f * r + t, e * q + f * s + u
        return a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, x, y

    def _marks(self, item: int, marks: _Marks) -> _Marks:
        for index in range(native.count_marks(item)):
            mark = native.mark(item, index)
            native.mark_name(mark, self._at_name[0], 32, self._at_length[0])
            name = self._name.raw[: self._length[0] : 2]
            if name == b"OC\0":
                marks = marks._replace(uncertain=True)
            elif name == b"Artifact\0":
                found = native.mark_string(
                    mark, b"Subtype", self._at_name[0], 32, self._at_length[0]
                )
                if found and self._name.raw[: self._length[0] : 2] == b"Watermark\0":
                    marks = marks._replace(watermark=True)
        return marks

    def _window(self, item: int, matrix: Matrix, window: Box) -> tuple[Box, bool]:
        """Return the box of the object's clip, and whether the clip is just that box."""
        clip, exact = native.clip(item), True
        for path in range(native.count_clip_paths(clip)):
            key = native.clip_segment(clip, path, 0)
            if key not in self._clips:
                count = native.count_clip_segments(clip, path)
                points = [self._point(native.clip_segment(clip, path, i)) for i in range(count)]
                xs, ys = zip(*points or [(0.0, 0.0)])
                square = len(set(xs)) <= 2 and len(set(ys)) <= 2
                self._clips[key] = transformed(matrix, min(xs), min(ys), max(xs), max(ys)), square
            box, square = self._clips[key]
            window, exact = window.within(box), exact and square
        return window, exact

    def _point(self, segment: int) -> Point:
        native.segment_point(segment, self._at_floats[0], self._at_floats[1])
        return self._floats[0], self._floats[1]

    def _rule(self, box: Box) -> bool:
        """Take a thin box as a rule, and say whether it was one."""
        x0, y0, x1, y1 = box
        width, height = x1 - x0, y1 - y0
        if height <= RULE_PT and width >= 2 * height:
            self.art.across.append(Rule((y0 + y1) / 2, x0, x1))
        elif width <= RULE_PT and height >= 2 * width:
            self.art.down.append(Rule((x0 + x1) / 2, y0, y1))
        else:
            return max(width, height) < 2  # the corner where two rules meet
        return True

    def _path(self, item: int, matrix: Matrix, box: Box) -> None:
        count, ints = native.count_segments(item), self._ints
        if count <= 6 and min(box.width, box.height) <= RULE_PT and self._rule(box):
            return
        native.draw_mode(item, self._at_ints[0], self._at_ints[1])
        filled, stroked = bool(ints[0]), bool(ints[1])
        native.fill_colour(item, *self._at_ints)
        fill = (ints[0], ints[1], ints[2]) if filled and ints[3] else None
        opaque = ints[3] == 255
        if stroked:
            native.stroke_width(item, self._at_floats[0])
            if self._floats[0] * max(map(abs, matrix[:4])) > RULE_PT:  # a marker pen
                native.stroke_colour(item, *self._at_ints)
                self.art.paints.append(Paint(box, self._order, (ints[0], ints[1], ints[2]), False))
        outlines, level = self._outlines(item, matrix, count)
        if max(box.width, box.height) < SMALL_PT:
            self.art.shapes.append(Shape(box, count, fill, stroked, level > 0.3))
        elif level < 0.74 or (fill and _is_lettering(outlines, box)):
            parts = [(len(points), _around(points)) for points in outlines[:40]]
            letters = sum(
                n > 8 and 1.5 < p.width < 0.4 * box.width and p.height > 2.5 for n, p in parts
            )
            lettered = letters > max(1, 0.4 * len(parts))
            self.art.shapes.append(Shape(box, count, fill, stroked, False, lettered))
        else:
            self._boxes(outlines, box, fill, opaque, stroked)
            return
        if level == 1 and count <= 6:
            self._boxes(outlines, box, fill, opaque, stroked)
        elif fill:
            self.art.paints.append(Paint(box, self._order, fill, False))

    def _boxes(
        self,
        outlines: list[list[Point]],
        box: Box,
        fill: Colour | None,
        opaque: bool,
        stroked: bool,
    ) -> None:
        areas = [_around(points) for points in outlines]
        hollow = len(areas) == 2 and around(areas) in areas and around(areas).grown(-8).width > 0
        hollow = hollow and min(areas, key=lambda a: a.width).contains(around(areas).grown(-4))
        for points, area in zip(outlines, areas):
            if stroked or hollow:
                for ends in pairwise(points):
                    side = _around(ends).within(box)
                    if -0.01 < min(side.width, side.height) <= _STRAIGHT_PT:
                        self._rule(side)
            area = area.within(box)
            if fill and not hollow and min(area.width, area.height) >= 0 and not self._rule(area):
                self.art.paints.append(Paint(area, self._order, fill, opaque))

    def _outlines(self, item: int, matrix: Matrix, count: int) -> tuple[list[list[Point]], float]:
        """Return the corners of each part of a path, and the share of its length that is level."""
        if count > self._segments_left:
            return [], 0
        a, b, c, d, e, f = matrix
        outlines: list[list[Point]] = []
        level = slanted = 0.0
        for index in range(count):
            self._segments_left -= 1
            segment = native.segment(item, index)
            u, v = self._point(segment)
            x, y = a * u + c * v + e, b * u + d * v + f
            kind = native.segment_kind(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
                outlines.append([])
            else:
                dx, dy = abs(x - outlines[-1][-1][0]), abs(y - outlines[-1][-1][1])
                if kind == raw.FPDF_SEGMENT_LINETO and min(dx, dy) <= 0.1 * max(dx, dy):
                    level += dx + dy
                else:
                    slanted += dx + dy
                    if slanted > level and index > CURVE_SAMPLE:
                        return outlines[:-1], 0
            outlines[-1].append((x, y))
        return outlines, level / (level + slanted or 1)


def _around(points: Iterable[Point]) -> Box:
    xs, ys = zip(*points)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_lettering(outlines: list[list[Point]], box: Box) -> bool:
    """Say whether a path of level lines is letters, such as TEL, or is traced from a bitmap."""
    small = [points for points in outlines if _around(points).width < 1.5 * box.height]
    corners = sum(map(len, small))
    intricate = corners > 7 * len(small) or corners > 4 * box.width
    return len(small) > max(2, 0.9 * len(outlines)) and box.height > RULE_PT and intricate
