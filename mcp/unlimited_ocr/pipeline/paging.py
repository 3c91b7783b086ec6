"""Read the pages of one file several at a time, so that one that fails costs only itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing

from ..call import Call, in_order
from ..errors import OcrError, UnavailableError
from ..job import Job
from ..sources.inputs import Input
from ..sources.targets import select_pages
from .result import Part, Result, assemble


def read_pages(
    source: Input, job: Job, count: int, read: Callable[[int, Job], Part], unit: str = "Page"
) -> Result:
    """`read` is given a page's number, from 1."""
    numbers, notes = select_pages(job.options.pages, count)
    unavailable: list[UnavailableError] = []

    def guarded(number: int, call: Call) -> Part:
        try:
            return read(number, job.under(call))
        except OcrError as error:
            if isinstance(error, UnavailableError):
                unavailable.append(error)
            return Part(error=str(error))

    def parts() -> Iterator[Part]:
        width = job.backend.width(job) if len(numbers) > 1 else 1
        with closing(in_order(guarded, numbers, width, job.call, job.options.until)) as results:
            for done, part in enumerate(results, 1):
                if len(numbers) > 1:
                    job.call.progress(f"{unit} {done} of {len(numbers)}")
                yield part

    try:
        result = assemble(source.label, parts(), numbers, unit, count, job.options.format == "json")
    except OcrError as error:
        raise unavailable[0] if unavailable else error from None
    result.notes += notes
    return result
