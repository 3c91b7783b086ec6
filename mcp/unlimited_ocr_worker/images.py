"""Decode an image, whatever its format, into upright and opaque RGB pixels."""

from __future__ import annotations

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageOps

from .arrays import Array
from .errors import InputError

MAX_PIXELS = 120_000_000  # a 108-megapixel photo, or a page 2,000 px wide and 60,000 px tall
FORMATS = ["PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "ICO", "JPEG2000"]
Image.MAX_IMAGE_PIXELS = None  # checked here, with a message


@dataclass
class Picture:
    pixels: Array
    #: How many pages the file has. Only a TIFF has several: an animation is read at its start.
    pages: int


def decode(data: bytes, page: int = 0) -> Picture:
    try:
        image = _open(data)
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if page:
            image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(
                f"it has {image.width} x {image.height} pixels; the limit is "
                f"{MAX_PIXELS // 10**6} million. Split it or scale it down."
            )
        ImageOps.exif_transpose(image, in_place=True)
        return Picture(_opaque(image), pages)
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        reason = "unknown format" if isinstance(error, Image.UnidentifiedImageError) else error
        raise InputError(f"the image is damaged or cut short ({reason}). Save or send it again.") from error


def _open(data: bytes) -> Image.Image:
    if data[4:8] == b"ftyp" and data[8:11] != b"avi":
        import pi_heif

        pi_heif.register_heif_opener()
        return Image.open(io.BytesIO(data), formats=["HEIF", "AVIF"])
    return Image.open(io.BytesIO(data), formats=FORMATS)


def _opaque(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them
        grey = cv2.normalize(np.asarray(image, np.float32), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        alpha = image.getchannel("A")
        if alpha.getextrema()[0] != 255:
            # What is drawn must stand out, so light content goes on black and dark on white.
            brightness = cv2.mean(np.asarray(image.convert("L")), np.asarray(alpha) // 128)[0]
            backdrop = Image.new("RGB", image.size, "black" if brightness > 140 else "white")
            backdrop.paste(image, mask=alpha)
            image = backdrop
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def crop(pixels: Array, region: list[int] | None) -> tuple[Array, int, int]:
    """Return the part of the image inside [x, y, width, height], and its corner."""
    if region is None:
        return pixels, 0, 0
    x, y, width, height = region
    part = pixels[y : y + height, x : x + width]
    if not part.size:
        size = f"{pixels.shape[1]} x {pixels.shape[0]}"
        raise InputError(f"the region lies outside the image, which is {size}. Pass one inside it.")
    return np.ascontiguousarray(part), x, y


def encode_png(pixels: Array) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def is_shrunk_copy(small: Array, large: Array) -> bool:
    """Say whether `small` shows the same as `large`, apart from scaling and compression."""
    height, width = small.shape[:2]
    if abs(large.shape[0] * width - large.shape[1] * height) > 1.5 * max(large.shape[:2]):
        return False
    scaled = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
    a, b = (cv2.GaussianBlur(cv2.cvtColor(p, cv2.COLOR_RGB2GRAY), (0, 0), 1.2) for p in (small, scaled))
    # The largest difference, not the mean: one changed digit must count as a changed file.
    return int(cv2.absdiff(a, b).max()) < 24
