"""Read the text in a picture that is part of a document."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import OcrError
from ..job import Image, Job
from ..page import Box, Inset, Page

OPENING, CLOSING = "<!-- Text in a picture -->", "<!-- End of the picture -->"


def read_picture(image: Image, job: Job, known: Sequence[Box] = ()) -> Page:
    """Leave out what lies in the `known` boxes: text that is drawn over the picture."""
    try:
        page = job.backend.read(image, job.with_options(prompt="", format="markdown"))
    except OcrError as error:
        return Page().lacking(f"A picture was not read: {error}")

    def is_new(box: Box | None) -> bool:
        return not (box and any(k.holds(box.x, box.y) or box.holds(k.x, k.y) for k in known))

    if any(map(is_new, page.unread)):
        page = page.noting("Warning: some text in a picture could not be read. Try backend llama.")
    blocks = (b for b in page.blocks if (b.inset or b.text.strip()) and is_new(b.box))
    return replace(page, blocks=tuple(blocks))


def with_picture(
    page: Page, picture: Page, box: Box | None = None, level: Box | None = None
) -> Page:
    """Set a picture's text into a page: at its `box`, or else after the blocks so far."""
    page = page.noting(*picture.notes).lacking(*picture.missing)
    if not picture.blocks:
        return page
    inset = Inset(picture, OPENING, CLOSING, boxed=box is not None)
    return replace(page, blocks=(*page.blocks, replace(inset.as_block(box), level=level)))
