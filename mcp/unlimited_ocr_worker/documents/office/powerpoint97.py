"""Keep what anydoc would lose of a .ppt, by stand-ins. Kinds of record are those of [MS-PPT]."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

import olefile

from .. import notation
from ..findings import Findings
from .slides import hidden_slides
from .stand_ins import restored, unused

_STREAM = "PowerPoint Document"
_ENCRYPTED = 0xF3D1C4DF
_LIST, _LIST_ENTRY, _NOTES_OWNER, _SHOWING = 0xFF0, 0x3F3, 0x3F1, 0x3F9
_TEXT_START, _WIDE_TEXT, _NARROW_TEXT, _STYLES, _STRING = 0xF9F, 0xFA0, 0xFA8, 0xFA1, 0xFBA
_LINK, _ACTION, _ACTION_RANGE = 0xFD7, 0xFF3, 0xFDF
_MARGINS, _EXTENSION, _COMMENT = 0xFD9, 0x138B, 0x2EE0
_OF_SLIDES, _HAS_FOOTER, _HIDDEN = 3, 0x200000, 4
#: These name the asterisk that stands for a slide's number, date, header or footer.
_FIELDS = (0xFD8, 0xFF7, 0xFF8, 0xFF9, 0xFFA, 0x1015)
#: The bits of a style's mask that each call for a member, and its size, in the members' order.
_PARAGRAPH_MEMBERS = (
    *((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2)),
    *((0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2)),
)
_TAB_STOPS, _AFTER_TAB_STOPS = 0x100000, ((0x10000, 2), (0xE0000, 2), (0x200000, 2))
_RUN_MEMBERS = (
    *((0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2)),
    *((0x20000, 2), (0x40000, 4)),
)
_LIFT = 0x80000


class _Record(NamedTuple):
    kind: int
    instance: int
    #: Its body, through which the stream can be changed.
    body: memoryview
    is_container: bool

    def number(self, at: int = 0) -> int:
        return int(struct.unpack_from("<I", self.body, at)[0])

    def strings(self) -> dict[int, str]:
        own = (record for record in _records(self.body) if record.kind == _STRING)
        return {record.instance: str(record.body, "utf-16-le", "replace") for record in own}


def _records(data: memoryview) -> Iterator[_Record]:
    at = 0
    while at + 8 <= len(data):
        yield (record := _record_at(data, at))
        at += 8 + len(record.body)


def _walk(record: _Record) -> Iterator[_Record]:
    yield record
    if record.is_container or record.kind == _EXTENSION:
        for inner in _records(record.body):
            yield from _walk(inner)


def _record_at(stream: memoryview, at: int) -> _Record:
    head, kind, length = struct.unpack_from("<HHI", stream, at)
    return _Record(kind, head >> 4, stream[at + 8 : at + 8 + length], head & 15 == 15)


def _stored(stream: memoryview, edit_at: int) -> tuple[_Record, dict[int, _Record]]:
    """Return the document and all numbered records. Each save adds a directory of its changes."""
    document, stored, done = _record_at(stream, edit_at).number(16), dict[int, _Record](), {0}
    while edit_at not in done:
        done.add(edit_at)
        edit = _record_at(stream, edit_at)
        directory, at, edit_at = _record_at(stream, edit.number(12)), 0, edit.number(8)
        while at < len(directory.body):
            count, first = divmod(directory.number(at), 1 << 20)
            for index in range(count):
                record = _record_at(stream, directory.number(at + 4 + 4 * index))
                stored.setdefault(first + index, record)
            at += 4 + 4 * count
    return stored[document], stored


def _pages(document: _Record, stored: dict[int, _Record], of_notes: bool) -> list[list[_Record]]:
    """A page is its entry in a list, the outline text that follows that, and its own records."""
    pages: list[list[_Record]] = []
    for listing in _records(document.body):
        if (listing.kind, listing.instance) == (_LIST, 2 * of_notes):
            for record in _records(listing.body):
                pages += [[]] * (record.kind == _LIST_ENTRY)
                pages[-1] += _walk(record)
    return [[*page, *_walk(stored[page[0].number()])] for page in pages]


class _Text:
    """The text of one shape, in UTF-16's units, and what must stand at some places of it."""

    def __init__(self, record: _Record) -> None:
        even = record.body[: len(record.body) // 2 * 2]
        self._units = even.cast("H") if record.kind == _WIDE_TEXT else record.body
        self.characters = "".join(map(chr, self._units))
        self.changes: dict[int, str] = {}

    def places(self, start: int, end: int) -> list[int]:
        """A space may be trimmed, and half of a pair cannot be replaced."""
        characters = enumerate(self.characters[start:end], start)
        return [place for place, char in characters if char.isprintable() and char != " "]

    def enclose(self, place: int, before: str, after: str) -> None:
        self.changes[place] = before + self.changes.get(place, self.characters[place]) + after

    def style(self, styles: _Record) -> None:
        for start, end, lift in _runs(styles, len(self.characters)):
            for place in self.places(start, end) if lift else ():
                self.enclose(place, *notation.lifted("\0", lift).split("\0"))

    def link(self, start: int, end: int, url: str) -> None:
        if places := self.places(start, end):
            opening, _, closing = notation.link("\0", url).partition("\0")
            self.enclose(places[0], opening, "")
            self.enclose(places[-1], "", closing)

    def blank(self, place: int) -> None:
        self.changes.pop(place, None)
        self._units[place] = ord(" ")
        self.characters = f"{self.characters[:place]} {self.characters[place + 1 :]}"

    def overwrite(self, stand_in: str) -> None:
        for place in self.changes:
            self._units[place] = ord(stand_in)


def _runs(styles: _Record, length: int) -> Iterator[tuple[int, int, int]]:
    """Yield each run of characters, and how far it is raised. The paragraphs' runs come first."""

    def size(mask: int, members: tuple[tuple[int, int], ...]) -> int:
        return sum(size for bits, size in members if mask & bits)

    at = done = 0
    while done <= length and at < len(styles.body):
        done, mask = done + styles.number(at), styles.number(at + 6)
        at += 10 + size(mask, _PARAGRAPH_MEMBERS)
        at += 2 + 4 * styles.body[at] if mask & _TAB_STOPS else 0
        at += size(mask, _AFTER_TAB_STOPS)
    done = 0
    while done < length and at < len(styles.body):
        count, mask = styles.number(at), styles.number(at + 4)
        at += 8 + size(mask, _RUN_MEMBERS)
        (lift,) = struct.unpack_from("<h", styles.body, at) if mask & _LIFT else (0,)
        at += 2 * bool(mask & _LIFT)
        yield done, (done := done + count), lift


def _texts(page: list[_Record], urls: dict[int, str]) -> list[_Text]:
    """The records that follow a text are about it."""
    texts, text, url = list[_Text](), None, ""
    for record in page:
        if record.kind == _TEXT_START:
            text = None
        elif record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            texts.append(text := _Text(record))
        elif record.kind == _ACTION:
            url = urls.get(record.number(4), "")
        elif text and record.kind == _STYLES:
            text.style(record)
        elif text and record.kind == _ACTION_RANGE and ":" in url:
            text.link(record.number(), record.number(4), url)
        elif text and record.kind in _FIELDS and text.characters[record.number() :][:1] == "*":
            text.blank(record.number())
    return texts


def _comments(page: list[_Record]) -> str:
    found = (record.strings() for record in page if record.kind == _COMMENT)
    return "".join(f" {notation.comment(one.get(0, ''), one.get(1, ''))}" for one in found)


def _read(stream: memoryview, edit_at: int, findings: Findings) -> tuple[list[_Text], str]:
    """Return the texts in anydoc's order, and the comments of the slides that have no text."""
    document, stored = _stored(stream, edit_at)
    urls = {}
    for record in _walk(document):
        if record.kind == _LINK:
            urls[_record_at(record.body, 0).number()] = record.strings().get(1, "")
        elif (record.kind, record.instance) == (_MARGINS, _OF_SLIDES):
            shown = _record_at(record.body, 0).number() & _HAS_FOOTER
            findings.footers += [record.strings().get(2, "")] * bool(shown)
    notes = [
        (next((r.number() for r in page if r.kind == _NOTES_OWNER), 0), _texts(page, urls))
        for page in _pages(document, stored, of_notes=True)
    ]
    texts, hidden, unplaced = list[_Text](), [], ""
    for number, page in enumerate(_pages(document, stored, of_notes=False), 1):
        own, comments = _texts(page, urls), _comments(page)
        ends = [(text, end) for text in own for end in text.places(0, len(text.characters))[-1:]]
        if ends and comments:
            ends[-1][0].enclose(ends[-1][1], "", comments)
        unplaced += comments * (not ends)
        key = page[0].number(12)
        texts += own + [text for owner, some in notes if owner == key for text in some]
        notes = [note for note in notes if note[0] != key]
        hidden += [number] * any(r.kind == _SHOWING and r.body[10] & _HIDDEN for r in page)
    findings.remarks += hidden_slides(hidden)
    return texts + [text for _, some in notes for text in some], unplaced


def rewrite_powerpoint97(data: bytes, findings: Findings) -> tuple[bytes, Callable[[str], str]]:
    """Return the copy to convert, and what finishes its Markdown."""
    copy = io.BytesIO(data)
    with olefile.OleFileIO(copy, write_mode=True) as container:
        token, edit_at = struct.unpack_from("<II", container.openstream("Current User").read(), 12)
        if token == _ENCRYPTED:
            return data, str
        stream = memoryview(bytearray(container.openstream(_STREAM).read()))
        texts, unplaced = _read(stream, edit_at, findings)
        stand_in = unused("".join(text.characters for text in texts))
        for text in texts if stand_in else ():
            text.overwrite(stand_in)
        container.write_stream(_STREAM, bytes(stream))
        result = copy.getvalue()
    changes = [text.changes[place] for text in texts for place in sorted(text.changes)]

    def restore(markdown: str) -> str:
        return f"{restored(markdown, stand_in, changes, data, findings)}\n{unplaced.strip()}"

    return result, restore
