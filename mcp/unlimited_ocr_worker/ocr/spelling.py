"""From the alphabet's classes to text as it is written: composed, and in its own script."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from .alphabet import CYRILLIC, GREEK, LIKE_LATIN, LOOKALIKES, ORPHANS
from .lines import Line

_OWN = {"CYRILLIC": set(CYRILLIC), "GREEK": set(GREEK) | set("ГПФ")}
_TABLES = {script: str.maketrans(pairs) for script, pairs in LOOKALIKES.items()}
_LETTERS = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
#: These look-alikes are letters only in some languages, so they do not make a word Cyrillic.
_SELDOM = set("IJSijs")


def spell(lines: Sequence[Line]) -> list[Line]:
    """A word of look-alikes alone takes the script of its line, or else of its page."""
    text = " ".join(line.text for line in lines)
    if not any(own.intersection(text.translate(LIKE_LATIN)) for own in _OWN.values()):
        lines = [line if line.text.isascii() else _in_latin(line) for line in lines]
    page = _script_of(text, 0.3)
    return [_spelt(line, page) if page or not line.text.isascii() else line for line in lines]


def _in_latin(line: Line) -> Line:
    """Where no letter is plainly Cyrillic or Greek, a doubtful word is neither."""
    words = (w._replace(text=w.text.translate(LIKE_LATIN)) if w.other else w for w in line.words)
    return line._replace(words=tuple(words))


def _script_of(text: str, share: float) -> str | None:
    """Return the script that at least this share of the telling letters belong to."""
    if text.isascii():
        return None
    counts = {script: sum(c in own for c in text) for script, own in _OWN.items()}
    script = max(counts, key=counts.__getitem__)
    latin = sum(c.isascii() and c.isalpha() and c not in LOOKALIKES[script] for c in text)
    # One Greek letter is a symbol or a unit, as in 5 µs.
    least = 2 if script == "GREEK" else 1
    return script if counts[script] >= max(least, share * (counts[script] + latin)) else None


def _spelt(line: Line, page: str | None) -> Line:
    latin = any(
        c.isascii() and c.isalpha() and c not in LOOKALIKES[page or "CYRILLIC"] for c in line.text
    )
    around = _script_of(line.text, 0.3) or (None if latin else page)

    def restore(found: re.Match[str]) -> str:
        letters = found[0]
        script = _script_of(letters, 0.5)
        if around and not script:
            fits = all(
                not c.isascii() or (c in LOOKALIKES[around] and c not in _SELDOM) for c in letters
            )
            script = around if fits else None
        if script:
            return letters.translate(_TABLES[script])
        is_latin = sum(map(str.isascii, letters)) > len(letters) / 2
        return letters.translate(LIKE_LATIN) if is_latin else letters  # a word has one script

    def written(text: str) -> str:
        for opening, closing, straight in ("‘’'", '“”"') if line.mono > 0.5 else ():
            # Some fonts for code slant their straight quotes. Curly ones come in pairs.
            text = text if opening in line.text else text.replace(closing, straight)
        return ORPHANS.sub("", unicodedata.normalize("NFC", _LETTERS.sub(restore, text)))

    words = (
        word._replace(text=written(word.text), other=word.other and written(word.other))
        for word in line.words
    )
    return line._replace(words=tuple(word for word in words if word.text))
