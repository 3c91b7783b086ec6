"""Parse targets. Nothing here opens a file's contents or the network."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

STANDARD_INPUT, CLIPBOARD = "-", "clipboard"
_POST = re.compile(r"latest|session:\S+|prt_\w+|msg_\w+(:\d{1,4})?", re.A)


def is_post(target: str) -> bool:
    return bool(_POST.fullmatch(target))


def is_url(target: str) -> bool:
    return bool(re.match(r"(?i)(?!file:)[a-z][a-z0-9+.-]+://", target))


def is_data(target: str) -> bool:
    return target[:5].lower() == "data:"


def is_path(target: str) -> bool:
    named = target in (STANDARD_INPUT, CLIPBOARD)
    return not (named or is_post(target) or is_url(target) or is_data(target))


def to_path(target: str) -> Path:
    """Accept a path as people paste it: quoted, escaped by a terminal, or as a file: URL."""
    text = target.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
        text = text[1:-1]
    if text[:5].lower() == "file:":
        from urllib.request import url2pathname

        with suppress(OSError, ValueError):  # another host's file is then not found
            text = url2pathname(text[5:].replace("#", "%23").replace("?", "%3F"))
    text = os.path.expanduser(text) if "\0" not in text else text
    spellings = (target, text, re.sub(r"\\(\W)", r"\1", text), text.removeprefix("@"))
    return Path(next(filter(os.path.exists, spellings), None) or _look_alike(text) or text)


def _look_alike(text: str) -> str | None:
    """Find a name that was retyped: macOS puts a narrow space before a screenshot's AM or PM."""
    folder, name = os.path.split(text)
    try:
        names = os.listdir(folder or ".")
    except OSError, ValueError:
        return None
    wanted = unicodedata.normalize("NFKC", name)
    found = [other for other in names if unicodedata.normalize("NFKC", other) == wanted]
    return os.path.join(folder, found[0]) if len(found) == 1 else None
