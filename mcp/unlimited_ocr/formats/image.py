"""Read an image file, from the best copy of it that there is."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace

from ..errors import OcrError
from ..job import Image, Job
from ..pipeline.paging import read_pages
from ..pipeline.rendering import render
from ..pipeline.result import Part, Result
from ..sources.inputs import MAX_IMAGE_BYTES, Input, from_path
from ..sources.kinds import IMAGES, stated_size
from ..sources.targets import to_path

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
    path = to_path(source.original or "")
    with suppress(OcrError):
        original = from_path(path) if os.path.isabs(path) else source
        data = original.read() if original.kind in IMAGES else stored
        if original is not source and data == stored:
            return source
        shrunk = data != stored and job.worker.installed
        if shrunk and job.work("compare", stored + data, split=len(stored))["same"]:
            note = f"Read from the original, {path}, since opencode stores a reduced copy."
            return replace(source, content=data, kind=original.kind, notes=(*source.notes, note))
    if max(size) == SHRUNK_SIDE_PX:
        note = (
            f"opencode shrinks images to {SHRUNK_SIDE_PX} px, so small text may be wrong. To avoid "
            "that, give the original file's path."
        )
        return replace(source, notes=(*source.notes, note))
    return source
