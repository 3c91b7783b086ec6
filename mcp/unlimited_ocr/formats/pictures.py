"""Read the text in a picture that is part of a document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import OcrError
from ..job import Image, Job
from ..layout import lay_out
from ..page import Block, Box

OPENING, CLOSING = "<!-- Text in a picture -->", "<!-- End of the picture -->"


@dataclass(frozen=True)
class Picture:
    blocks: Sequence[Block] = ()
    notes: tuple[str, ...] = ()
    backend: str = ""

    def joined(self, backends: str) -> str:
        return f"{backends} + {self.backend}" if self.blocks else backends


def read_picture(image: Image, job: Job, known: Sequence[Box] = ()) -> Picture:
    """Leave out what lies in the `known` boxes: text that is drawn over the picture."""
    try:
        page = job.backend.read(image, job.asking(prompt="", format="markdown"))
    except OcrError as error:
        return Picture(notes=(f"A picture was not read: {error}",))

    def is_new(box: Box | None) -> bool:
        return not (box and any(k.holds(box.x, box.y) or box.holds(k.x, k.y) for k in known))

    blocks = lay_out(replace(page, blocks=tuple(b for b in page.blocks if is_new(b.box))))
    notes = page.notes
    if any(map(is_new, page.unread)):
        notes += ("Warning: some text in a picture could not be read. Try backend llama.",)
    if not blocks:
        return Picture(notes=notes)
    marked = [Block(OPENING, kind="note"), *blocks, Block(CLOSING, kind="note")]
    return Picture(marked, notes, page.backend)
