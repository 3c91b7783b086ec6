"""Turn a text file's bytes into text, with no guessing."""

import codecs
import re

from ..errors import OcrError

_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(data: bytes, encoding: str | None) -> str:
    name = encoding or ("utf-16" if data.startswith(_MARKS) else "utf-8")
    try:
        text = data.decode(name)
    except LookupError as error:
        raise OcrError(f"the `encoding` {name[:40]!r} is unknown. Pass one like cp1252.") from error
    except ValueError:
        text = "\0"
    if "\0" in text:
        raise OcrError(
            f"it is not {name.upper()} text. Pass the `encoding` argument (such as cp1252, "
            "gb18030 or cp932), or save it as UTF-8."
        )
    return text.removeprefix("\ufeff")


def declared_encoding(page: bytes, content_type: str = "") -> str | None:
    """Return the encoding that an HTML page or its HTTP header states, as browsers take it."""
    if page.startswith((codecs.BOM_UTF8, *_MARKS)):
        return None
    head = f"<meta {content_type}>".encode() + page[:4096]
    found = re.search(rb"(?i)<meta[^>]*charset\s*=\s*[\"']?([\w-]+)", head)
    name = found[1].decode().lower() if found else None
    wider = {"iso-8859-1": "cp1252", "us-ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
    return (wider | {"shift_jis": "cp932", "euc-kr": "cp949"}).get(name or "", name)
