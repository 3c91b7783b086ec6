"""Tell what a file is from its first bytes. Names lie: opencode calls its JPEGs `.png`."""

import re
import struct

from ..config import Config

HEAD_BYTES = 1024
#: The extensions that fit each kind of image, the usual one first.
IMAGES = {
    "png": (".png",),
    "jpeg": (".jpg", ".jpeg", ".jfif"),
    "gif": (".gif",),
    "bmp": (".bmp",),
    "webp": (".webp",),
    "tiff": (".tiff", ".tif"),
    "avif": (".avif",),
    "heic": (".heic", ".heif"),
    "pnm": (".pnm", ".pbm", ".pgm", ".ppm"),
    "jp2": (".jp2",),
}
EXTENSIONS = IMAGES | {"pdf": (".pdf",)}
HTML = (".html", ".htm", ".xhtml")
TEXTS = (".csv", ".tsv", ".srt", ".vtt", *HTML)
AUDIO = (".mp3", ".wav", ".m4a", ".flac", ".ogg", ".oga", ".opus", ".aac", ".aiff", ".wma")
OFFICE = (
    *(
        ".doc",
        ".docx",
        ".docm",
        ".ppt",
        ".pptx",
        ".pptm",
        ".ppsx",
        ".xls",
        ".xlsx",
        ".xlsm",
        ".xlsb",
    ),
    *(".odt", ".ods", ".odp", ".rtf", ".epub"),
)
_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM.{12}[\x0c-\x7c]\x00\x00\x00",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "avif": rb"....ftyp.{0,24}avi[fs]",
    "heic": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
    "pnm": rb"P[1-6]\s+(?:#[^\n]*\n\s*)*\d+\s+\d+\s",
    "jp2": rb"\x00\x00\x00\x0cjP  ",
    "office": rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf",
    "pdf": rb"(?:.*[\r\n\xbf])?\s*%PDF-\d",
}


def known_extensions(config: Config) -> set[str]:
    own = (extension for group in EXTENSIONS.values() for extension in group)
    return {*own, *OFFICE, *TEXTS, *AUDIO, *config.converters}


def sniff(head: bytes) -> str | None:
    head = head[:HEAD_BYTES]
    return next((kind for kind, sign in _SIGNATURES.items() if re.match(sign, head, re.S)), None)


def is_epub(data: bytes) -> bool:
    """A book names its type first. Some tools store that elsewhere, or compress it."""
    return data.startswith(b"PK") and (
        b"application/epub+zip" in data[:100] or b"META-INF/container.xml" in data[-(2**18) :]
    )


def stated_size(data: bytes) -> tuple[int, int] | None:
    """Return the width and height in the header of a PNG, JPEG, GIF or BMP."""
    kind = sniff(data)
    offset, layout = {"png": (16, ">ii"), "gif": (6, "<HH"), "bmp": (18, "<ii")}.get(
        kind or "", (2, "")
    )
    try:
        if kind == "jpeg":
            while data[offset + 1] not in b"\xc0\xc1\xc2":
                offset += 2 + struct.unpack_from(">H", data, offset + 2)[0]
            height, width = struct.unpack_from(">HH", data, offset + 5)
        else:
            width, height = struct.unpack_from(layout, data, offset)
    except struct.error, IndexError, ValueError:
        return None
    return width, abs(height)


def is_cut_short(data: bytes) -> bool:
    """Say whether a JPEG lacks its end. Some decoders would fill the rest with grey."""
    return sniff(data) == "jpeg" and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda")


def may_be_transparent(data: bytes) -> bool:
    kind = sniff(data)
    if kind == "png":
        return data[25] in (4, 6) or b"tRNS" in data[: data.find(b"IDAT")]
    return kind == "gif"
