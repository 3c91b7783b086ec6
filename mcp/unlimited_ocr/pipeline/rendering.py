"""Write a page in the format that was asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..controls import visible
from ..job import Options
from ..layout import to_markdown
from ..page import Block, Box, Page, around
from ..schema import Json
from .arranging import arrange
from .doubts import doubtful_words, unread_lines
from .seen import seen_fields, seen_note

#: A reply is cut between the blocks of JSON, so each must fit in the smallest reply.
MAX_BLOCK_CHARS = 1500
#: The kinds of block that are lines of a list. Elements and changes stand in for the page's text.
_LISTED = ("element", "change", "edge")


@dataclass(frozen=True)
class RenderedPage:
    text: str = ""
    #: For JSON, in place of the text.
    blocks: tuple[Json, ...] = ()
    #: What was cut or not read. It makes the result incomplete.
    missing: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    backends: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    #: Why nothing of it was read.
    error: str | None = None
    #: For JSON, what the header says was seen.
    seen: tuple[Json, ...] = ()


def render(page: Page, options: Options, number: int | None) -> RenderedPage:
    """`number` is None for a file of one page."""
    listed = [block for block in page.blocks if block.kind in _LISTED]
    page = replace(page, blocks=tuple(b for b in page.blocks if b.kind not in _LISTED))
    measured = any(block.kind != "edge" for block in listed)
    blocks = [] if measured else arrange(page)
    notes = [*page.notes, *doubtful_words(page), *seen_note(page)]
    if options.describes and measured:
        notes.append("What a photo or a chart shows is not described: that needs a vision model.")
    elif options.describes and not page.answers:
        notes.append(
            "This backend cannot describe an image, so this is its text. A description needs a "
            "vision model."
        )
    elif page.answers:
        notes.append("This is the model's answer, not a checked transcription.")
    raw = options.format == "raw" and page.raw is not None
    if options.sought and not raw:
        blocks, listed = list(_located(blocks, options.sought)), []
        if not blocks and number is None:
            notes.append(f"{options.sought[:100]!r} was not found in the text that was read.")
    text, as_json = "", []
    if raw:
        text = page.raw or ""
    elif options.format == "json":
        as_json = list(_json_blocks([*blocks, *listed], number))
    elif options.wants_boxes or options.sought:
        text = "\n\n".join(
            f"<!-- {b.box.as_region()} -->\n{b.text}" if b.box else b.text for b in blocks
        )
        notes += ["Boxes are [x, y, width, height]."] * any(block.box for block in blocks)
    else:
        text = to_markdown(blocks)
    if listed and options.format != "json":
        text = "\n\n".join(filter(None, (text, "\n".join(block.text for block in listed))))
    if (options.wants_boxes or options.sought) and blocks and not any(b.box for b in blocks):
        notes.append("No boxes are known for this text.")
    insets = (block.inset.page.backend for block in page.blocks if block.inset)
    return RenderedPage(
        visible(text),
        tuple(as_json),
        (*page.missing, *unread_lines(page)),
        tuple(notes),
        (page.backend, *insets),
        page.size,
        seen=tuple(seen_fields(page, number)),
    )


def _lines(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from (
            (replace(part, kind=block.kind) for part in block.parts) if block.parts else [block]
        )


def _located(blocks: list[Block], sought: str) -> Iterator[Block]:
    """Yield each occurrence, whatever its case and spacing, with the box of its words."""

    def folded(text: str) -> str:
        return "".join(text.casefold().split())

    words: list[tuple[str, Box | None]] = []
    for line in _lines(blocks):
        words += [(word.text, word.box) for word in line.words] or [(line.text, line.box)]
    owners = [index for index, (text, _) in enumerate(words) for _ in folded(text)]
    haystack, needle = "".join(folded(text) for text, _ in words), folded(sought)
    start, last = haystack.find(needle) if needle else -1, None
    while start >= 0:
        span = owners[start], owners[start + len(needle) - 1] + 1
        if span != last:
            found = words[slice(*span)]
            boxes = [box for _, box in found if box]
            yield Block(
                " ".join(text for text, _ in found), around(boxes) if boxes else None, "match"
            )
        start, last = haystack.find(needle, start + len(needle)), span


def _json_blocks(blocks: list[Block], number: int | None) -> Iterator[Json]:
    for line in _lines(blocks):
        for start in range(0, len(line.text) or bool(line.fields), MAX_BLOCK_CHARS):
            members = {
                "text": line.text[start : start + MAX_BLOCK_CHARS],
                "kind": line.kind,
                "box": line.box and line.box.as_region(),
                "confidence": line.confidence,
                "page": number,
                "continues": start > 0 or None,
                **(line.fields or {}),
            }
            yield {name: value for name, value in members.items() if value is not None}
