"""Read an EPUB, whose chapters are HTML."""

import binascii
import io
import posixpath
import re
import zipfile
import zlib
from urllib.parse import unquote

from ..errors import OcrError
from ..worker.messages.documents import Item, OfficeText
from .decoding import declared_encoding, decode
from .html import HIDDEN
from .html.content import drop_hidden
from .html.styles import Styles
from .html.tree import Node, parse
from .html.writing import Writer

MAX_UNPACKED_BYTES = 2**30
_PICTURE = "\ufddb{}\ufddb"
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, StopIteration, EOFError, RuntimeError)


def convert_epub(data: bytes) -> OfficeText:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            if sum(entry.file_size for entry in package.infolist()) > MAX_UNPACKED_BYTES:
                raise OcrError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Split it.")
            return _Book(package).convert()
    except _DAMAGE as error:
        raise OcrError(f"it is damaged ({error}). Get a new copy.") from error


def _named(root: Node, name: str) -> list[Node]:
    return [node for node in root.walk() if node.tag.rpartition(":")[2] == name]


def _beside(part: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link)))


class _Book:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self.package, self.names = package, set(package.namelist())
        self.pictures: dict[str, int] = {}

    def _parsed(self, name: str) -> Node:
        data = self.package.read(name)
        stated = re.match(rb"""<\?xml[^>]*encoding=["']([\w-]+)""", data)
        return parse(decode(data, stated[1].decode() if stated else declared_encoding(data)))

    def convert(self) -> OfficeText:
        listing = _named(self._parsed("META-INF/container.xml"), "rootfile")[0].attrs["full-path"]
        root = self._parsed(listing)
        parts = {i.attrs.get("id"): _beside(listing, i.attrs["href"]) for i in _named(root, "item")}
        chapters = [parts[entry.attrs["idref"]] for entry in _named(root, "itemref")]
        self._refuse_if_encrypted(chapters)
        sheets = (self.package.read(n) for n in sorted(self.names) if n.endswith(".css"))
        linked = b"".join(sheets).decode(errors="replace")
        texts = [f"# {' '.join(title.text().split())}" for title in _named(root, "title")[:1]]
        hidden, absent = False, [name for name in chapters if name not in self.names]
        for name in chapters:
            if name not in absent:
                chapter = self._parsed(name)
                styles = Styles.of(chapter, linked)
                hidden |= drop_hidden(chapter, styles)
                texts.append(_ChapterWriter(self, name, styles).blocks(chapter))
        return {
            "unit": "",
            "sections": [[item for text in texts for item in _with_pictures(text)]],
            "pictures": {
                str(key): binascii.b2a_base64(self.package.read(name)).decode()
                for name, key in self.pictures.items()
            },
            "notes": [HIDDEN] * hidden,
            "missing": [f"{len(absent)} of its chapters are not in the file."] * bool(absent),
        }

    def _refuse_if_encrypted(self, chapters: list[str]) -> None:
        """A book that has only its fonts scrambled can be read."""
        if (listing := "META-INF/encryption.xml") in self.names:
            references = _named(self._parsed(listing), "cipherreference")
            if any(unquote(node.attrs.get("uri", "")) in chapters for node in references):
                raise OcrError("the book is encrypted. Get a copy without DRM.")


def _with_pictures(text: str) -> list[Item]:
    """Put each picture after the paragraph, list or table that has it."""
    items: list[Item] = []
    pattern = re.compile(_PICTURE.format(r"(\d+)"))
    for block in text.split("\n\n") if pattern.search(text) else [text]:
        items += [pattern.sub("", block).rstrip(), *map(int, pattern.findall(block))]
    return items


class _ChapterWriter(Writer):
    def __init__(self, book: _Book, name: str, styles: Styles) -> None:
        super().__init__("", styles, whole=True)
        self._book, self._name = book, name

    def link(self, target: str) -> str:
        """A link to another chapter leads nowhere outside the book."""
        return super().link(target) if re.match(r"\w+:", target) else ""

    def image(self, node: Node) -> str:
        pictures = self._book.pictures
        name = _beside(self._name, node.attrs.get("src") or node.attrs.get("xlink:href", ""))
        if name not in self._book.names:
            return super().image(node)
        return super().image(node) + _PICTURE.format(pictures.setdefault(name, len(pictures)))
