"""Read the pages of one file several at a time, so that one that fails costs only itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

from ..call import Call, in_order
from ..errors import OcrError, UnavailableError
from ..formats.document import Document
from ..job import Job
from ..ranges import select_pages
from .rendering import render
from .result import RenderedPage, Result, assemble


def read_pages(label: str, document: Document, job: Job) -> Result:
    count, unit = document.count, document.unit
    numbers, notes = select_pages(job.options.pages, count)
    unavailable: list[UnavailableError] = []

    def guarded(number: int, call: Call) -> RenderedPage:
        try:
            page = document.read(number, job.with_call(call))
            return render(page, job.options, number if count > 1 else None)
        except OcrError as error:
            if isinstance(error, UnavailableError):
                unavailable.append(error)
            return RenderedPage(error=str(error))

    def parts() -> Iterator[RenderedPage]:
        concurrency = job.backend.concurrency(job) if len(numbers) > 1 else 1
        with closing(
            in_order(guarded, numbers, concurrency, job.call, job.options.until)
        ) as results:
            for done, part in enumerate(results, 1):
                if len(numbers) > 1:
                    job.call.progress(f"{unit} {done} of {len(numbers)}")
                yield part

    try:
        result = assemble(label, parts(), numbers, unit, count, job.options.format == "json")
    except OcrError as error:
        raise unavailable[0] if unavailable else error from None
    result.notes += [*notes, *document.missing, *document.notes]
    result.complete &= not document.missing
    return result
