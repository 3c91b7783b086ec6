"""What reading gives. It stays structured until a reply or a file is made of it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..controls import escaped_in_json, one_line
from ..errors import OcrError
from ..schema import Json


@dataclass
class Result:
    label: str
    #: What offsets count in and searches look through. For JSON, it is the text of the `blocks`.
    text: str = ""
    #: What it is and how it was read, such as its size and the backend.
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: What concerns this one call, such as where the file was saved. It is not stored.
    call_notes: list[str] = field(default_factory=list)
    #: For JSON, each block with its offset in the text. None for the other formats.
    blocks: list[tuple[int, Json]] | None = None
    #: For JSON, the members that go beside `blocks`.
    members: Json = field(default_factory=dict)
    #: The offset of each page, slide or sheet, and what it is called.
    page_starts: list[tuple[int, str]] = field(default_factory=list)
    failed: bool = False
    #: Whether all that was asked for is there: no page is absent, cut or only partly read.
    complete: bool = True
    #: Images hold secrets and stay in memory. Only documents and web pages go to disk.
    storable: bool = False
    #: The path or URL, and for a path how the file stood when it was read.
    source: str = ""
    stamp: list[int] = field(default_factory=list)
    query: str = ""
    #: The id to store it under, if the same request would give the same result.
    key: str = ""

    def header(self, *more: str) -> str:
        facts = f" [{', '.join(self.facts)}]" if self.facts else ""
        sentences = [f"{self.label[:300]}{facts}:", *self.notes, *self.call_notes, *more]
        return one_line(" ".join(sentences).rstrip(":"))


def failure(label: str, error: OcrError) -> Result:
    return Result(label, notes=[f"Not read: {error}"], failed=True, complete=False, source=label)


def json_line(value: Json) -> str:
    return escaped_in_json(json.dumps(value, ensure_ascii=False))


def json_document(members: Json, lines: Iterable[str]) -> str:
    """Each block has a line of its own, since hosts drop a line that is too long."""
    return (
        json_line({**members, "blocks": []}).removesuffix("]}") + "\n" + ",\n".join(lines) + "\n]}"
    )


def with_offsets(blocks: Sequence[Json]) -> tuple[str, list[tuple[int, Json]]]:
    """Return the text of the blocks, a line for each, and where each starts in it."""
    placed: list[tuple[int, Json]] = []
    pieces, length = [], 0
    for block in blocks:
        gap = "\n" if placed and not block.get("continues") else ""
        placed.append((length + len(gap), block))
        # A block with no text still takes a place, so that an offset can lead to it.
        pieces.append(gap + (block["text"] or " "))
        length += len(pieces[-1])
    return "".join(pieces), placed
