"""Keep what anydoc would lose of a .doc, by stand-ins. Offsets and names are those of [MS-DOC]."""

from __future__ import annotations

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import olefile

from .. import notation
from ..findings import Findings
from .stand_ins import restored, unused

#: Where the file's header has the place and the length of each table.
_COMMENT_MARKS, _COMMENT_TEXTS, _MARGINS, _RUNS, _PIECES, _AUTHORS = (
    0xBA,
    0xC2,
    0xF2,
    0xFA,
    0x1A2,
    0x1BA,
)
_DELETED, _INSERTED, _HIDDEN, _DOUBLY_STRUCK = 0x0800, 0x0801, 0x083C, 0x2A53
_LIFT, _DATA_AT = 0x2A48, 0x6A03
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC1, 0x100, 0x200
_INSTRUCTION = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")


class _Piece(NamedTuple):
    #: The place of its first character in the text, and in the stream.
    start: int
    offset: int
    length: int
    width: int


def rewrite_word97(data: bytes, findings: Findings) -> tuple[bytes, Callable[[str], str]]:
    """Return the copy to convert, and what finishes its Markdown."""
    copy = io.BytesIO(data)
    with olefile.OleFileIO(copy, write_mode=True) as container:
        stream = bytearray(container.openstream("WordDocument").read())
        version, flags = struct.unpack_from("<H6xH", stream, 2)
        if version < _WORD_97 or flags & _ENCRYPTED:
            return data, str
        table = container.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        fields = container.openstream("Data").read() if container.exists("Data") else b""
        text = _Text(stream, table, fields)
        changes = text.changes(findings)
        stand_in = unused(text.characters)
        if changes and stand_in:
            for place in changes:
                text.overwrite(place, stand_in)
            container.write_stream("WordDocument", bytes(stream))
        result = copy.getvalue()
    ordered = [changes[place] for place in sorted(changes)]

    def restore(markdown: str) -> str:
        markdown = restored(markdown, stand_in, ordered, data, findings)
        return "\n\n".join([markdown.rstrip(), *text.boxes()])

    return result, restore


class _Text:
    def __init__(self, stream: bytearray, table: bytes, fields: bytes) -> None:
        self._stream, self._table, self._fields = stream, table, fields
        self._pieces = list(self._read_pieces())
        self.characters = "".join(
            stream[p.offset : p.offset + p.length].decode("cp1252", "replace")
            if p.width == 1
            else "".join(map(chr, struct.unpack_from(f"<{p.length}H", stream, p.offset)))
            for p in self._pieces
        )
        starts = accumulate(struct.unpack_from("<7I", stream, 0x4C), initial=0)
        _, _, self._margins, _, self._comments, self._endnotes, self._boxes, self._end = starts

    def _part(self, entry: int) -> bytes:
        start, length = struct.unpack_from("<II", self._stream, entry)
        return self._table[start : start + length]

    def _places(self, entry: int, item_size: int = 0) -> tuple[int, ...]:
        """Return the places that a table begins with. Its items follow, one fewer."""
        part = self._part(entry)
        return (
            struct.unpack_from(f"<{(len(part) + item_size) // (4 + item_size)}I", part)
            if part
            else ()
        )

    def _read_pieces(self) -> Iterator[_Piece]:
        part, at = self._part(_PIECES), 0
        while part[at] == 1:
            at += 3 + struct.unpack_from("<H", part, at + 1)[0]
        count = (struct.unpack_from("<I", part, at + 1)[0] - 4) // 12
        places = struct.unpack_from(f"<{count + 1}I", part, at + 5)
        for index, (start, end) in enumerate(pairwise(places)):
            (offset,) = struct.unpack_from("<I", part, at + 5 + 4 * (count + 1) + 8 * index + 2)
            narrow = offset >> 30 & 1
            yield _Piece(start, (offset & 0x3FFFFFFF) >> narrow, end - start, 2 - narrow)

    def _runs(self) -> Iterator[tuple[range, dict[int, int]]]:
        """Yield the places of each run that has a format of its own, and its properties."""
        places, part = self._places(_RUNS, 4), self._part(_RUNS)
        for (number,) in struct.iter_unpack("<I", part[4 * len(places) :]):
            page = bytes(self._stream[512 * number : 512 * (number + 1)])
            offsets = struct.unpack_from(f"<{page[511] + 1}I", page)
            for index, (first, last) in enumerate(pairwise(offsets)):
                at = 2 * page[4 * len(offsets) + index]
                if at and (properties := _properties(page[at + 1 : at + 1 + page[at]])):
                    for start, offset, count, width in self._pieces:
                        low, high = max((first - offset) // width, 0), (last - offset) // width
                        yield range(start + low, start + min(high, count)), properties

    def changes(self, findings: Findings) -> dict[int, str]:
        """Return what must stand at some places of the body and the notes."""
        text = self.characters
        changes: dict[int, str] = {}
        coded = {i for found in _INSTRUCTION.finditer(text) for i in range(*found.span())}
        for places, properties in self._runs():
            for place in places:
                if not (place < self._margins or self._endnotes <= place < self._boxes):
                    break
                if text[place] == "\x01" and _DATA_AT in properties:
                    changes |= self._field(place, properties[_DATA_AT])
                elif text[place] >= " " and place not in coded:
                    new = _changed(text[place], properties, findings)
                    changes |= {place: new} if new != text[place] else {}
        changes |= dict(self._read_comments())
        stories = list(pairwise(self._places(_MARGINS)))[6:-1]  # after the notes' separators
        for index, (start, end) in enumerate(stories):
            texts = findings.headers if index % 6 in (0, 1, 4) else findings.footers
            texts.append(self._plain(self._margins + start, self._margins + end))
        return changes

    def _field(self, place: int, at: int) -> dict[int, str]:
        """Write over a checkbox or a list, which has its state in a stream of its own."""
        start, end = self.characters.rfind("\x13", 0, place), self.characters.find("\x15", place)
        kind = re.search("FORMCHECKBOX|FORMDROPDOWN", self.characters[max(start, 0) : place])
        if not (kind and 0 <= start < end):
            return {}
        bits, _, _, name_length = struct.unpack_from("<4H", self._fields, at + 72)
        at += 82 + 2 * name_length
        (default,) = struct.unpack_from("<H", self._fields, at)
        state = default if bits >> 2 & 31 == 25 else bits >> 2 & 31
        value = notation.checkbox(state == 1)
        if kind[0] == "FORMDROPDOWN":
            at += 2
            for _ in range(5):  # its format, help texts and macros
                at += 4 + 2 * struct.unpack_from("<H", self._fields, at)[0]
            (count,) = struct.unpack_from("<H", self._fields, at + 2)
            value = "".join(list(islice(_strings(self._fields, at + 6), count))[state : state + 1])
        return dict.fromkeys(range(start, end + 1), "") | {start: value}

    def _read_comments(self) -> Iterator[tuple[int, str]]:
        authors = list(_strings(self._part(_AUTHORS), 0))
        marks, part = self._places(_COMMENT_MARKS, 30), self._part(_COMMENT_MARKS)
        texts = pairwise(self._places(_COMMENT_TEXTS))
        for index, (place, (start, end)) in enumerate(zip(marks[:-1], texts)):
            (author,) = struct.unpack_from("<H", part, 4 * len(marks) + 30 * index + 20)
            said = self._plain(self._comments + start, self._comments + end).replace("|", "\\|")
            yield place, " " + notation.comment("".join(authors[author : author + 1]), said)

    def boxes(self) -> list[str]:
        text = self._plain(self._boxes, self._end).strip()
        return [notation.aside("Text boxes", text)] if text else []

    def _plain(self, start: int, end: int) -> str:
        text = re.sub("[\x00-\x1f]", " ", _INSTRUCTION.sub("", self.characters[start:end]))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def overwrite(self, place: int, char: str) -> None:
        piece = self._pieces[bisect_right(self._pieces, place, key=lambda p: p.start) - 1]
        at = piece.offset + (place - piece.start) * piece.width
        self._stream[at : at + piece.width] = ord(char).to_bytes(piece.width, "little")


def _strings(data: bytes, at: int) -> Iterator[str]:
    while at < len(data):
        end = at + 2 + 2 * struct.unpack_from("<H", data, at)[0]
        yield data[at + 2 : end].decode("utf-16-le", "replace")
        at = end


def _properties(codes: bytes) -> dict[int, int]:
    found, at = {}, 0
    while at + 2 < len(codes):
        (code,) = struct.unpack_from("<H", codes, at)
        size = (1, 1, 2, 4, 2, 2, codes[at + 2] + 1, 3)[code >> 13]
        if code in (_DELETED, _INSERTED, _HIDDEN, _DOUBLY_STRUCK, _LIFT, _DATA_AT):
            found[code] = int.from_bytes(codes[at + 2 : at + 2 + size], "little")
        at += 2 + size
    return found


def _changed(char: str, properties: dict[int, int], findings: Findings) -> str:
    on = {code for code, value in properties.items() if value & 1}
    if on & {_DELETED, _INSERTED} and not findings.revisers:
        findings.revisers.append("")
    findings.hidden |= _HIDDEN in on and not char.isspace()
    if on & {_DELETED, _HIDDEN}:
        return ""
    if "\ud800" <= char <= "\udfff":
        return char
    char = notation.lifted(char, {1: 1, 2: -1}.get(properties.get(_LIFT, 0), 0))
    return notation.struck(char) if _DOUBLY_STRUCK in on else char
