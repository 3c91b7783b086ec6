"""How every format writes raised, lowered, struck and linked text.

A reader puts marks around such text, piece by piece, and `resolve` writes the result. The marks
are Unicode's noncharacters. The worker has the same ones, in its `documents.notation`.
"""

import re

RAISED, LOWERED, STRUCK = "\ufdd0{}\ufdd1", "\ufdd2{}\ufdd3", "\ufdd4{}\ufdd5"
_MARK = re.compile("[\ufdd0-\ufdda☐☑☒]")
_SEAM = re.compile("\ufdd1\ufdd0|\ufdd3\ufdd2|\ufdd5( *)\ufdd4")
_LIFTED = re.compile("([\ufdd0\ufdd2])( *)([^\ufdd0-\ufdd3]*?)( *)[\ufdd1\ufdd3]")
_STRUCK = re.compile("\ufdd4(\\s*)([^\ufdd4\ufdd5]*?)(\\s*)\ufdd5")
_LINK = re.compile("\ufdd6( *)([^\ufdd6-\ufdd8]*?)( *)\ufdd7([^\ufdd6-\ufdd8]*)\ufdd8")
_SINGLES = {"\ufdd9": "[", "\ufdda": "]", "☐": "[ ]", "☑": "[x]", "☒": "[x]"}
_SIMPLE = re.compile(r"[-+−–]?[^\W_]+(?:[,.–][^\W_]+)*|\d*[-+−–]")
#: These are raised by custom, and mean the same on the line.
_ORDINAL = re.compile("st|nd|rd|th|er|re|ème")
_SIGN = re.compile(r"[®™©°*†‡§¶#′″'’,.\\]*|TM|SM|\\?\[.*\]|\(.*\)")


def resolve(text: str) -> str:
    if text.isascii() or not _MARK.search(text):
        return text
    text = _LIFTED.sub(_lifted, _SEAM.sub(lambda found: found[1] or "", text))
    text = _STRUCK.sub(lambda f: f"{f[1]}~~{f[2]}~~{f[3]}" if f[2] else f[1], text)
    text = _LINK.sub(lambda f: f[1] + link(f[2], f[4]) + f[3], text)
    return _MARK.sub(lambda found: _SINGLES.get(found[0], ""), text).replace("~~ ~~", " ")


def _lifted(found: re.Match[str]) -> str:
    mark, before, text, after = found.groups()
    last = found.string[found.start() - 1 : found.start()]
    if _SIGN.fullmatch(text) and not (text.startswith("(") and last.isalnum()):
        return before + text + after
    if last.isdecimal() and _ORDINAL.fullmatch(text):
        return text + after
    following = after or found.string[found.end() : found.end() + 1]
    runs_on = following.isdecimal() or (following.isalpha() and text[-1].isalpha())
    plain = (_SIMPLE.fullmatch(text) and not runs_on) or _SIGN.fullmatch(text)
    return before + ("^" if mark == RAISED[0] else "_") + (text if plain else f"({text})") + after


def link(text: str, url: str) -> str:
    """An address that is its own text is written once."""
    if not text or text.rstrip("/.,") in (url.rstrip("/"), url.removeprefix("mailto:")):
        return text
    target = re.sub(r"[\s()<>]", lambda found: f"%{ord(found[0]):02X}", url)
    return f"[{text}]({target})"
