"""What the worker can be asked. Each method imports only what it needs, to start quickly."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .request import Request

if TYPE_CHECKING:
    from .images import Picture
    from .ocr.reader import Reader

Json = dict[str, Any]


@functools.lru_cache(maxsize=1)
def _reader(model: str, threads: int, max_side_px: int) -> Reader:
    from .ocr.reader import Reader

    return Reader(model, Path.cwd(), threads, max_side_px)


def _picture(request: Request) -> Picture:
    from .images import Picture, decode

    if request["pdf"]:
        from .documents.pdf import render

        pixels, size = render(
            request.source, request["password"], request["page"], request["region"]
        )
        return Picture(pixels, size)
    return decode(request.read(), request["page"] or 0).cropped(request["region"])


def recognize(request: Request) -> Json:
    engine = request["engine"]
    reader = _reader(engine["model"], engine["threads"], engine["maxImageSide"])
    picture = _picture(request)
    return reader.read(picture.pixels) | {"whole": picture.size}


def prepare(request: Request) -> Json:
    from .preparing import prepare

    return prepare(_picture(request), request["turns"] or 0, bool(request["tiles"]))


def count_pages(request: Request) -> Json:
    from .images import count_pages

    return {"count": count_pages(request.read())}


def compare(request: Request) -> Json:
    """The content is two images, of which the first is `split` bytes long."""
    from .images import decode, is_shrunk_copy

    data, split = request.read(), request["split"]
    return {"same": is_shrunk_copy(decode(data[:split]).pixels, decode(data[split:]).pixels)}


def pdf_text(request: Request) -> Json:
    from .documents.pdf_text import read_pages

    return read_pages(request.source, request["password"], request["pages"])


def office(request: Request) -> Json:
    from .documents.office import convert

    return convert(request.read())


def download(request: Request) -> Json:
    from .ocr.models import download

    download(request["engine"]["model"], Path.cwd())
    return {}


def versions(request: Request) -> Json:
    from importlib.metadata import version

    names = ("rapidocr", "onnxruntime", "pillow", "pypdfium2", "firecrawl-anydoc")
    return {"Python": sys.version.split()[0], **{name: version(name) for name in names}}


METHODS: dict[str, Callable[[Request], Json]] = {
    method.__name__: method
    for method in (recognize, prepare, count_pages, compare, pdf_text, office, download, versions)
}
