"""Put a page in reading order, with its insets. This is the one caller of layout."""

from collections.abc import Iterator

from ..layout import lay_out
from ..layout.prose import unwrap
from ..page import Block, Box, Inset, Page, around


def arrange(page: Page) -> list[Block]:
    laid_out = unwrap(lay_out(page)) if page.printed else lay_out(page)
    blocks = [block for block in laid_out if not (block.inset and block.box)]
    if insets := [(box, b) for b in laid_out if b.inset and b.box and (box := _straight(b))]:
        boxes = list(map(_straight, blocks))
        for box, block in sorted(insets, key=lambda pair: (pair[0].y0, pair[0].x0)):
            place = _place(box, boxes)
            blocks.insert(place, block)
            boxes.insert(place, box)
    return [part for block in blocks for part in (_opened(block.inset) if block.inset else [block])]


def _straight(block: Block) -> Box | None:
    boxes = [box for part in block.parts or (block,) if (box := part.level or part.box)]
    return around(boxes) if boxes else None


def _place(inset: Box, boxes: list[Box | None]) -> int:
    """Return where an inset goes: after the text above it or before that below, if nearer."""
    placed = [(index, box) for index, box in enumerate(boxes) if box]
    column = [(i, box) for i, box in placed if box.x0 < inset.x1 and box.x1 > inset.x0]
    above = [(i, box) for i, box in column if box.y0 < inset.y]
    below = [(i, box) for i, box in column if box.y0 >= inset.y]
    gap_above = min((inset.y0 - box.y1 for _, box in above), default=1e9)
    gap_below = min((box.y0 - inset.y1 for _, box in below), default=1e9)
    if above and gap_above <= gap_below:
        place = above[-1][0] + 1
    elif below:
        place = below[0][0]
    else:
        place = next((i for i, box in placed if box.y0 >= inset.y), len(boxes))
    # What stands level with it on its left is read first.
    beside = (i for i, b in placed if b.x1 <= inset.x0 and b.y0 < inset.y1 and b.y1 > inset.y0)
    return max(place, max(beside, default=-1) + 1)


def _opened(inset: Inset) -> Iterator[Block]:
    if inset.opening:
        yield Block(inset.opening, kind="note")
    for block in arrange(inset.page):
        yield block if inset.boxed else Block(block.text, kind=block.kind)
    if inset.closing:
        yield Block(inset.closing, kind="note")
