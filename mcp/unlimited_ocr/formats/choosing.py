"""Choose how a file is read. What is neither an image nor a document, such as `.env`, is not."""

from collections.abc import Callable

from ..errors import OcrError
from ..job import Job
from ..sources.inputs import Input
from ..sources.kinds import AUDIO, IMAGES, TEXTS, known_extensions
from .document import Document


def open_document(source: Input, job: Job) -> Document:
    return _opener(source, job)(source, job)


def _opener(source: Input, job: Job) -> Callable[[Input, Job], Document]:
    """Formats are imported on first use, so that an image does not wait for the others."""
    if source.extension in job.config.converters or (source.extension in AUDIO and not source.kind):
        from .texts import open_converted

        return open_converted
    if source.kind in IMAGES:
        from .image import open_image

        return open_image
    if source.kind == "pdf":
        from .pdf import open_pdf

        return open_pdf
    if source.kind == "office":
        from .office import open_office

        return open_office
    if source.extension in TEXTS:
        from .texts import open_text

        return open_text
    named = source.extension in known_extensions(job.config)
    what = (
        f"it is damaged, or not really a {source.extension} file"
        if named
        else "it is not an image or a document"
    )
    raise OcrError(
        f"{what}. Pass an image (PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC, AVIF), or a PDF, Office, "
        "EPUB, CSV, HTML or subtitle file."
    )
