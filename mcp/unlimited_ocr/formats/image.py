"""An image file: one page, several in a TIFF, or the frames of an animation."""

from ..job import Image, Job
from ..page import Page
from ..sources.inputs import MAX_IMAGE_BYTES, Input
from .document import Document

#: What a file of each kind has near its start if it may be an animation.
_ANIMATED = {"gif": b"GIF", "png": b"acTL", "webp": b"ANIM", "avif": b"avis"}


def open_image(source: Input, job: Job) -> Document:
    data, kind = source.read(MAX_IMAGE_BYTES), source.kind or ""
    animated = kind in _ANIMATED and _ANIMATED[kind] in data[:4096]
    count = (
        job.ask.count_pages(data) if (animated or kind == "tiff") and job.worker.installed else 1
    )

    def read(number: int, job: Job) -> Page:
        return job.backend.read(Image(data, source.kind, number - 1, job.options.region), job)

    if animated and count > 1 and not job.options.pages:
        note = f'It is animated: this is the first of {count} frames. pages="{count}" is the last.'
        return Document(1, read, notes=(note,))
    return Document(count, read)
