"""Read a PDF's text layer with Poppler, where the worker is not installed."""

import shutil

from ...errors import OcrError
from ...job import Job
from ...page import Block, Page
from ...processes.children import run
from ...sources.inputs import Input
from ...worker.client import needs_setup
from ..document import Document


def open_with_pdftotext(source: Input, job: Job) -> Document:
    if not shutil.which("pdftotext") or job.options.password or job.options.region:
        raise needs_setup("PDFs are read by the worker, which is not installed.")
    argv = ["pdftotext", "-layout", "-enc", "UTF-8", "-", "-"]
    try:
        output = run(argv, job.call, job.config.timeout_s, source.read())
    except OcrError as error:
        if "password" in str(error):
            raise needs_setup("The PDF is encrypted, and --password needs the worker.") from error
        raise OcrError(f"the PDF is damaged or cut short: {error} Get a new copy.") from error
    pages = output.decode(errors="replace").removesuffix("\f").split("\f")

    def read(number: int, job: Job) -> Page:
        if not (text := pages[number - 1].strip("\n")).strip():
            raise needs_setup("It has no text layer, and OCR of a PDF needs the worker.")
        return Page((Block(text, kind="text"),), backend="pdftotext")

    note = "Without the worker, pictures and comments are not read, and hidden text is included."
    return Document(len(pages), read, notes=(note,))
