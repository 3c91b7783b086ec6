"""What the models' outputs stand for. Training imports this, so a change needs new weights.

The alphabet is kept small: accents are combining marks, a Hangul syllable is its jamo, and a
Cyrillic or Greek letter that is drawn like another letter shares that letter's class.
"""

from __future__ import annotations

import functools
import unicodedata


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


ACCENTS = (
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c"
    "\u031b\u0323\u0326\u0327\u0328"
)
CYRILLIC = "БГДЖЗИЛПУФЦЧШЩЪЫЬЭЮЯЄЂЉЊЋЏҐбвгджзиклмнптфцчшщъыьэюяєђљњћџґ"
GREEK = "ΔΘΛΞΣΨΩαβγδεζηθικλµνξπρςστυφχψω"
JAMO = _span(0x1100, 0x1112) + _span(0x1161, 0x1175) + _span(0x11A8, 0x11C2)
BOX_DRAWING = "─│┌┐└┘├┤┬┴┼"
SIGNS = "€£¥₹₽₩¢©®™°§¶†•·«»‹›“”‘’„–—×÷±≠≤≥≈∞√∑∫∈½¼¾→←↑↓↔⇒↵✓✗⚠❯●○■▶▼★█⌘⌥⇧"
#: Class 0 is CTC's blank.
CHARACTERS = "".join(
    ["\0", _span(32, 126), "ßæÆøØœŒłŁđĐıþÞð¿¡", ACCENTS, CYRILLIC, GREEK, JAMO, BOX_DRAWING, SIGNS]
)
SPACE = CHARACTERS.index(" ")

#: For each script, the classes that stand for its letters too, and those letters.
LOOKALIKES = {
    "CYRILLIC": dict(zip("ABCEHKMOPTXIJSaceopxyijs", "АВСЕНКМОРТХІЈЅасеорхуіјѕ")),
    "GREEK": dict(zip("ABEZHIKMNOPTYXoГПФµ", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοΓΠΦμ")),
}
#: Signs that differ from one in the alphabet only in weight or size.
VARIANTS = dict(zip("✔✅✘✖❌✕❱➜⟶►▸▾╭╮╰╯━┃═║−\xa0Ð⏎◯", "✓✓✗✗✗×❯→→▶▶▼┌┐└┘─│─│- Đ↵○"), **{"…": "..."})

#: The recogniser's judgement of each frame besides its character.
STYLES = ("mono", "bold", "struck", "wavy", "raised")
#: Scripts that the recogniser can name but not read, after the one class for those that it reads.
SCRIPTS = (
    *("", "Han", "Arabic", "Hebrew", "Thai", "Devanagari", "Bengali", "Tamil", "Telugu"),
    *("Kannada", "Malayalam", "Gujarati", "Gurmukhi", "Georgian", "Armenian", "Khmer"),
    *("Myanmar", "Sinhala", "Ethiopic"),
)
#: The finder's maps of yes or no, one value for each cell.
AREAS = (
    *("symbol", "across", "down", "outline", "arrow", "tip", "highlight", "underline"),
    *("selected", "drawing"),
)
#: The symbol classifier's answers, as a reply writes them. An icon that says nothing is "".
STATES = ("", "[x]", "[ ]", "(•)", "( )", "[on]", "[off]", "✓", "✗", "⚠", "text")

_CLASS_OF = {character: index for index, character in enumerate(CHARACTERS)}
_FOLDED = str.maketrans(
    {letter: shape for pairs in LOOKALIKES.values() for shape, letter in pairs.items()} | VARIANTS
)


@functools.cache
def classes_of(character: str) -> tuple[int, ...]:
    """Return the classes that spell a character, or none if it cannot be spelt."""
    whole = character.translate(_FOLDED)
    if not all(part in _CLASS_OF for part in whole):
        whole = unicodedata.normalize("NFD", character).translate(_FOLDED)
    return tuple(map(_CLASS_OF.__getitem__, whole)) if set(whole) <= _CLASS_OF.keys() else ()
