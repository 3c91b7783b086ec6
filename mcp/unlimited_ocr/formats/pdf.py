"""Read a PDF page by page: its text layer where that is good, and OCR for the rest."""

from __future__ import annotations

import shutil
import threading
from dataclasses import replace

from ..errors import OcrError
from ..job import Image, Job
from ..page import Block, Box, Page
from ..processes.children import run
from ..ranges import select_pages
from ..sources.inputs import Input
from ..worker.client import needs_setup
from ..worker.messages.documents import TextLayer
from ..worker.messages.pages import page_from_wire
from .document import Document
from .pictures import read_picture, with_picture

#: Layers are fetched this many pages at a time, since opening the file and its fonts is the cost.
CHUNK_PAGES = 8


def open_pdf(source: Input, job: Job) -> Document:
    if not job.worker.installed:
        return _with_pdftotext(source, job)
    count = job.ask.pdf_text(source.content, password=job.options.password, pages=[])["count"]
    layers = _Layers(source, select_pages(job.options.pages, count)[0])

    def read(number: int, job: Job) -> Page:
        image = Image(source.content, "pdf", number - 1, job.options.region)
        return replace(_read_page(layers.take(number, job), image, job), printed=True)

    return Document(count, read)


class _Layers:
    def __init__(self, source: Input, numbers: list[int]) -> None:
        self._source, self._waiting = source, numbers[::-1]
        self._fetched: dict[int, TextLayer | None] = {}
        self._lock = threading.Lock()

    def take(self, number: int, job: Job) -> TextLayer:
        with self._lock:
            while number not in self._fetched:
                chunk = [self._waiting.pop() for _ in self._waiting[-CHUNK_PAGES:]]
                try:
                    self._fetched.update(zip(chunk, self._fetch(chunk, job)))
                except OcrError:  # one page may have crashed the worker: each is tried alone
                    self._fetched.update(dict.fromkeys(chunk))
            layer = self._fetched.pop(number)
        layer = layer or self._fetch([number], job)[0]
        if "error" in layer:
            raise OcrError(layer["error"])
        return layer

    def _fetch(self, numbers: list[int], job: Job) -> list[TextLayer]:
        indexes, password = [number - 1 for number in numbers], job.options.password
        return job.ask.pdf_text(self._source.content, password=password, pages=indexes)["pages"]


def _read_page(layer: TextLayer, image: Image, job: Job) -> Page:
    size = layer["size"][::-1] if layer["turns"] % 2 else layer["size"]
    page = replace(page_from_wire(layer).restored((0, 0), size), backend="text layer")
    options = job.options
    if (
        layer["scanned"]
        or options.region
        or options.describes
        or (options.format == "raw" and options.prompt)
    ):
        seen = job.backend.read(image, job)
        # A scan's own text layer is better than a script that the backend cannot read.
        if options.region or not page.blocks or len(seen.unread) <= 0.3 * len(seen.blocks):
            return seen
    if not layer["scanned"]:
        known = [block.box for block in page.blocks if block.box]
        for edges in layer["pictures"]:
            box = Box(*edges)
            picture = read_picture(replace(image, region=tuple(box.as_region())), job, known)
            page = with_picture(page, picture, box)
    return page


def _with_pdftotext(source: Input, job: Job) -> Document:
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

    return Document(len(pages), read, notes=("Text in pictures is not read without the worker.",))
