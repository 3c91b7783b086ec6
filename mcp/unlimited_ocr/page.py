"""What every backend returns: a page of blocks, in the pixels of the upright image."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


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

    def moved(self, x: float, y: float) -> Box:
        return Box(self.x0 + x, self.y0 + y, self.x1 + x, self.y1 + y)

    def turned_back(self, turns: int, size: tuple[int, int]) -> Box:
        """Undo quarter turns anticlockwise that left the image with this `size`."""
        box, (width, height) = self, size
        for _ in range(turns):
            box, width, height = (
                Box(height - box.y1, box.x0, height - box.y0, box.x1),
                height,
                width,
            )
        return box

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
    #: For a word that stayed in doubt, its other reading.
    other: str | None = None


class Seen(NamedTuple):
    """What an image shows that its text cannot."""

    #: What a person drew: box, circle, arrow, highlight or line. What the program stresses:
    #: selected, wavy, struck, text, faint or background. Or a drawing.
    kind: str
    box: Box
    text: str = ""
    colour: str = ""
    #: The note that an arrow starts from.
    origin: str = ""
    #: For a mark on something without text, the nearest text.
    near: str = ""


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
    #: On a skewed or turned page, the box that the line has once the page is straight.
    level: Box | None = None
    #: For a line that is set as a heading, its rank from 1.
    heading: int = 0
    #: The lines that layout made this block of, in reading order.
    parts: tuple[Block, ...] = ()
    #: For the kind `inset`, what takes this block's place once the page is laid out.
    inset: Inset | None = None
    #: Further members of its JSON, such as a cell's address.
    fields: Mapping[str, object] | None = None

    def placed(self, place: Callable[[Box], Box]) -> Block:
        """Move the boxes that users see. Layout goes on using the ones that were measured."""
        return replace(
            self,
            box=self.box and place(self.box),
            words=tuple(word._replace(box=place(word.box)) for word in self.words),
            level=self.level or self.box,
        )


@dataclass(frozen=True)
class Page:
    blocks: tuple[Block, ...] = ()
    size: tuple[int, int] | None = None
    #: Borders, table rules and the edges of panels, each as a thin box. Only layout uses them.
    rules: tuple[Box, ...] = ()
    #: Places that look like text and could not be read.
    unread: tuple[Box, ...] = ()
    #: The names of the scripts that those are written in.
    scripts: tuple[str, ...] = ()
    seen: tuple[Seen, ...] = ()
    #: How many places may hold writing, read or not. Only the CPU backend counts them.
    regions: int | None = None
    #: Whether the text is a model's answer to a prompt, and not a transcription.
    answers: bool = False
    #: The quarter turns anticlockwise that make the text upright.
    turns: int = 0
    #: What the header must say.
    notes: tuple[str, ...] = ()
    #: What was cut or only partly read, and why. The header says it, and the result is incomplete.
    missing: tuple[str, ...] = ()
    #: Whether it is a printed page, whose line breaks within a paragraph mean nothing.
    printed: bool = False
    #: The backend's own reply, if it has one besides the blocks.
    raw: str | None = None
    backend: str = ""

    def noting(self, *notes: str) -> Page:
        return replace(self, notes=self.notes + notes)

    def lacking(self, *missing: str) -> Page:
        return replace(self, missing=self.missing + missing)

    def restored(self, corner: Sequence[int], whole: Sequence[int]) -> Page:
        """Put a region that was read upright back where, and how, it lies in the whole image."""
        page = replace(self, size=(whole[0], whole[1]))
        if not self.turns and not any(corner):
            return page
        size = self.size or (0, 0)

        def place(box: Box) -> Box:
            return box.turned_back(self.turns, size).moved(corner[0], corner[1])

        blocks = tuple(block.placed(place) for block in self.blocks)
        seen = tuple(one._replace(box=place(one.box)) for one in self.seen)
        return replace(page, blocks=blocks, unread=tuple(map(place, self.unread)), seen=seen)


@dataclass(frozen=True)
class Inset:
    """Text that is laid out by itself, then set into a page between two marks."""

    page: Page
    opening: str
    closing: str = ""
    #: False for a picture whose boxes are in its own pixels, and mean nothing on the page.
    boxed: bool = True

    def as_block(self, box: Box | None = None) -> Block:
        """With a `box` it goes before the text below that. Without, it keeps its place."""
        return Block("", box, "inset", inset=self)
