"""Read a PDF page by page: its text layer where that is good, and OCR for the rest."""

from dataclasses import replace

from ...job import Image, Job
from ...page import Page
from ...ranges import select_pages
from ...sources.inputs import Input
from ...worker.messages.documents import TextLayer
from ..document import Document
from ..pictures import read_picture, with_picture
from .blocks import Places, page_of
from .layers import Layers


def open_pdf(source: Input, job: Job) -> Document:
    if not job.worker.installed:
        from .pdftotext import open_with_pdftotext

        return open_with_pdftotext(source, job)
    count = job.ask.pdf_text(source.content, password=job.options.password, pages=[])["count"]
    layers = Layers(source, select_pages(job.options.pages, count)[0])

    def read(number: int, job: Job) -> Page:
        image = Image(source.content, "pdf", number - 1, job.options.region)
        return replace(_read_page(layers.take(number, job), image, job), printed=True)

    return Document(count, read)


def _read_page(layer: TextLayer, image: Image, job: Job) -> Page:
    page, options = page_of(layer), job.options
    if (
        layer["scanned"]
        or options.region
        or options.describes
        or (options.format == "raw" and options.prompt)
    ):
        seen = job.backend.read(image, job)
        if options.region:
            return seen
        # A scan's own text layer is better than a script that the backend cannot read.
        if not layer["blocks"] or len(seen.unread) <= 0.3 * len(seen.blocks):
            comments = (b for b in page.blocks if b.inset and b.inset.page.blocks[0].kind == "note")
            return replace(seen, blocks=(*seen.blocks, *comments)).noting(*page.notes)
    inner = (
        part for b in page.blocks if b.inset for own in b.inset.page.blocks for part in own.parts
    )
    known = [block.box for block in (*page.blocks, *inner) if block.box and not block.inset]
    for found in layer["pictures"]:
        box = Places(layer).shown(found["box"])
        picture = read_picture(replace(image, region=tuple(box.as_region())), job, known)
        page = with_picture(page, picture, box, Places(layer).level(found["box"]))
    return page
