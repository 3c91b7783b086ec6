"""Put a page in reading order, with its insets. This is the one caller of layout."""

from __future__ import annotations

from collections.abc import Iterator

from ..layout import lay_out
from ..layout.prose import unwrap
from ..page import Block, Box, Inset, Page


def arrange(page: Page) -> list[Block]:
    laid_out = unwrap(lay_out(page)) if page.printed else lay_out(page)
    blocks = [block for block in laid_out if not (block.inset and block.box)]
    for block in laid_out:
        if block.inset and (box := block.box):
            place = next((i for i, other in enumerate(blocks) if _follows(other, box)), len(blocks))
            blocks.insert(place, block)
    return [part for block in blocks for part in (_opened(block.inset) if block.inset else [block])]


def _follows(block: Block, picture: Box) -> bool:
    box = block.box
    return bool(box and box.y0 >= picture.y and box.x0 < picture.x1 and box.x1 > picture.x0)


def _opened(inset: Inset) -> Iterator[Block]:
    yield Block(inset.opening, kind="note")
    for block in arrange(inset.page):
        yield block if inset.boxed else Block(block.text, kind=block.kind)
    if inset.closing:
        yield Block(inset.closing, kind="note")
