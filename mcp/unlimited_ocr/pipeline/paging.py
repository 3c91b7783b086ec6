"""Read the pages of one file several at a time, so that one that fails costs only itself."""

from contextlib import closing

from ..call import Call, in_order
from ..crashes import traced
from ..errors import OcrError, UnavailableError
from ..formats.document import Document
from ..job import Job
from ..ranges import select_pages
from .assembling import Pages, assemble
from .rendering import RenderedPage, render
from .result import Result


def read_pages(label: str, document: Document, job: Job) -> Result:
    count = document.count
    numbers, notes = select_pages(job.options.pages, count)
    unavailable: list[UnavailableError] = []

    def guarded(number: int, call: Call) -> RenderedPage:
        try:
            with traced():
                page = document.read(number, job.with_call(call))
                return render(page, job.options, number if count > 1 else None)
        except OcrError as error:
            if isinstance(error, UnavailableError):
                unavailable.append(error)
            return RenderedPage(missing=(f"Not read: {error}",), error=str(error))

    pages: Pages = {}
    concurrency = job.backend.concurrency(job) if len(numbers) > 1 else 1
    with closing(in_order(guarded, numbers, concurrency, job.call, job.options.until)) as results:
        for number, page in zip(numbers, results):
            pages[number] = page
            if len(numbers) > 1:
                job.call.progress(f"{document.unit} {len(pages)} of {len(numbers)}")
    try:
        unread = numbers[len(pages) :]
        result = assemble(label, document, pages, unread, job.options.format == "json")
    except OcrError as error:
        raise unavailable[0] if unavailable else error from None
    result.notes += notes
    return result
