"""The ZIP package of an Office or OpenDocument file: its parts, and a copy with some rewritten."""

from __future__ import annotations

import io
import posixpath
import re
import struct
import xml.etree.ElementTree as ET
import zipfile
import zlib
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, NamedTuple
from urllib.parse import unquote

from ..errors import InputError

MAX_UNPACKED_BYTES = 2**30
MAX_PART_BYTES, MAX_ELEMENTS = 128 * 2**20, 2_000_000
#: anydoc refuses a whole document whose pictures come to a little more.
MAX_PICTURE_BYTES = 100 * 2**20
SURPLUS = f"Its pictures past the first {MAX_PICTURE_BYTES >> 20} MB are not read. Split it."
ENCRYPTED = "the file is encrypted. Save a copy without the password."
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ET.ParseError, struct.error),
    *(LookupError, ValueError, EOFError, RuntimeError, OSError),
)
PICTURE = re.compile(r"(?i)(?!.*thumbnail).*\.(png|jpe?g|gif|bmp|tiff?|webp)$")
_FILM = re.compile(r"(?i).*\.(mp4|mov|wmv|m4v|mp3|wav|m4a)$")
_TEXT_OR_FILM = re.compile(rf"{_FILM.pattern}|.*\.(xml|rels)$|mimetype")


class Relation(NamedTuple):
    #: The last word of its type, such as `slide` or `hyperlink`.
    kind: str
    #: The name of a part, or an outside address.
    target: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._data, self._zip = data, zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in self._zip.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Split it.")
        self._names = {name.replace("\\", "/").lower(): name for name in self._zip.namelist()}
        self._rewritten: dict[str, bytes] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    @property
    def has_pictures(self) -> bool:
        return any(map(PICTURE.match, self._names))

    def size(self, name: str) -> int:
        return self._zip.getinfo(self._names[name.lower()]).file_size

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self._names[name.lower()])

    def read(self, name: str) -> bytes:
        return self._zip.read(self._names[name.lower()]) if name in self else b""

    def text_part(self, name: str) -> bytes:
        """Return a part that will be parsed whole, unless it is past anydoc's limits."""
        data = self.read(name) if name not in self or self.size(name) <= MAX_PART_BYTES else None
        if data is None or data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
            raise InputError(
                f"its text is over {MAX_PART_BYTES >> 20} MB or {MAX_ELEMENTS // 10**6} million "
                "elements of XML. Split it, or save it as PDF."
            )
        return data

    def xml(self, name: str) -> ET.Element:
        """Return a part's root, which is empty if there is no such part."""
        if name not in self:
            return ET.Element("absent")
        data = self.text_part(name)
        events = ET.iterparse(io.BytesIO(data), ("start-ns",))
        for _, (prefix, uri) in events:  # some attributes name a namespace by its prefix
            if prefix and not re.fullmatch(r"ns\d+", prefix):
                ET.register_namespace(prefix, uri)
        root: ET.Element = events.root  # type: ignore[attr-defined]
        return root

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        found = {}
        for entry in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = entry.get("Target", "")
            if entry.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
            found[entry.get("Id", "")] = Relation(entry.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, part: str, *kinds: str) -> list[str]:
        return [target for kind, target in self.relations(part).values() if kind in kinds]

    @property
    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "")

    def write(self, name: str, content: ET.Element | bytes) -> None:
        data = content if isinstance(content, bytes) else ET.tostring(content, "unicode").encode()
        self._rewritten[self._names.get(name.lower(), name)] = data

    def surplus(self) -> set[str]:
        """Return the pictures and embedded files that come after the most that are read."""
        media = [e for e in self._zip.infolist() if not _TEXT_OR_FILM.match(e.filename)]
        totals = accumulate(entry.file_size for entry in media)
        return {entry.filename for entry, total in zip(media, totals) if total > MAX_PICTURE_BYTES}

    def saved(self) -> bytes:
        surplus = self.surplus()
        if not (self._rewritten or surplus):
            return self._data
        result = io.BytesIO()
        with zipfile.ZipFile(result, "w") as copy:
            for name in dict.fromkeys([*self._names.values(), *self._rewritten]):
                if not (name in surplus or _FILM.match(name)):
                    copy.writestr(name, self._rewritten.get(name) or self._zip.read(name))
        return result.getvalue()


def local(element: ET.Element) -> str:
    """Return a tag without its namespace, which differs between the editions of a format."""
    return element.tag.rpartition("}")[2]


def attribute(element: ET.Element | None, name: str, default: str = "") -> str:
    """Return an attribute in any namespace."""
    pairs = element.items() if element is not None else ()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), default)


def relation_id(element: ET.Element | None) -> str:
    pairs = element.items() if element is not None else ()
    return next((value for key, value in pairs if key.endswith(("}id", "}embed"))), "")


def named(root: ET.Element, name: str) -> Iterator[ET.Element]:
    return root.iterfind(f".//{{*}}{name}")
