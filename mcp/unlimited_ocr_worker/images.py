"""Decode an image, whatever its format, into upright and opaque RGB pixels."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .arrays import Array
from .errors import InputError
from .picture import Picture

MAX_PIXELS = 120_000_000  # a 108-megapixel photo, or a page 2,000 px wide and 60,000 px tall
FORMATS = ["PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "ICO", "JPEG2000"]
ORIENTATION_TAG = 274
STRIPE_PX = 128
Image.MAX_IMAGE_PIXELS = None  # checked here, with a message


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        reason = "unknown format" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(
            f"the image is damaged or cut short ({reason}). Save or send it again."
        ) from error


def count_pages(data: bytes) -> int:
    with _decoding():
        return getattr(_open(data), "n_frames", 1)


def decode(data: bytes, page: int = 0) -> Picture:
    with _decoding():
        image = _open(data)
        if page:
            image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(
                f"it has {image.width}x{image.height} pixels; the limit is "
                f"{MAX_PIXELS // 10**6} million. Split it or scale it down."
            )
        plain = image.format in ("PNG", "JPEG") and image.mode in ("RGB", "L")
        plain &= not image.has_transparency_data and image.getexif().get(ORIENTATION_TAG, 1) == 1
        ImageOps.exif_transpose(image, in_place=True)
        return Picture(_opaque(image), image.size, plain)


def _open(data: bytes) -> Image.Image:
    if data[4:8] == b"ftyp" and data[8:11] != b"avi":
        import pillow_heif

        pillow_heif.register_heif_opener()
        return Image.open(io.BytesIO(data), formats=["HEIF", "AVIF"])
    return Image.open(io.BytesIO(data), formats=FORMATS)


def _opaque(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them
        grey = cv2.normalize(
            np.asarray(image, np.float32), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U
        )
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if not image.has_transparency_data:
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    pixels = np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))
    shown, alpha = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), cv2.extractChannel(pixels, 3)
    if alpha.min() == 255:
        return shown
    level = _backdrop(pixels, alpha)
    for top in range(0, len(shown), STRIPE_PX):
        rows = slice(top, top + STRIPE_PX)
        # In most stripes of a window's capture, only the shadow at each side is not opaque.
        ends = np.flatnonzero(np.diff(alpha[rows].min(axis=0) < 255, prepend=False, append=False))
        for x0, x1 in ends.reshape(-1, 2) if len(ends) < 8 else [(ends[0], ends[-1])]:
            part, cover = shown[rows, x0:x1], cv2.merge([alpha[rows, x0:x1]] * 3)
            behind = cv2.convertScaleAbs(cover, None, -level / 255, level)
            part[:] = cv2.add(cv2.multiply(part, cover, scale=1 / 255), behind)
    return shown


def _backdrop(pixels: Array, alpha: Array) -> int:
    """Return the grey that hides the least of what borders on transparency, as bare text does."""
    step = max(pixels.shape) // 2000 + 1  # a sample is enough, and captures with shadows are large
    solid = (alpha[::step, ::step] > 100).view(np.uint8)
    rim = np.flatnonzero(solid > cv2.erode(solid, np.ones((3, 3), np.uint8)))
    greys = pixels[::step, ::step][np.unravel_index(rim, solid.shape)] @ [0.3, 0.59, 0.11, 0]
    return min((255, 0, 128), key=lambda grey: np.count_nonzero(abs(greys - grey) < 60))


def is_shrunk_copy(small: Array, large: Array) -> bool:
    """Say whether `small` shows the same as `large`, apart from scaling and compression."""
    height, width = small.shape[:2]
    if abs(large.shape[0] * width - large.shape[1] * height) > 1.5 * max(large.shape[:2]):
        return False
    scaled = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
    a, b = (
        cv2.GaussianBlur(cv2.cvtColor(p, cv2.COLOR_RGB2GRAY), (0, 0), 1.2) for p in (small, scaled)
    )
    # The largest difference, not the mean: one changed digit must count as a changed file.
    return int(cv2.absdiff(a, b).max()) < 24
