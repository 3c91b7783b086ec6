"""Pixels to be read, from an image file or a PDF's page."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .regions import clipped


@dataclass
class Picture:
    pixels: Array
    #: The width and height of the whole image, of which `pixels` may be a part.
    size: tuple[int, int]
    #: Whether any engine that decodes the file would get these very pixels.
    plain: bool = False

    def cropped(self, region: list[int] | None) -> Picture:
        if region is None:
            return self
        x0, y0, x1, y1 = clipped(region, self.size)
        return Picture(np.ascontiguousarray(self.pixels[y0:y1, x0:x1]), self.size)
