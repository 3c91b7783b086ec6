"""Requests about an image's pixels that need no OCR."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..content import for_library, read

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.images import View, WirePrepared

    from ..picture import Picture


def picture_of(content: bytes | Path, view: View) -> Picture:
    if view["pdf"]:
        from ..documents.pdf import render
        from ..picture import Picture

        pixels, size = render(for_library(content), view["password"], view["page"], view["region"])
        return Picture(pixels, size)
    from ..images import decode

    return decode(read(content), view["page"]).cropped(view["region"])


def prepare(content: bytes | Path, *, view: View, turns: int, tiles: bool) -> WirePrepared:
    from ..preparing import prepare

    return prepare(picture_of(content, view), turns, tiles)


def count_pages(content: bytes | Path) -> int:
    from ..images import count_pages

    return count_pages(read(content))


def is_shrunk_copy(content: bytes | Path, *, split: int) -> bool:
    from ..images import decode, is_shrunk_copy

    data = read(content)
    return is_shrunk_copy(decode(data[:split]).pixels, decode(data[split:]).pixels)
