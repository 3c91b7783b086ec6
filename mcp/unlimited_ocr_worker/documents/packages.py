"""Look inside the ZIP package of a document, for what anydoc does not report."""

from __future__ import annotations

import html
import io
import re
import zipfile
import zlib

from ..errors import InputError

MAX_UNPACKED_BYTES = 2**30
DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError)
SLIDE_BREAK = "slidebreak7c1f09d2e5b84a63"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_BREAK_SLIDE = (
    '<p:sld xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"><p:cSld><p:spTree><p:sp>'
    f"<p:txBody><a:p><a:r><a:t>{SLIDE_BREAK}</a:t></a:r></a:p></p:txBody>"
    "</p:sp></p:spTree></p:cSld></p:sld>"
)
_BREAK_PAGE = (
    f"<draw:page><draw:frame><draw:text-box><text:p>{SLIDE_BREAK}</text:p></draw:text-box>"
    "</draw:frame></draw:page>"
)


def inspect(data: bytes) -> zipfile.ZipFile | None:
    if not data.startswith(b"PK"):
        return None
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in package.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Split it.")
    return package


def has_pictures(package: zipfile.ZipFile) -> bool:
    pattern = re.compile(r"(?i)(?!.*thumbnail).*\.(png|jpe?g|gif|bmp|tiff?|webp)$")
    return any(map(pattern.match, package.namelist()))


def hidden_sheets(package: zipfile.ZipFile) -> list[str]:
    if "xl/workbook.xml" not in package.namelist():
        return []
    book = package.read("xl/workbook.xml").decode(errors="replace")
    tags = re.findall(r'<(?:\w+:)?sheet\s[^>]*state="(?:hidden|veryHidden)"[^>]*>', book)
    return [html.unescape(name) for tag in tags for name in re.findall(r'\bname="([^"]*)"', tag)]


def with_slide_breaks(package: zipfile.ZipFile, kind: str) -> bytes:
    """Return the presentation with a slide that says `SLIDE_BREAK` between each two."""
    wanted = (
        name for name in package.namelist() if not re.search(r"(?i)\.(mp4|mov|wmv|m4v)$", name)
    )
    parts = {name: package.read(name) for name in wanted}
    if kind == "odp":
        between = rb"(?<=</draw:page>)\s*(?=<draw:page[\s>])"
        parts["content.xml"] = re.sub(between, _BREAK_PAGE.encode(), parts["content.xml"])
    else:
        _break_slides(parts)
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as copy:
        for name, content in parts.items():
            copy.writestr(name, content)
    return result.getvalue()


def _break_slides(parts: dict[str, bytes]) -> None:
    listing, links = "ppt/presentation.xml", "ppt/_rels/presentation.xml.rels"
    entry = rf'<\1sldId xmlns:b="{_RELATIONS}" id="1" b:id="break"/>'
    first, *others = re.split(rb"(?=<(?:\w+:)?sldId\s)", parts[listing])
    marked = [re.sub(rb"^<(\w+:|)", entry.encode() + rb"<\1", slide) for slide in others[1:]]
    parts[listing] = b"".join([first, *others[:1], *marked])
    link = f'<Relationship Id="break" Type="{_RELATIONS}/slide" Target="slides/break.xml"/>'
    parts[links] = parts[links].replace(b"</Relationships>", f"{link}</Relationships>".encode())
    parts["ppt/slides/break.xml"] = _BREAK_SLIDE.encode()
