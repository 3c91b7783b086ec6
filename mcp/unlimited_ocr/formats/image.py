"""An image file: one page, or several in a TIFF."""

from __future__ import annotations

from ..job import Image, Job
from ..page import Page
from ..sources.inputs import MAX_IMAGE_BYTES, Input
from .document import Document


def open_image(source: Input, job: Job) -> Document:
    data = source.read(MAX_IMAGE_BYTES)
    paged = source.kind == "tiff" and job.worker.installed
    count = job.ask.count_pages(data) if paged else 1

    def read(number: int, job: Job) -> Page:
        return job.backend.read(Image(data, source.kind, number - 1, job.options.region), job)

    return Document(count, read)
