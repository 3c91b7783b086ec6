"""Convert a text or a presentation with anydoc, which runs locally.

Its Markdown shows neither where slides end nor where pictures stood, so both are found here.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import anydoc

from ...errors import InputError
from ..findings import UNMARKED, Findings
from ..packages import DAMAGE, ENCRYPTED, SURPLUS, Package
from .slides import SLIDE_BREAK

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import Item, OfficeText

_WORDS = re.compile(r"[^\W_]+")
_REACH_CHARS = 4000  # how far markup and link targets may put a word from the one before it
_SLIDE_END = re.compile(rf"(?m)^.*{SLIDE_BREAK}.*$")


def convert(data: bytes, package: Package | None) -> OfficeText:
    findings = Findings(missing=[SURPLUS] if package and package.surplus() else [])
    try:
        kind = anydoc.format_from_bytes(data)
        try:
            data, restore = _rewritten(data, kind or "", package, findings)
        except DAMAGE:  # anydoc reads past a part that is damaged
            findings, restore = Findings(missing=[UNMARKED]), str
        text = restore(anydoc.to_markdown_bytes(data, kind))
        document = anydoc.to_document(data, kind) if not package or package.has_pictures else None
    except anydoc.EncryptedError as error:
        raise InputError(ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise InputError(f"the file is too large or complex ({error}). Split it.") from error
    except anydoc.ConvertError as error:
        raise ValueError(error) from error

    if kind in ("ppt", "pptx", "odp"):  # the only quotations in a presentation are its notes
        text = re.sub(r"(?m)(?<![^\n]\n)^> ", "> Speaker notes: ", text)
    unit = "Slide" if kind in ("pptx", "odp") else ""
    assets = document.assets if document else []
    pictures = {a.id: a.data for a in assets if a.media_type.startswith("image/")}
    places = list(_places(text, document, set(pictures))) if document and pictures else []
    sections, (headers, footers) = _sections(text, places), findings.margins()
    sections[0][:0] = headers
    sections[0 if unit else -1] += footers
    return {
        "unit": unit,
        "sections": sections,
        "pictures": {
            str(key): base64.b64encode(picture).decode() for key, picture in pictures.items()
        },
        "notes": findings.notes(),
        "missing": findings.missing,
    }


def _rewritten(
    data: bytes, kind: str, package: Package | None, findings: Findings
) -> tuple[bytes, Callable[[str], str]]:
    """Return the copy to convert, and what finishes its Markdown."""
    if package and kind == "docx":
        from .word import rewrite_word

        rewrite_word(package, findings)
    elif package and kind == "pptx":
        from .powerpoint import rewrite_slides

        rewrite_slides(package, findings)
    elif package and kind in ("odt", "odp"):
        from .opendocument import rewrite_opendocument

        rewrite_opendocument(package, findings)
    elif kind == "rtf":
        from .rtf import rewrite_rtf

        data = rewrite_rtf(data, findings)
    elif kind == "doc":
        from .word97 import rewrite_word97

        return rewrite_word97(data, findings)
    elif kind == "ppt":
        from .powerpoint97 import rewrite_powerpoint97

        return rewrite_powerpoint97(data, findings)
    return package.saved() if package else data, str


def _sections(text: str, places: list[tuple[int, int]]) -> list[list[Item]]:
    breaks = [match.span() for match in _SLIDE_END.finditer(text)]
    sections, start, waiting = [], 0, places[::-1]
    for end, following in [*breaks, (len(text), len(text))]:
        section: list[Item] = []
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
