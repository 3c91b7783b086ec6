"""What reading gives: parts, such as pages, put together into one text with its warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import OcrError
from ..ranges import write_ranges

MAX_NOTES = 8


@dataclass(frozen=True)
class RenderedPage:
    #: Markdown, or for JSON one block on each line.
    text: str = ""
    notes: tuple[str, ...] = ()
    backends: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    complete: bool = True
    error: str | None = None


@dataclass
class Result:
    label: str
    text: str = ""
    #: What it is and how it was read, such as its size and the backend.
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: What concerns this one call, such as where the file was saved. It is not stored.
    remarks: list[str] = field(default_factory=list)
    #: For JSON, the members that go beside `blocks`. The text is then one block on each line.
    frame: dict[str, int] | None = None
    #: Where each page, slide or sheet starts in the text, and what it is called.
    marks: list[tuple[int, str]] = field(default_factory=list)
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
        return one_line(
            " ".join([f"{self.label[:300]}{facts}:", *self.notes, *self.remarks, *more]).rstrip(":")
        )


def failure(label: str, error: OcrError) -> Result:
    return Result(label, notes=[f"Not read: {error}"], failed=True, complete=False, source=label)


def one_line(text: str) -> str:
    """File names and servers' messages may hold line breaks and terminal escape codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def assemble(
    label: str,
    parts: Iterable[RenderedPage],
    numbers: list[int],
    unit: str,
    count: int,
    as_json: bool,
) -> Result:
    """Join the parts, which may be fewer than `numbers` if time ran out."""
    result = Result(label, frame={} if as_json else None)
    texts: list[str] = []
    noted: dict[str, list[int]] = {}
    backends: dict[str, None] = {}
    length, done, errors, size, found = 0, 0, [], None, False
    gap = "\n" if as_json else "\n\n"
    for part, number in zip(parts, numbers):
        done += 1
        result.complete &= part.complete
        size, found = size or part.size, found or bool(part.text.strip())
        backends.update(dict.fromkeys(filter(None, part.backends)))
        errors += [part.error] if part.error else []
        for note in (f"Not read: {part.error}",) if part.error else part.notes:
            noted.setdefault(note, []).append(number)
        text = part.text
        if count > 1:
            result.marks.append((length, f"{unit} {number}"))
            mark = f"<!-- {unit} {number}{': not read' if part.error else ''} -->"
            text = text if as_json else gap.join(filter(None, (mark, text)))
        if text:
            texts.append(text)
            length += len(text) + len(gap)
    if errors and len(errors) == len(numbers):
        raise OcrError(errors[0])

    result.text = gap.join(texts)
    result.complete &= done == len(numbers) and not errors
    if size:
        result.facts.append(f"{size[0]}x{size[1]}")
        result.frame = {"width": size[0], "height": size[1]} if as_json else None
    if count > 1:
        chosen = "" if done == count else f"{write_ranges(numbers[:done])} of "
        result.facts.append(f"{chosen}{count} {unit.lower()}s")
    result.facts += backends
    if done < len(numbers):
        rest = write_ranges(numbers[done:])
        result.notes.append(
            f'The other {unit.lower()}s are not read yet: call again with pages="{rest}".'
        )
    notes = sorted(noted.items(), key=lambda item: not item[0].startswith("Not read"))
    result.notes += [
        f"{unit} {write_ranges(on)}: {n}" if count > 1 else n for n, on in notes[:MAX_NOTES]
    ]
    if rest_on := sorted({number for _, on in notes[MAX_NOTES:] for number in on}):
        result.notes.append(
            f"{unit} {write_ranges(rest_on)}: more warnings; read each alone for them."
        )
    if not found and not noted:
        result.notes.append("No text found.")
    return result
