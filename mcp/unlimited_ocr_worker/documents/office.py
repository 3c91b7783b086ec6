"""Convert Office, OpenDocument, RTF and EPUB files with anydoc, which runs locally.

Its Markdown shows neither where slides end nor where pictures stood, so both are found here.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from ..errors import InputError
from . import packages

SHEETS, SLIDES = ("xlsx", "ods"), ("pptx", "odp")
_WORDS = re.compile(r"[^\W_]+")
_REACH_CHARS = 4000  # how far markup and link targets may put a word from the one before it


def convert(data: bytes) -> dict[str, Any]:
    """Return `sections`, each a list of Markdown strings and of indexes into `pictures`."""
    try:
        package = packages.inspect(data)
        kind = anydoc.format_from_bytes(data)
        if package and kind in SLIDES:
            data = packages.with_slide_breaks(package, kind)
        text = anydoc.to_markdown_bytes(data, kind)
        hidden = packages.hidden_sheets(package) if package and kind == "xlsx" else []
        illustrated = not package or packages.has_pictures(package)
        document = anydoc.to_document(data, kind) if illustrated else None
    except anydoc.EncryptedError as error:
        raise InputError("the file is encrypted. Save a copy without the password.") from error
    except anydoc.ResourceLimitError as error:
        raise InputError(f"the file is too large or complex ({error}). Split it.") from error
    except (anydoc.ConvertError, *packages.DAMAGE) as error:
        raise InputError(
            f"it is damaged, or is no document of a known kind ({error}). Save it again, or as PDF."
        ) from error

    unit, boundary = "", None
    if kind in SHEETS:
        unit, boundary = "Sheet", r"(?m)^(?<=\n)(?=## )"
    elif kind in SLIDES:
        unit, boundary = "Slide", rf"(?m)^.*{packages.SLIDE_BREAK}.*$"
    assets = document.assets if document else []
    pictures = {a.id: a.data for a in assets if a.media_type.startswith("image/")}
    places = list(_places(text, document, set(pictures))) if document and pictures else []
    return {
        "unit": unit,
        "sections": _sections(text, boundary, places),
        "pictures": {key: base64.b64encode(picture).decode() for key, picture in pictures.items()},
        "hidden": hidden,
    }


def _sections(
    text: str, boundary: str | None, places: list[tuple[int, int]]
) -> list[list[str | int]]:
    breaks = [match.span() for match in re.finditer(boundary, text)] if boundary else []
    sections, start, waiting = [], 0, places[::-1]
    for end, following in [*breaks, (len(text), len(text))]:
        section: list[str | int] = []
        while waiting and waiting[-1][0] <= end:
            offset, picture = waiting.pop()
            section += [text[start:offset].strip("\n"), picture]
            start = max(start, offset)
        sections.append([*section, text[start:end].strip("\n")])
        start = following
    return sections


def _places(text: str, document: anydoc.Document, pictures: set[int]) -> Iterator[tuple[int, int]]:
    """Follow the document's words through its Markdown, and yield each picture's offset and id."""
    cursor, unplaced = 0, set(pictures)
    for item in _contents(document.blocks):
        if isinstance(item, str):
            for word in _WORDS.findall(item):
                if (found := text.find(word, cursor, cursor + _REACH_CHARS)) >= 0:
                    cursor = found + len(word)
        elif item in pictures:
            unplaced.discard(item)
            end = text.find("\n\n", cursor) if cursor else 0
            yield len(text) if end < 0 else end, item
    yield from ((len(text), picture) for picture in sorted(unplaced))


def _contents(blocks: Iterable[anydoc.Block]) -> Iterator[str | int]:
    for block in blocks:
        yield block.text or ""
        yield from _inline_contents(block.content or ())
        yield from _contents(block.blocks or ())
        for item in block.list.items if block.list else ():
            yield from _contents(item.blocks)
        for row in block.table.grid if block.table else ():
            yield from _contents(inner for slot in row if slot.cell for inner in slot.cell.blocks)


def _inline_contents(inlines: Iterable[anydoc.Inline]) -> Iterator[str | int]:
    for inline in inlines:
        yield inline.text or inline.alt or ""
        yield from _inline_contents(inline.content or ())
        if inline.source and inline.source.asset_id is not None:
            yield inline.source.asset_id
