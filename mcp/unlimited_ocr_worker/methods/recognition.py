"""The requests to read an image, and to compare two."""

from __future__ import annotations

import functools
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..content import read
from .images import picture_of

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.images import View
    from unlimited_ocr.worker.messages.recognition import Compared, ReaderSettings, Recognized

    from ..ocr.reader import Reader
    from ..picture import Picture
    from ..scene import Scene


@functools.lru_cache(maxsize=1)
def _reader(model: str, threads: int, max_side_px: int) -> Reader:
    from ..ocr.reader import Reader

    return Reader(model, Path.cwd(), threads, max_side_px)


def _read(picture: Picture, reader: Reader, folder: Path | None = None) -> tuple[Scene, Recognized]:
    from ..report import report
    from ..sight.diagrams import find_diagram

    scene = reader.read(picture.pixels, folder)
    if diagram := find_diagram(scene, reader.read):
        facts = [fact for fact in scene.facts if not diagram.explains(fact)]
        scene = replace(scene, lines=diagram.lines, facts=facts)
    return scene, {
        **report(scene),
        "whole": picture.size,
        "edges": diagram.edges if diagram else [],
        "untraced": diagram.untraced if diagram else 0,
        "elements": [],
    }


def recognize(
    content: bytes | Path, *, view: View, settings: ReaderSettings, debug: str | None, layout: bool
) -> Recognized:
    reader, folder = _reader(**settings), None
    if debug:  # the pages of a file, and the pictures on a page, share the folder that was named
        parts = [f"page-{view['page'] + 1}"] * (view["pdf"] or view["page"] > 0)
        folder = Path(debug, "-".join(map(str, [*parts, *(view["region"] or ())])))
    scene, result = _read(picture_of(content, view), reader, folder)
    if layout:
        from ..sight.panels import survey

        result["elements"] = survey(scene)
    return result


def compare(content: bytes | Path, *, split: int, view: View, settings: ReaderSettings) -> Compared:
    import numpy as np

    from ..errors import InputError
    from ..sight.changes import Capture, Comparison
    from ..sight.panels import survey

    data = read(content)
    try:
        first = picture_of(data[:split], view)
    except InputError as error:
        raise InputError(f"in the image to compare it with, {error}") from error
    pictures = first, picture_of(data[split:], view)
    sizes = [picture.size for picture in pictures]
    if np.array_equal(pictures[0].pixels, pictures[1].pixels):
        return {"sizes": sizes, "readings": [], "scale": 1, "changes": []}
    scenes, readings = zip(*(_read(picture, _reader(**settings)) for picture in pictures))
    comparison = Comparison(*(Capture(scene.image, survey(scene)) for scene in scenes))
    changes = comparison.changes()
    return {"sizes": sizes, "readings": readings, "scale": comparison.scale, "changes": changes}
