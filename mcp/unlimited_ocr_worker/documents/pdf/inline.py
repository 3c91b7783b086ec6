"""Carry into the words what is drawn or attached beside them: strokes, links, fields, bullets."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from .annotations import Field
from .art import WHITE, Art, Shape
from .geometry import Box, Rule, around, mended
from .layer import Layer
from .words import MARKER, Style, Word

#: Heights above the baseline, in ems.
STRIKE_EMS, UNDERLINE_EMS = (0.14, 0.52), (-0.26, 0.1)
#: A stroke that runs on for more ems than this beyond its text is a rule of a table or chart.
OVERHANG_EMS = 0.7
_FIELD_STYLE = Style(10, bold=False, fixed=False)


class Text:
    """The words of a page in their order, which can be found by place, cut, and added to."""

    def __init__(self, layer: Layer, words: list[Word]) -> None:
        self._layer, self._order = layer, words
        self._by_height = sorted(words, key=lambda word: word.y)
        self._heights = [word.y for word in self._by_height]
        #: What has taken the place of a word.
        self._instead: dict[Word, list[Word]] = {}
        self._added: list[Word] = []

    def _current(self, words: Iterable[Word]) -> list[Word]:
        if not self._instead:
            return list(words)
        return [now for word in words for now in self._instead.get(word, (word,))]

    def words(self) -> list[Word]:
        return self._current(self._order) + self._added

    def _originals(self, box: Box) -> list[Word]:
        level = slice(bisect_left(self._heights, box.y0), bisect_right(self._heights, box.y1))
        return [w for w in self._by_height[level] if w.x0 < box.x1 and w.x1 > box.x0]

    def touching(self, box: Box) -> list[Word]:
        found = self._current(self._originals(box))
        return sorted((w for w in found if w.x0 < box.x1 and w.x1 > box.x0), key=lambda w: w.x0)

    def inside(self, box: Box) -> list[Word]:
        """Return the words in a box, after cutting those that its sides pass through."""

        def is_inside(index: int) -> bool:
            return box.x0 <= self._layer.box(index).x <= box.x1

        for original in self._originals(box):
            self._instead[original] = [
                piece
                for word in self._current([original])
                for _, piece in (
                    [(True, word)]
                    if box.x0 <= word.x0 + 1 and word.x1 - 1 <= box.x1
                    else self._layer.cut(word, is_inside)
                )
            ]
        return [word for word in self.touching(box) if box.x0 <= word.x <= box.x1]

    def replace(self, word: Word, words: list[Word]) -> None:
        for original in self._originals(Box(word.x0 - 1, word.y - 9, word.x1 + 1, word.y + 9)):
            if word in (pieces := self._current([original])):
                at = pieces.index(word)
                self._instead[original] = [*pieces[:at], *words, *pieces[at + 1 :]]

    def add(self, text: str, box: Box) -> None:
        """Supply a word, in the line of the text that it stands beside."""
        reach = 1.5 * box.height
        row = self.touching(Box(0, box.y - 5, 1e6, box.y + 5))
        near = min(row, key=lambda w: max(w.x0 - box.x1, box.x0 - w.x1), default=None)
        if not near:
            base = box.y + 3
            self._added.append(Word(text, box.x0, base - 9, box.x1, base + 2, base, _FIELD_STYLE))
            return
        style = near.style._replace(fixed=False)
        word = Word(text, box.x0, near.y0, box.x1, near.y1, near.base, style)
        if box.x < near.x and near.x0 - box.x1 < reach:
            word.x1 = near.x0 - near.space
        self.replace(near, [word, near] if box.x < near.x else [near, word])


def apply_strokes(text: Text, rules: Sequence[Rule]) -> list[Rule]:
    """Find the strokes that are underscores, strike text out or underline it. Return the others."""
    others = [rule for rule in rules if rule.length > 12 or not _is_underscore(text, rule)]
    return [rule for rule in mended(others) if not _marks_text(text, rule)]


def _is_underscore(text: Text, rule: Rule) -> bool:
    """TeX draws an underscore as a rule, in a gap that it leaves for it."""
    row = text.touching(Box(rule.start - 14, rule.at - 8, rule.end + 14, rule.at))
    row = [w for w in row if -0.2 < (w.base - rule.at) / w.style.size < 0.1 and not w.style.angle]
    if not row or any(w.x0 + 0.5 < (rule.start + rule.end) / 2 < w.x1 - 0.5 for w in row):
        return False
    size = row[0].style.size
    before = next((w for w in row if -0.1 * size < rule.start - w.x1 < 0.16 * size), None)
    after = next((w for w in row if -0.1 * size < w.x0 - rule.end < 0.16 * size), None)
    if not 0.22 * size < rule.length < 0.7 * size:
        return False
    if before:
        before.text, before.x1 = before.text + "_", rule.end
        if after:
            after.glued = True
    elif after:
        after.text, after.x0 = "_" + after.text, rule.start
    else:  # the first of two, as in __init__
        after = next((w for w in row if 0 < w.x0 - rule.end - rule.length < 0.2 * size), None)
        if after:
            after.text = "_" + after.text
    return bool(before or after)


def _marks_text(text: Text, rule: Rule) -> bool:
    near = text.touching(Box(rule.start, rule.at - 14, rule.end, rule.at + 5))
    for (low, high), strikes in ((STRIKE_EMS, True), (UNDERLINE_EMS, False)):
        row = [w for w in near if low * w.style.size < w.base - rule.at < high * w.style.size]
        if not row or any(word.style.angle for word in row):
            continue
        box, size = around(row), row[0].style.size
        overhang = max(box.x0 - rule.start, rule.end - box.x1)
        inked = sum(min(w.x1, rule.end) - max(w.x0, rule.start) for w in row)
        if overhang < (OVERHANG_EMS if strikes else 0.15) * size and inked > 0.55 * rule.length:
            if strikes and rule.length > 0.4 * size:
                y = row[0].y
                strike(text, Box(rule.start, y - 0.4 * size, rule.end, y + 0.4 * size))
            return True
    return False


def strike(text: Text, box: Box) -> None:
    for word in text.inside(box):
        word.struck = True


def link(text: Text, box: Box, url: str) -> None:
    words = text.inside(box)
    for word in words:
        word.link = url


def fill_in(text: Text, box: Box, field: Field, own: set[Word]) -> None:
    """Write a field's value. `own` are the words that the fields of the page draw."""
    drawn = [word for word in text.touching(box) if word in own and box.x0 <= word.x <= box.x1]
    shown, value = ("".join(t.split()) for t in ("".join(w.text for w in drawn), field.value))
    # A value may be shown with a format, or one letter to a box, or be too long for its field.
    as_shown = len(drawn) <= len(field.value.split()) if shown == value else shown not in value
    if field.typed and drawn and as_shown:
        return
    for word in drawn:
        text.replace(word, [])
    if field.value:
        text.add(field.value, box)


def apply_drawn_marks(text: Text, art: Art) -> None:
    """Write the bullets, checkboxes and radio buttons that are drawn as shapes before a text."""
    small = [s for s in art.shapes if max(s.box.width, s.box.height) < 16]
    squares = [s for s in small if abs(s.box.width - s.box.height) < 0.15 * s.box.width]
    if len(squares) > 400:  # the points of a chart
        return
    done: list[Box] = []
    for shape in sorted(squares, key=lambda shape: -shape.box.width):
        box = shape.box
        if any(other.holds(box.x, box.y) for other in done):
            continue
        row = text.touching(Box(box.x0 - 14, box.y - 3, box.x1 + 22, box.y + 3))
        within = [word for word in row if box.grown(1).holds(word.x, word.y)]
        beside = [word for word in row if word not in within]
        if not beside or any(w.x0 < box.x < w.x1 or MARKER.fullmatch(w.text) for w in beside):
            continue
        size = beside[0].style.size
        parts = [other for other in small if box.grown(1.5).contains(other.box)]
        if box.width < 0.52 * size:
            mark = "•" if beside[0].x0 > box.x1 and _is_ink(shape, beside[0]) else ""
        else:
            mark = _control(shape, parts, "".join(word.text for word in within), size)
        if mark:
            done.append(box)
            for word in within:
                text.replace(word, [])
            text.add(mark, box)
    art.shapes = [s for s in art.shapes if not any(box.grown(1.5).contains(s.box) for box in done)]


def _is_ink(shape: Shape, word: Word) -> bool:
    """A bullet has the colour of its text, which the key of a chart has not."""
    return shape.fill in (None, word.style.colour) and shape.box.width > 0.2 * word.style.size


def _control(outer: Shape, parts: list[Shape], letters: str, size: float) -> str:
    box = outer.box
    if not 0.65 * size < box.width < 1.6 * size or letters not in ("", *"xX✓✔✗✘"):
        return ""
    inner = [p for p in parts if not p.boxy and (p.box.width < 0.8 * box.width or p.segments < 5)]
    frames = [part for part in parts if part not in inner]
    empty = any(p.stroked for p in frames) and all(p.fill in (None, WHITE) for p in frames)
    if outer.boxy:
        return "[x]" if letters or inner else "[ ]" if empty else ""
    if letters or not empty or outer.segments < 13:  # a circle is four curves or more
        return ""
    return "(•)" if any(part.fill not in (None, WHITE) for part in inner) else "( )"
