"""Render part of a page without some of its objects, to find out what they add to it."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from . import native
from .geometry import Box
from .pages import Frame

if TYPE_CHECKING:
    from PIL.Image import Image

#: The least difference, of 255 in any channel, between ink and paper that can be read.
MIN_CONTRAST = 14
PIXELS_A_POINT = 2.0
MAX_PIXELS = 6_000_000


class Trial:
    def __init__(self, page: pdfium.PdfPage, frame: Frame, box: Box) -> None:
        self._page, self._frame = page, frame
        area = box.within(frame.box)
        self.scale = min(PIXELS_A_POINT, math.sqrt(MAX_PIXELS / max(area.width * area.height, 1)))
        self.left, self.top = int(area.x0 * self.scale), int(area.y0 * self.scale)
        self.size = int(area.width * self.scale) + 2, int(area.height * self.scale) + 2

    def render(self, without: Collection[int] = ()) -> Image:
        from PIL import Image

        frame = self._frame
        whole = round(frame.box.width * self.scale), round(frame.box.height * self.scale)
        bitmap = pdfium.PdfBitmap.new_native(*self.size, raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *self.size)
        for item in without:
            native.set_active(item, False)
        raw.FPDF_RenderPageBitmap(
            bitmap, self._page, -self.left, -self.top, *whole, -frame.turns % 4, raw.FPDF_ANNOT
        )
        for item in without:
            native.set_active(item, True)
        return Image.frombytes("RGB", self.size, bitmap.buffer, "raw", "RGB", bitmap.stride)


def differences(a: Image, b: Image, least: int = MIN_CONTRAST) -> bytes:
    """Return a byte for each pixel, which is 0 where the two differ by less than `least`."""
    from PIL import ImageChops

    steps = [0] * least + [255] * (256 - least)
    return ImageChops.difference(a, b).point(steps * 3).convert("L").tobytes()
