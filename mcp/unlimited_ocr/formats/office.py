"""Read Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files, and their pictures."""

from __future__ import annotations

import binascii
import time
from dataclasses import replace

from ..call import Call, in_order
from ..job import Image, Job
from ..page import Block, Page
from ..pipeline.paging import read_pages
from ..pipeline.rendering import render
from ..pipeline.result import Part, Result
from ..sources.inputs import Input
from ..sources.kinds import IMAGES, sniff
from .pictures import Picture, read_picture

MAX_OFFICE_BYTES = 200 * 2**20


def read_office(source: Input, job: Job) -> Result:
    document = job.work("office", source.read(MAX_OFFICE_BYTES))
    sections = document["sections"]
    seen: dict[int, Picture] = {}
    skipped: list[int] = []

    def picture(key: int, call: Call) -> Picture:
        if key not in seen:
            data = binascii.a2b_base64(document["pictures"][str(key)])
            if (kind := sniff(data)) not in IMAGES:
                return Picture(notes=("A drawing (such as SVG or EMF) was not read.",))
            # A text has no pages to continue from, so its pictures must give way to the deadline.
            if len(sections) == 1 and job.options.until and time.monotonic() > job.options.until:
                skipped.append(key)
                return Picture(
                    notes=(
                        "Time ran out before some pictures were read; the command line reads all.",
                    )
                )
            call.progress(f"Reading picture {len(seen) + 1}")
            seen[key] = read_picture(Image(data, kind), job.under(call))
        return seen[key]

    def read(number: int, job: Job) -> Part:
        items = sections[number - 1]
        keys = list(dict.fromkeys(item for item in items if isinstance(item, int)))
        pictures = (
            dict(zip(keys, in_order(picture, keys, job.backend.width(job), job.call)))
            if keys
            else {}
        )
        page, blocks = Page(), []
        for item in items:
            if isinstance(item, int):
                # Their boxes are in the picture's pixels, which mean nothing in the document.
                blocks += [Block(block.text, kind=block.kind) for block in pictures[item].blocks]
                page = replace(
                    page.noting(*pictures[item].notes), backend=pictures[item].joined(page.backend)
                )
            elif item:
                blocks.append(Block(item, kind="text"))
        return render(page, job.options, number if len(sections) > 1 else None, blocks)

    result = read_pages(source, job, len(sections), read, document["unit"] or "Page")
    result.complete &= not skipped
    if document["hidden"]:
        result.notes.append(f"Hidden sheets are left out: {', '.join(document['hidden'])[:300]}.")
    return result
