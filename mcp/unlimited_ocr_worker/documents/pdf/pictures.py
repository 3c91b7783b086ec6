"""Find what needs OCR on a page that has a text layer: pictures, and writing drawn as curves."""

from __future__ import annotations

import ctypes
import re
import zlib
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from . import native
from .art import Art, Shape
from .geometry import Box, around, chains, clusters
from .pages import Frame
from .trials import Trial, differences
from .words import Word

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import WirePicture

MIN_PICTURE_PX = (80, 20)  # smaller ones are icons and bullets
MAX_PICTURES = 12  # more than this are read as one
WRITING_SEGMENTS = 150  # the outlines of about ten letters
EDGE_CONTRAST = 32  # of 255: more than the grain of a JPEG
#: What a row of pixels through three letters crosses.
_WORD_EDGES = re.compile(rb"10{1,60}+(?:1++0{1,60}+){4}1")
_AS_BITS = b"0" + b"1" * 255
LINE_PT = 24  # a curve that is higher, and wide, is one line of a chart and not of script
WORD_SEGMENTS = 55  # and of about four
#: A page with less text than this may be all curves, however they lie.
SPARSE_CHARS = 500


def find_pictures(art: Art, characters: int) -> list[Box]:
    """Pictures that touch are one: many programs store a picture as a stack of strips."""
    return clusters([*(box for box, _ in art.pictures), *_outlined_text(art, characters)], 1)


def worth_reading(
    page: pdfium.PdfPage, frame: Frame, art: Art, words: list[Word]
) -> list[WirePicture]:
    def is_backdrop(box: Box) -> bool:
        written_on = any(box.holds(word.x, word.y) for word in words)
        return written_on and _is_plain(Trial(page, frame, box.grown(-1)), art)

    pictures = [
        box for box in clusters((box for box, _ in art.pictures), 1) if not is_backdrop(box)
    ]
    outlined = _outlined_text(art, sum(len(word.text) for word in words))
    boxes = clusters(pictures + outlined, 1)
    width, height = (side / frame.scale for side in MIN_PICTURE_PX)
    inside = (box.within(frame.box) for box in boxes)
    large = [box for box in inside if box.width >= width and box.height >= height]
    return [
        {"box": frame.pixels(box), "digest": _digest(box, art)}
        for box in ([around(large)] if len(large) > MAX_PICTURES else large)
    ]


def _is_plain(trial: Trial, art: Art) -> bool:
    """Say whether the pictures alone have too few edges, along and across, to hold a word."""
    image = trial.render(without=[*art.texts, *art.paths])
    for turned in (image, image.rotate(90, expand=True)):
        width, height = turned.size
        shifted = turned.crop((0, 0, width - 2, height)), turned.crop((2, 0, width, height))
        if _WORD_EDGES.search(differences(*shifted, EDGE_CONTRAST).translate(_AS_BITS)):
            return False
    return True


def _digest(box: Box, art: Art) -> int:
    """Sum up a picture's place, its pixels and the curves there that may be writing."""
    lettered = [line for line in _outlined_text(art, SPARSE_CHARS) if box.meets(line)]
    drawn = [
        shape
        for shape in art.shapes
        if any(line.meets(shape.box) for line in (lettered if art.pictures else [box]))
    ]
    digest = zlib.crc32(repr((box, drawn)).encode())
    for own, item in art.pictures:
        if box.meets(own):
            data = ctypes.create_string_buffer(native.image_data(item, None, 0))
            native.image_data(item, data, len(data))
            digest = zlib.crc32(data.raw, digest)
    return digest


def _outlined_text(art: Art, characters: int) -> list[Box]:
    """Return the boxes in which filled curves stand in rows, as letters do."""
    curves = [shape for shape in art.shapes if shape.segments > 8]
    if characters < SPARSE_CHARS and sum(s.segments for s in curves) >= WRITING_SEGMENTS:
        return [around(shape.box for shape in curves)]
    glyphs = [s for s in art.shapes if s.fill and s.segments > 4 and _may_be_letters(s)]
    lines = []
    for row in chains(glyphs, lambda a, b: _side_by_side(a.box, b.box)):
        box, counts = around(shape.box for shape in row), [shape.segments for shape in row]
        varied = len(set(counts)) >= 3 or max(counts) >= WORD_SEGMENTS
        dense = sum(counts) >= max(WORD_SEGMENTS, 6 * box.width / max(box.height, 1))
        wide = box.width > 1.8 * box.height or sum(counts) > 4 * WRITING_SEGMENTS
        # The slices of a pie overlap, and letters do not.
        apart = sum(s.box.width for s in row if not s.lettered) < 1.3 * box.width
        if varied and dense and wide and apart and box.height > 3.5:
            lines.append(box.grown(4))
    return clusters(lines, 8)


def _may_be_letters(shape: Shape) -> bool:
    box = shape.box
    return shape.lettered or box.height < LINE_PT or box.width < 1.5 * box.height < 150


def _side_by_side(a: Box, b: Box) -> bool:
    height = max(a.height, b.height)
    return a.y0 < b.y1 + 1 and b.y0 < a.y1 + 1 and max(a.x0 - b.x1, b.x0 - a.x1) < 1.2 * height
