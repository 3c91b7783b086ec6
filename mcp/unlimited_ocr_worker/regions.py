"""The part of an image or page that was asked for."""

from __future__ import annotations

from .errors import InputError


def clipped(region: list[int] | None, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Return the edges of [x, y, width, height], as far as it lies on the image."""
    x, y, width, height = region or (0, 0, *size)
    if x >= size[0] or y >= size[1]:
        raise InputError(
            f"the region lies outside the image, which is {size[0]}x{size[1]}. Pass one inside it."
        )
    return x, y, min(x + width, size[0]), min(y + height, size[1])
