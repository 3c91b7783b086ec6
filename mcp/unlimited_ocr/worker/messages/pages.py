"""A page as JSON: what our worker measures, and what a user's command answers."""

from collections.abc import Sequence
from typing import TypedDict

from ...page import Block, Box, Page, Seen, Word, around

#: x0, y0, x1, y1
Edges = Sequence[float]


class WireBlock(TypedDict, total=False):
    """The members are those of `Block`. A command gives a `polygon` in place of the `box`."""

    text: str
    box: Edges
    polygon: Sequence[Sequence[float]]
    kind: str
    confidence: float | None
    words: Sequence[tuple[str, Edges, float | None, str | None]]
    pitch: float | None
    level: Edges
    heading: int


class WirePage(TypedDict, total=False):
    """The members are those of `Page`. A command may give its `text` whole."""

    text: str
    blocks: Sequence[WireBlock]
    size: Sequence[int]
    rules: Sequence[Edges]
    unread: Sequence[Edges]
    scripts: Sequence[str]
    seen: Sequence[tuple[str, Edges, str, str, str, str]]
    regions: int
    turns: int


def page_from_wire(result: WirePage) -> Page:
    blocks = tuple(_block_from_wire(block) for block in result.get("blocks") or ())
    if result.get("text") and not (blocks and all(block.box for block in blocks)):
        blocks = (Block(result["text"], kind="text"),)
    size = result.get("size")
    return Page(
        blocks,
        (size[0], size[1]) if size else None,
        tuple(Box(*box) for box in result.get("rules", ())),
        tuple(Box(*box) for box in result.get("unread", ())),
        tuple(result.get("scripts", ())),
        tuple(Seen(kind, Box(*box), *rest) for kind, box, *rest in result.get("seen", ())),
        result.get("regions"),
        turns=result.get("turns", 0),
    )


def _block_from_wire(block: WireBlock) -> Block:
    box = Box(*block["box"]) if "box" in block else None
    if polygon := block.get("polygon"):
        box = around(Box(float(x), float(y), float(x), float(y)) for x, y in polygon)
    words = tuple(Word(w[0], Box(*w[1]), *w[2:]) for w in block.get("words", ()))
    confidence = block.get("confidence")
    return Block(
        str(block["text"]),
        box,
        block.get("kind", "line") if box else "text",
        None if confidence is None else float(confidence),
        words,
        block.get("pitch"),
        Box(*block["level"]) if "level" in block else None,
        block.get("heading", 0),
    )
