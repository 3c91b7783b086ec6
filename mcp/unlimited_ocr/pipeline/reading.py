"""Read the inputs that a target stands for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..call import Call, in_order
from ..crashes import traced
from ..errors import OcrError, UsageError, about_input
from ..formats.choosing import open_document
from ..formats.document import Document
from ..job import Image, Job
from ..page import Page
from ..sources.caller import Caller
from ..sources.inputs import Input, stamp
from ..sources.kinds import EXTENSIONS, IMAGES
from ..sources.originals import best_copy
from ..sources.saving import save
from .paging import read_pages
from .result import Result, failure

Reader = Callable[[Input, Job], Result]


def read_file(source: Input, job: Job) -> Result:
    before = stamp(source.content) if isinstance(source.content, Path) else []
    opener = _as_pixels if job.options.format == "layout" else open_document
    result = read_pages(source.label, opener(source, job), job)
    result.storable, result.stamp = source.kind not in IMAGES, before
    result.source = str(source.content) if isinstance(source.content, Path) else source.label
    if job.options.region and source.kind not in EXTENSIONS:
        result.notes.append("`region` applies only to images and PDFs, so all of it was read.")
    if isinstance(source.content, Path) and stamp(source.content) != before:
        raise OcrError("the file changed while it was being read. Try again.")
    return result


def _as_pixels(source: Input, job: Job) -> Document:
    """A PDF's text layer has no colours or panels, so its pages are drawn and measured."""
    if source.kind != "pdf" and source.kind not in IMAGES:
        raise UsageError("format layout is for images and PDFs. Omit it to read a document.")

    def read(number: int, job: Job) -> Page:
        image = Image(source.content, source.kind, number - 1, job.options.region)
        return job.backend.read(image, job)

    return replace(open_document(source, job), read=read)


def reader_for(caller: Caller, job: Job, usual: Reader = read_file) -> Reader:
    if not job.options.compare:
        return usual
    from .comparing import comparer

    return comparer(caller, job)


def read_inputs(
    sources: list[Input], job: Job, destination: str | None = None, read: Reader = read_file
) -> list[Result]:
    """An input that fails is named in its result. It is an error only if all of them fail."""
    errors: list[OcrError] = []

    def one(index: int, call: Call) -> Result:
        source, saved = sources[index], []
        try:
            with traced():
                number = index + 1 if len(sources) > 1 else None
                own = job.with_call(call).for_input(str(number or ""))
                source = best_copy(source, own)
                if destination:
                    saved.append(save(source, destination, number))
                result = read(source, own)
        except OcrError as error:
            errors.append(about_input(source.label, type(error)(" ".join([str(error), *saved]))))
            result = failure(source.label, error)
        return replace(result, call_notes=[*source.notes, *saved])

    concurrency = job.backend.concurrency(job) if len(sources) > 1 else 1
    results = list(in_order(one, range(len(sources)), concurrency, job.call))
    if len(errors) == len(sources):
        raise errors[0]
    return results
