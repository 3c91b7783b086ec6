"""A page's text layer as PDFium gives it, cut into words."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from . import native
from .geometry import Box, around, chains
from .pages import Frame
from .words import Style, Word

GARBLED_SHARE = 0.15
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufdd0-\ufdef\ufffd]")
#: Takes the index of an accent that has become part of its letter.
_SPENT = "\uffff"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
#: Word writes the characters of Symbol and Wingdings in the private use area.
_SYMBOLS = {
    **dict.fromkeys((0xF0B7, 0xF0A7, 0xF076, 0xF0D8, 0xF06E), "•"),
    **dict.fromkeys((0xF0A8, 0xF06F, 0x2610), "[ ]"),
    **dict.fromkeys((0xF0FE, 0xF0FD, 0x2611, 0x2612), "[x]"),
    0xF0FC: "✓",
}
#: PDFium marks a hyphen at a line's end.
_MENDED = _LIGATURES | _SYMBOLS | {0xFFFE: "-", 2: "-", 0xAD: "-", ord(_SPENT): ""}
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛^~",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0302\u0303",
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
#: An accent that is drawn by itself may come as late as the end of its line.
ACCENT_REACH = 100
_SMALL_MARK, _ALPHANUMERIC = re.compile("[-.,'\"]"), re.compile(r"[^\W_]")
_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?")
_BOLD = re.compile(rb"(?i)bold|black|heavy|-medi\b|bx\d")
_FIXED = re.compile(rb"(?i)mono\b|mono-|courier|consol|menlo|tt\d|mon[lo]")
_INKLESS = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class Layer:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> None:
        self._raw, self._handle = text_page.raw, native.address(text_page.raw)
        self._floats, self._at_floats = native.results(ctypes.c_float, 8)
        self._doubles, self._at_doubles = native.results(ctypes.c_double, 4)
        self._ints, self._at_ints = native.results(ctypes.c_uint, 4)
        self._looks: dict[int, tuple[Style, float]] = {}
        self._fonts: dict[int, tuple[bool, bool]] = {}
        self.text = _characters(self._raw)
        starts = [match.start() for match in _WORD.finditer(self.text)]
        self._sample = starts[:: len(starts) // 25 + 1]
        angles = (
            float(raw.FPDFText_GetCharAngle(self._raw, i)) / (math.pi / 2) for i in self._sample
        )
        turns = Counter(round(a) % 4 for a in angles if abs(a - round(a)) < 0.2).most_common(1)
        self.frame = Frame(page, turns[0][0] if turns else None)
        self.text = self._with_accents_on_letters()

    def is_garbled(self) -> bool:
        letters = len("".join(self.text.split()))
        unmapped = len(_UNMAPPED.findall(self.text.translate(_MENDED)))
        errors = sum(raw.FPDFText_HasUnicodeMapError(self._raw, i) == 1 for i in self._sample)
        if unmapped > GARBLED_SHARE * letters or errors > 0.5 * len(self._sample):
            return True
        # A font may number its glyphs from `!` and say nothing. Its stops then look like letters.
        marks, others = (self._shapes(pattern) for pattern in (_SMALL_MARK, _ALPHANUMERIC))
        usual = median(long for _, long in others) if others else 0
        return usual > 0 and sum(short > 0.6 * usual for short, _ in marks) > 0.5 * len(marks)

    def _shapes(self, pattern: re.Pattern[str]) -> list[list[float]]:
        """Return the shorter and the longer side of the ink of some characters that match."""
        starts = range(0, len(self.text), len(self.text) // 25 + 1)
        indexes = {found.start() for i in starts if (found := pattern.search(self.text, i))}
        return [sorted((box.width, box.height)) for box in map(self.ink, indexes)]

    def ink(self, index: int) -> Box:
        native.ink_box(self._handle, index, *self._at_doubles)
        left, right, bottom, top = self._doubles
        return self.frame.place(left, bottom, right, top)

    def box(self, index: int) -> Box:
        """Return the room that a character takes in its line."""
        native.loose_box(self._handle, index, self._at_floats[0])
        left, top, right, bottom = self._floats[:4]
        return self.frame.place(left, bottom, right, top)

    def source(self, index: int) -> int:
        return native.text_object(self._handle, index) or 0

    def _with_accents_on_letters(self) -> str:
        """TeX draws an accent as a character of its own, over the letter before or after it."""
        chars = list(self.text)
        for found in _ACCENT.finditer(self.text):
            index, accent = found.start(), self.ink(found.start())
            reach = 2 if found[0].isascii() else ACCENT_REACH
            for other in (index + side * step for step in range(1, reach + 1) for side in (1, -1)):
                if not (0 <= other < len(chars) and chars[other].isalpha()):
                    continue
                box = self.box(other)
                letter = chars[other].replace("ı", "i") + _ACCENTS[found[0]]
                letter = unicodedata.normalize("NFC", letter)
                over = box.x0 < accent.x < box.x1 and abs(accent.y - box.y) < box.height
                if over and len(letter) == 1:
                    chars[other], chars[index] = letter, _SPENT
                    for side in (index - 1, index + 1) if abs(other - index) <= 2 else ():
                        if self.text[side : side + 1].isspace() and self._parts_nothing(side):
                            chars[side] = _SPENT
                    break
        return "".join(chars)

    def _parts_nothing(self, index: int) -> bool:
        """Say whether PDFium put a space between two characters that touch."""
        if not 0 < index < len(self.text) - 1:
            return False
        before, after = self.box(index - 1), self.box(index + 1)
        return -before.height < after.x0 - before.x1 < 0.15 * before.height

    def words(self) -> list[Word]:
        """Return the words in the order in which they are drawn."""
        words = []
        handle, source = self._handle, native.text_object
        for match in _WORD.finditer(self.text):
            indexes = range(*match.span())
            word = self.word(indexes)
            if source(handle, indexes[-1]) == word.source or self._is_even(word):
                words.append(word)
            else:
                words += (piece for _, piece in self.cut(word, self._look_key, restyle=True))
        return [word for word in self._rejoined(words) if word.text]

    def _rejoined(self, words: list[Word]) -> Iterator[Word]:
        """PDFium may take a page of narrow columns for vertical writing, and part every letter."""
        for pieces in chains(words, self._is_torn):
            if len(pieces) > 1:
                first, last = pieces[0], pieces[-1]
                first.text, first.x1 = "".join(piece.text for piece in pieces), last.x1
                first.indexes = [index for piece in pieces for index in piece.indexes]
            yield pieces[0]

    def _is_torn(self, a: Word, b: Word) -> bool:
        return (
            -0.15 * a.style.size < b.x0 - a.x1 < 0.06 * a.style.size
            and (a.style, a.style.angle) == (b.style, 0)
            and abs(a.base - b.base) < 0.1
            and raw.FPDFText_IsGenerated(self._raw, b.indexes[0] - 1) == 1
        )

    def _is_even(self, word: Word) -> bool:
        """Say whether a word of several objects has one look. Some PDFs have one for each glyph."""
        if self._look_key(word.indexes[0]) != self._look_key(word.indexes[-1]):
            return False
        inner = () if word.style.angle else word.indexes[1:-1]
        return all(abs(self._baseline(index) - word.base) < 0.5 for index in inner)

    def _look_key(self, index: int) -> Hashable:
        while self.text[index] == _SPENT and index:
            index -= 1
        style, base = self._look(self.source(index), index)
        return style.colour, style.alpha, style.inked, style.angle or round(base)

    def word(self, indexes: Sequence[int]) -> Word:
        first, last = indexes[0], indexes[-1]
        text = self.text[first : last + 1]
        if len(text) > len(indexes):
            text = "".join(self.text[index] for index in indexes)
        if not (text.isascii() and text.isprintable()):
            if text.strip(_SPENT):
                first += len(text) - len(text.lstrip(_SPENT))
                last -= len(text) - len(text.rstrip(_SPENT))
            paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _UNMAPPED.sub("\ufffd", paired.translate(_MENDED))
        handle = self._handle
        native.loose_box(handle, first, self._at_floats[0])
        native.loose_box(handle, last, self._at_floats[4])
        left, top, right, bottom, left2, top2, right2, bottom2 = self._floats[:]
        if top == top2 and bottom == bottom2 and left <= left2:
            box = self.frame.place(left, bottom, right2, top)
        else:
            place = self.frame.place
            box = around((place(left, bottom, right, top), place(left2, bottom2, right2, top2)))
        source = native.text_object(handle, first) or 0
        style, base = self._looks.get(source) or self._look(source, first)
        return Word(text, *box, base, style, indexes, source)

    def cut(
        self, word: Word, key: Callable[[int], Hashable], restyle: bool = False
    ) -> list[tuple[Any, Word]]:
        """Cut a word where the key of its characters changes. Return each piece with its key."""
        groups = [(value, list(group)) for value, group in groupby(word.indexes, key)]
        if len(groups) < 2:
            return [(groups[0][0] if groups else None, word)]
        pieces: list[tuple[Any, Word]] = []
        for value, indexes in groups:
            piece = self.word(indexes)
            if not restyle:
                piece = replace(
                    piece, base=word.base, lift=word.lift, struck=word.struck, link=word.link
                )
            piece.glued = bool(pieces) or word.glued
            pieces.append((value, piece))
        return pieces

    def _baseline(self, index: int) -> float:
        native.origin(self._handle, index, self._at_doubles[0], self._at_doubles[1])
        _, b, _, d, _, f = self.frame.matrix
        return float(b * self._doubles[0] + d * self._doubles[1] + f)

    def _look(self, source: int, index: int) -> tuple[Style, float]:
        """Return the style and the baseline of a text object, given one of its characters."""
        if source in self._looks:
            return self._looks[source]
        native.text_matrix(self._handle, index, self._at_floats[0])
        (a, b, c, d), (p, q, r, s, _, _) = self._floats[:4], self.frame.matrix
        nominal = native.font_size(self._handle, index)
        turned = math.degrees(math.atan2(-(a * q + b * s), a * p + b * r)) + 180 * (nominal < 0)
        angle = round(turned) % 360
        angle = 0 if min(angle, 360 - angle) <= 5 else angle
        size = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1)
        if not angle and not 0.25 * size < (height := self.box(index).height) < 4 * size:
            size = height if height > size else size  # a Type 3 font has a scale of its own
        mode = native.render_mode(source)
        outlined = mode == raw.FPDF_TEXTRENDERMODE_STROKE
        (native.stroke_colour if outlined else native.fill_colour)(source, *self._at_ints)
        red, green, blue, alpha = self._ints
        face = self._face(native.font(source), index)
        style = Style(round(size, 1), *face, angle, (red, green, blue), alpha, mode not in _INKLESS)
        self._looks[source] = style, self._baseline(index)
        return self._looks[source]

    def _face(self, font: int, index: int) -> tuple[bool, bool]:
        """Say whether a font is bold, and whether it is monospace."""
        if font not in self._fonts:
            name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
            raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), flags)
            fixed = flags.value & 1 or _FIXED.search(name.value)
            self._fonts[font] = bool(_BOLD.search(name.value)), bool(fixed)
        return self._fonts[font]


def _characters(handle: Any) -> str:
    """Return the page's text with one character for each of PDFium's indexes."""
    count = max(raw.FPDFText_CountChars(handle), 0)
    units = (ctypes.c_ushort * (2 * count + 1))()
    # The one call is far faster, but does not always give one unit for each index.
    if raw.FPDFText_GetText(handle, 0, count, units) == count + 1:
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if len(text) == count and "\0" not in text:
            return _marked(handle, text)
    codes = (raw.FPDFText_GetUnicode(handle, i) for i in range(count))
    return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])


def _marked(handle: Any, text: str) -> str:
    """The one call writes U+FFFE both for a hyphen and for a character with no code."""
    return re.sub("\ufffe", lambda found: chr(raw.FPDFText_GetUnicode(handle, found.start())), text)
