"""Choose how a file is read. What is neither an image nor a document, such as `.env`, is not."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ..errors import OcrError
from ..job import Job
from ..pipeline.result import Result
from ..sources.inputs import Input, stamp
from ..sources.kinds import AUDIO, EXTENSIONS, IMAGES, OFFICE, TEXTS


def read_file(source: Input, job: Job) -> Result:
    before = stamp(source.content) if isinstance(source.content, Path) else []
    result = _reader(source, job)(source, job)
    result.storable, result.stamp = source.kind not in IMAGES, before
    result.source = str(source.content) if isinstance(source.content, Path) else source.label
    if job.options.region and source.kind not in EXTENSIONS:
        result.notes.append("`region` applies only to images and PDFs, so all of it was read.")
    if isinstance(source.content, Path) and stamp(source.content) != before:
        raise OcrError("the file changed while it was being read. Try again.")
    return result


def known_extensions(job: Job) -> set[str]:
    own = (extension for group in EXTENSIONS.values() for extension in group)
    return {*own, *OFFICE, *TEXTS, *AUDIO, *job.config.converters}


def _reader(source: Input, job: Job) -> Callable[[Input, Job], Result]:
    """Readers are imported on first use, so that an image does not wait for the others."""
    if source.extension in job.config.converters or (source.extension in AUDIO and not source.kind):
        from .texts import read_converted

        return read_converted
    if source.kind in IMAGES:
        from .image import read_image

        return read_image
    if source.kind == "pdf":
        from .pdf import read_pdf

        return read_pdf
    if source.kind == "office":
        from .office import read_office

        return read_office
    if source.extension in TEXTS:
        from .texts import read_text

        return read_text
    named = source.extension in known_extensions(job)
    what = (
        f"it is damaged, or not really a {source.extension} file"
        if named
        else "it is not an image or a document"
    )
    raise OcrError(
        f"{what}. Pass an image (PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC, AVIF), or a PDF, Office, "
        "EPUB, CSV, HTML or subtitle file."
    )
