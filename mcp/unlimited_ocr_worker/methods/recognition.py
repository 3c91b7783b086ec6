"""The request to read an image."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from .images import picture_of

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.images import View
    from unlimited_ocr.worker.messages.recognition import ReaderSettings, Recognized

    from ..ocr.reader import Reader


@functools.lru_cache(maxsize=1)
def _reader(model: str, threads: int, max_side_px: int) -> Reader:
    from ..ocr.reader import Reader

    return Reader(model, Path.cwd(), threads, max_side_px)


def recognize(
    content: bytes | Path, *, view: View, settings: ReaderSettings, debug: str | None
) -> Recognized:
    from ..report import report

    reader = _reader(**settings)
    picture = picture_of(content, view)
    folder = None
    if debug:  # the pages of a file, and the pictures on a page, share the folder that was named
        parts = [f"page-{view['page'] + 1}"] * (view["pdf"] or view["page"] > 0)
        folder = Path(debug, "-".join(map(str, [*parts, *(view["region"] or ())])))
    return {**report(reader.read(picture.pixels, folder)), "whole": picture.size}
