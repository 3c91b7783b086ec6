"""What every backend returns: a page of blocks, in the pixels of the upright image."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def moved(self, x: float, y: float, scale: float = 1) -> Box:
        """Scale about the origin, then shift."""
        x0, y0, x1, y1 = (value * scale for value in self)
        return Box(x0 + x, y0 + y, x1 + x, y1 + y)

    def as_region(self) -> list[int]:
        """Return [x, y, width, height], the form that users see and pass back."""
        x0, y0, x1, y1 = map(round, self)
        return [x0, y0, x1 - x0, y1 - y0]


def around(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes)
    return Box(min(x0), min(y0), max(x1), max(y1))


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float | None = None


@dataclass(frozen=True)
class Block:
    """A `line` is measured text that layout must arrange. Any other kind is finished Markdown."""

    text: str
    box: Box | None = None
    kind: str = "line"
    confidence: float | None = None
    words: tuple[Word, ...] = ()
    #: The width of a character, if the text is monospace.
    pitch: float | None = None
    #: On a skewed page, the box that the line has once the page is straight.
    level: Box | None = None

    def moved(self, x: float, y: float, scale: float = 1) -> Block:
        return replace(
            self,
            box=self.box and self.box.moved(x, y, scale),
            words=tuple(w._replace(box=w.box.moved(x, y, scale)) for w in self.words),
            level=self.level and self.level.moved(x, y, scale),
            pitch=self.pitch and self.pitch * scale,
        )


@dataclass(frozen=True)
class Page:
    blocks: tuple[Block, ...] = ()
    size: tuple[int, int] | None = None
    #: Borders, table rules and the edges of panels, each as a thin box.
    rules: tuple[Box, ...] = ()
    #: Places that look like text and could not be read.
    unread: tuple[Box, ...] = ()
    #: What the header must say.
    notes: tuple[str, ...] = ()
    #: The backend's own reply, if it has one besides the blocks.
    raw: str | None = None
    backend: str = ""

    def noting(self, *notes: str) -> Page:
        return replace(self, notes=self.notes + notes)

    def moved(self, x: float, y: float, scale: float = 1) -> Page:
        return replace(
            self,
            blocks=tuple(block.moved(x, y, scale) for block in self.blocks),
            rules=tuple(box.moved(x, y, scale) for box in self.rules),
            unread=tuple(box.moved(x, y, scale) for box in self.unread),
        )


def page_from_wire(result: dict[str, Any]) -> Page:
    """Read a result of the JSONL protocol, from our worker or from a user's command."""
    blocks = tuple(_block_from_wire(block) for block in result.get("blocks") or ())
    if result.get("text") and not (blocks and all(block.box for block in blocks)):
        blocks = (Block(result["text"], kind="text"),)
    size = result.get("size")
    return Page(
        blocks,
        (size[0], size[1]) if size else None,
        tuple(Box(*box) for box in result.get("rules", ())),
        tuple(Box(*box) for box in result.get("unread", ())),
        tuple(result.get("notes", ())),
    )


def _block_from_wire(block: dict[str, Any]) -> Block:
    box = Box(*block["box"]) if "box" in block else None
    if polygon := block.get("polygon"):
        box = around(Box(float(x), float(y), float(x), float(y)) for x, y in polygon)
    words = tuple(Word(text, Box(*edges), score) for text, edges, score in block.get("words", ()))
    confidence = block.get("confidence")
    return Block(
        str(block["text"]),
        box,
        block.get("kind", "line") if box else "text",
        None if confidence is None else float(confidence),
        words,
        block.get("pitch"),
        Box(*block["level"]) if "level" in block else None,
    )
