"""Read Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files, and their pictures."""

import binascii
import time
from dataclasses import replace

from ..call import Call, in_order
from ..job import Image, Job
from ..page import Block, Page
from ..sources.inputs import Input
from ..sources.kinds import IMAGES, is_epub, sniff
from .document import Document
from .notation import resolve
from .pictures import read_picture, with_picture
from .sheets import with_sheet

MAX_OFFICE_BYTES = 200 * 2**20


def open_office(source: Input, job: Job) -> Document:
    data, by_cell = source.read(MAX_OFFICE_BYTES), job.options.format == "json"
    if is_epub(data):
        from .epub import convert_epub

        document = convert_epub(data)
    else:
        document = job.ask.office(data, formulas=by_cell)
    sections = document["sections"]
    seen: dict[int, Page] = {}

    def picture(key: int, call: Call) -> Page:
        if key not in seen:
            data = binascii.a2b_base64(document["pictures"][str(key)])
            if (kind := sniff(data)) not in IMAGES:
                return Page().noting("A drawing (such as SVG or EMF) was not read.")
            # A text has no pages to continue from, so its pictures must give way to the deadline.
            if len(sections) == 1 and job.options.until and time.monotonic() > job.options.until:
                return Page().lacking(
                    "Time ran out before some pictures were read; the command line reads all."
                )
            call.progress(f"Reading picture {len(seen) + 1}")
            seen[key] = read_picture(Image(data, kind), job.with_call(call))
        return seen[key]

    def read(number: int, job: Job) -> Page:
        items = sections[number - 1]
        keys = list(dict.fromkeys(item for item in items if isinstance(item, int)))
        pictures = (
            dict(zip(keys, in_order(picture, keys, job.backend.concurrency(job), job.call)))
            if keys
            else {}
        )
        page = Page()
        for item in items:
            if isinstance(item, int):
                page = with_picture(page, pictures[item])
            elif isinstance(item, dict):
                page = with_sheet(page, item, by_cell, titled=len(sections) > 1)
            elif item:
                page = replace(page, blocks=(*page.blocks, Block(resolve(item), kind="text")))
        return page

    notes, missing = tuple(document["notes"]), tuple(dict.fromkeys(document["missing"]))
    return Document(len(sections), read, document["unit"] or "Page", notes, missing)
