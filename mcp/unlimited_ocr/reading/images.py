"""Read an image file, from the best copy of it that there is."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from ..errors import OcrError
from ..job import Image, Job
from ..sources.inputs import MAX_IMAGE_BYTES, Input, decode_data_url, from_path
from ..sources.kinds import IMAGES, sniff, stated_size
from ..sources.targets import is_data, to_path
from .paging import read_pages
from .rendering import render
from .results import Part, Result

SHRUNK_SIDE_PX = 2000  # what opencode scales the longer side down to


def read_image(source: Input, job: Job) -> Result:
    data = source.read(MAX_IMAGE_BYTES)
    paged = source.kind == "tiff" and job.worker.installed
    count = job.work("count_pages", data)["count"] if paged else 1

    def read(number: int, job: Job) -> Part:
        page = job.backend.read(Image(data, source.kind, number - 1, job.options.region), job)
        return render(page, job.options, number if count > 1 else None)

    return read_pages(source, job, count, read)


def unshrunk(source: Input, job: Job) -> Input:
    """Return the file that a post was made from, if opencode shrank it and it still matches."""
    if not source.posted or source.kind not in IMAGES:
        return source
    stored = source.read()
    size = stated_size(stored) or (0, 0)
    with suppress(OcrError):
        data, name = _original(source.original or "")
        if data == stored:
            return source
        comparable = sniff(data) in IMAGES and job.worker.installed
        if comparable and job.work("compare", stored + data, split=len(stored))["same"]:
            note = f"Read from {name}, since opencode stores a reduced copy."
            return replace(source, content=data, kind=sniff(data), notes=(*source.notes, note))
    if max(size) == SHRUNK_SIDE_PX:
        note = (
            f"opencode shrinks images to {SHRUNK_SIDE_PX} px, so small text may be wrong. To avoid "
            "that, give the original file's path, or install the plugin."
        )
        return replace(source, notes=(*source.notes, note))
    return source


def _original(place: str) -> tuple[bytes, str]:
    if is_data(place):
        return decode_data_url(place), "the original"
    path = to_path(place)
    found = from_path(path) if path.is_absolute() else None
    return found.read() if found and found.kind in IMAGES else b"", f"the original, {path}"
