"""Measure a PDF's text layer as lines for the core's layout, and say what needs OCR instead."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..errors import InputError
from .pdf import open_page, opened
from .pdf_art import Edges, Frame, survey

GAP_EMS = 0.9  # wider than a justified space, narrower than the padding of a table
GARBLED_SHARE = 0.15
#: A page with less text than this is looked over for writing that was drawn as curves.
SPARSE_CHARS = 500
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
#: PDFium marks a hyphen at a line's end. Word writes bullets in the private use area.
_MENDED = _LIGATURES | {0xFFFE: "-", 2: "-", 0xF0B7: "•", 0xF0A7: "•"}
_SMALL_MARK, _ALPHANUMERIC = re.compile("[-.,'\"]"), re.compile(r"[^\W_]")
_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?")


class _Word(NamedTuple):
    text: str
    box: Edges
    first: int
    last: int


def read_pages(source: str | bytes, password: str | None, indexes: list[int]) -> dict[str, Any]:
    with opened(source, password) as document:
        return {"count": len(document), "pages": [_read(document, index) for index in indexes]}


def _read(document: pdfium.PdfDocument, index: int) -> dict[str, Any]:
    try:
        with closing(open_page(document, index)) as page, closing(page.get_textpage()) as layer:
            return _Layer(page, layer.raw).report()
    except (InputError, pdfium.PdfiumError) as error:
        return {"error": str(error)}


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


class _Layer:
    def __init__(self, page: pdfium.PdfPage, handle: Any) -> None:
        self._page, self._handle = page, handle
        self._text = _characters(handle)
        self._matches = list(_WORD.finditer(self._text))
        self._sample = [m.start() for m in self._matches[:: len(self._matches) // 25 + 1]]
        self._turns = Counter(map(self._quarter_turns, self._sample)).most_common(1)
        self._frame = Frame(page, self._turns[0][0] if self._turns else None)

    def _quarter_turns(self, index: int) -> int:
        return round(float(raw.FPDFText_GetCharAngle(self._handle, index)) / (math.pi / 2)) % 4

    def report(self) -> dict[str, Any]:
        art = survey(self._page, self._frame, count_curves=len(self._text) < SPARSE_CHARS)
        garbled = self._is_garbled()
        blocks = [] if garbled else self._blocks()
        # Invisible text over a scan is someone else's OCR, and often a poor one.
        scanned = garbled or self._is_invisible() or (not blocks and art.drawn)
        return {
            "size": self._frame.size,
            "turns": self._frame.turns,
            "blocks": blocks,
            "rules": art.rules,
            "scanned": scanned,
            "pictures": art.pictures,
        }

    def _is_garbled(self) -> bool:
        letters = len("".join(self._text.split()))
        unmapped = len(_UNMAPPED.findall(self._text.translate(_MENDED)))
        errors = sum(raw.FPDFText_HasUnicodeMapError(self._handle, i) == 1 for i in self._sample)
        if unmapped > GARBLED_SHARE * letters or errors > 0.5 * len(self._sample):
            return True
        # A font may number its glyphs from `!` and say nothing. Its stops then look like letters.
        marks, others = (self._shapes(pattern) for pattern in (_SMALL_MARK, _ALPHANUMERIC))
        usual = median(long for _, long in others) if others else 0
        return usual > 0 and sum(short > 0.6 * usual for short, _ in marks) > 0.5 * len(marks)

    def _shapes(self, pattern: re.Pattern[str]) -> list[list[float]]:
        """Return the shorter and the longer side of the ink of some characters that match."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        starts = range(0, len(self._text), len(self._text) // 25 + 1)
        shapes = []
        for index in {found.start() for i in starts if (found := pattern.search(self._text, i))}:
            raw.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
            shapes.append(sorted((right.value - left.value, top.value - bottom.value)))
        return shapes

    def _is_invisible(self) -> bool:
        objects = (raw.FPDFText_GetTextObject(self._handle, i) for i in self._sample)
        modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in objects]
        return modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > 0.5 * len(modes)

    def _words(self) -> Iterator[_Word]:
        a, b = raw.FS_RECTF(), raw.FS_RECTF()
        at_a, at_b = ctypes.pointer(a), ctypes.pointer(b)
        measure, handle, place = raw.FPDFText_GetLooseCharBox, self._handle, self._frame.place
        for match in self._matches:
            first, last = match.start(), match.end() - 1
            measure(handle, first, at_a)
            measure(handle, last, at_b)
            if a.top == b.top and a.bottom == b.bottom and a.left <= b.left:
                box = place(a.left, a.bottom, b.right, a.top)
            else:
                box = place(
                    min(a.left, b.left),
                    min(a.bottom, b.bottom),
                    max(a.right, b.right),
                    max(a.top, b.top),
                )
            text = match[0]
            if not (text.isascii() and text.isprintable()):
                paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                text = _UNMAPPED.sub("\ufffd", paired.translate(_MENDED))
            yield _Word(text, box, first, last)

    def _runs(self) -> Iterator[list[_Word]]:
        run: list[_Word] = []
        for word in self._words():
            if run and not self._continues(run[-1], word):
                yield run
                run = []
            run.append(word)
        if run:
            yield run

    def _continues(self, before: _Word, word: _Word) -> bool:
        a, b = before.box, word.box
        height = min(a[3] - a[1], b[3] - b[1])
        level = min(a[3], b[3]) - max(a[1], b[1]) > 0.4 * height
        if level and -height < b[0] - a[2] < GAP_EMS * height:
            return True
        stacked = abs(a[0] - b[0]) < 1 and "\n" not in self._text[before.last : word.first]
        return stacked and self._is_sideways(before) and self._is_sideways(word)

    def _is_sideways(self, word: _Word) -> bool:
        return self._quarter_turns(word.first) != self._turns[0][0]

    def _style(self, index: int) -> tuple[float, bool, bool]:
        """Return a character's size in points, and whether its font is bold and is monospace."""
        name, flags, matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), flags)
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        size = raw.FPDFText_GetFontSize(self._handle, index) * math.hypot(matrix.c, matrix.d)
        bold = re.search(rb"(?i)bold|black|heavy|-medi\b|bx\d", name.value)
        fixed = flags.value & 1 or re.search(
            rb"(?i)mono\b|mono-|courier|consol|menlo|tt\d|mon[lo]", name.value
        )
        return round(size, 1), bool(bold), bool(fixed)

    def _blocks(self) -> list[dict[str, Any]]:
        runs = list(self._runs())
        styles = [(self._style(run[0].first), self._style(run[-1].first)) for run in runs]
        sizes: Counter[tuple[float, bool]] = Counter()
        for run, ((size, bold, _), _) in zip(runs, styles):
            sizes[size, bold] += run[-1].last - run[0].first + 1
        blocks = []
        for run, (first, last) in zip(runs, styles):
            x0, y0, x1, y1 = zip(*(word.box for word in run))
            middle = len(run) // 2  # a tall symbol must not tie two lines together
            block: dict[str, Any] = {
                "text": " ".join(word.text for word in run),
                "box": [min(x0), sorted(y0)[middle], max(x1), sorted(y1)[middle]],
            }
            if self._is_sideways(run[0]):
                block |= {"kind": "text", "box": [min(x0), min(y0), max(x1), max(y1)]}
            elif first[2] and last[2] and (pitch := _pitch(run)):
                block |= {"text": _on_grid(run, pitch), "pitch": pitch}
            elif first == last:
                block["heading"] = _heading(
                    block["text"], *first[:2], *max(sizes, key=sizes.__getitem__)
                )
            blocks.append(block)
        return blocks


def _pitch(run: list[_Word]) -> float | None:
    widths = [(word.box[2] - word.box[0]) / len(word.text) for word in run]
    latin = all(word.text < "\u2e80" for word in run)
    return widths[0] if latin and 0 < max(widths) < 1.1 * min(widths) else None


def _on_grid(run: list[_Word], pitch: float) -> str:
    text = run[0].text
    for before, word in zip(run, run[1:]):  # noqa: RUF007
        text += " " * max(round((word.box[0] - before.box[2]) / pitch), 1) + word.text
    return text


def _heading(text: str, size: float, bold: bool, body_size: float, body_bold: bool) -> int:
    ratio = size / max(body_size, 0.1)
    if len(text) > 120 or text.endswith((".", ",", ";")):
        return 0
    stands_out = bold and not body_bold
    if ratio >= 1.25 or (stands_out and ratio >= 1.12):
        return 1 if ratio >= 1.55 else 2
    return 3 if stands_out and ratio >= 0.97 else 0
