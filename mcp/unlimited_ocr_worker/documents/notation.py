"""Mark raised, struck and linked text, and write comments.

The marks are Unicode's noncharacters, which pass through any converter unchanged. The core turns
them into Markdown, in `unlimited_ocr.formats.notation`, so that every format is written alike.
"""

from __future__ import annotations

MAX_QUOTE_CHARS = 80
#: Stand for square brackets that a converter must not escape.
OPENING, CLOSING = "\ufdd9", "\ufdda"


def lifted(text: str, lift: int) -> str:
    """`lift` is above 0 for raised text, and below for lowered."""
    return f"\ufdd0{text}\ufdd1" if lift > 0 else f"\ufdd2{text}\ufdd3" if lift else text


def struck(text: str) -> str:
    return f"\ufdd4{text}\ufdd5"


def link(text: str, url: str) -> str:
    return f"\ufdd6{text}\ufdd7{url}\ufdd8" if url else text


def checkbox(checked: bool) -> str:
    return f"{OPENING}{'x' if checked else ' '}{CLOSING}"


def aside(label: str, text: str) -> str:
    """Write what is no part of the running text, such as a header."""
    return f"{OPENING}{label}: {' '.join(text.split())}{CLOSING}"


def comment(author: str, text: str, about: str = "") -> str:
    about = " ".join(about.split())
    if len(about) > MAX_QUOTE_CHARS:
        about = f"{about[: MAX_QUOTE_CHARS // 2]} … {about[-MAX_QUOTE_CHARS // 2 :]}"
    by, on = f" by {author.strip()}" * bool(author.strip()), f' on "{about}"' * bool(about)
    return aside(f"Comment{by}{on}", text)
