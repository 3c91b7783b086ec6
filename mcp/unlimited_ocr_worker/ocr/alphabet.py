"""What the models' outputs stand for. Training imports this, so a change needs new weights.

The alphabet is kept small: accents are combining marks, a Hangul syllable is its jamo, and a
Cyrillic or Greek letter that is drawn like another letter shares that letter's class.
"""

from __future__ import annotations

import re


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
#: In some fonts these are drawn as Latin letters are, such as a round a.
LIKE_LATIN = str.maketrans("αυνικρχвкмнтпиг", "auvikpxBkMHTnur")
#: Jamo and accents that made no character with their neighbours.
ORPHANS = re.compile("[\u1100-\u11ff\u0300-\u036f]")
#: Kana too.
IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")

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
