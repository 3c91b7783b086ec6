"""Undo a printed page's line breaks, so that sentences and words can be found and quoted."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ..page import Block, Box
from .flow import join_wrapped

MAX_CELL_SPACES = 5
_BULLET = re.compile(r"[•●▪■◦○‣∙◆◇❖➢➤►▶▸⁃]\s*|[·–]\s+")
_ITEM = re.compile(r"[-*]\s|\(?(\d{1,3}|[a-z]|[ivx]{2,4})[.)]\s|\[[x ]\]\s|\([• ]\)\s|\[\^\w+\]:")
_TARGET = re.compile(r"\]\([^()\s]*\)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
#: No typesetter divides a flag, an address, a path or a name that has a hyphen already.
_VERBATIM = re.compile(r"[-/\\_@=\d]|\w\.\w")
#: Endings and beginnings that are no words, so that a break beside them divides one.
_ENDING = re.compile(
    r"[a-z]{0,3}(?:[st]ions?|tional|ments?|ness|ities|ity|tures?|[ae]nces?|tives?|ous|ically|ally)"
    r"|[a-z]?(?:ing|ed|ers?|ly|al|able|ible|ies|ized?|ary|ent|ant|ic|ical|lar)"
)
_BEGINNING = re.compile("con|com|dis|ex|im|in|de|ac|ap|be|en|pro|per|mis|un")
#: Words that are written with a hyphen before nearly anything.
_HYPHENATED = re.compile(
    "self|well|non|cross|half|third|first|second|high|low|long|short|full|real|open|read|two|built"
)
#: And after nearly anything.
_QUALIFIER = re.compile(
    "based|driven|specific|optimi[sz]ed|oriented|related|defined|friendly|aware|free|level|only"
)


class Joiner:
    """Joins lines, and tells a hyphen that divides a word from one that belongs to the text."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._text = "\n".join(lines)

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(re.sub(r"\w+-\n\w+", " ", self._text).lower()))

    @cached_property
    def _divides_words(self) -> bool:
        """Whether the page is hyphenated, which browsers and word processors do not do."""
        breaks = re.findall(r"([^\W\d_]+)-\n([^\W\d_]+)", self._text)
        return any(self._verdict(head.lower(), tail) is False for head, tail in breaks)

    def _verdict(self, head: str, tail: str) -> bool | None:
        """Say whether a hyphen belongs to the text, if the words themselves show it."""
        if f"{head}-{tail}" in self._words:
            return True
        if head + tail in self._words or _ENDING.fullmatch(tail) or _BEGINNING.fullmatch(head):
            return False
        if _QUALIFIER.fullmatch(tail) and len(head) > 3:
            return True
        vowelless = any(part.isascii() and not re.search("[aeiouy]", part) for part in (head, tail))
        both_words = head in self._words and tail in self._words and min(len(head), len(tail)) > 3
        return (
            True
            if vowelless or both_words or len(head) < 2 or _HYPHENATED.fullmatch(head)
            else None
        )

    def join(self, text: str, line: str, justified: bool = False) -> str:
        target = _TARGET.search(text[-2000:].rpartition("[")[2])
        if target and text.endswith(target[0]) and line.startswith("[") and target[0] in line:
            text, line = text[: -len(target[0])], line[1:]  # one link, on two lines
        if text.endswith("~~") and line.startswith("~~"):
            text, line = text[:-2], line[2:]
        before, after = text[-200:].rpartition(" ")[2], line.partition(" ")[0]
        if not (len(before) > 1 and before.endswith("-")) or after in ("and", "or", "to", "und"):
            address = re.search(r"(?:://|www\.).*[/_=?&]$", before) and re.search(
                r"[/.=_-]\w", after
            )
            return text + line if address else join_wrapped(text, line)
        head, tail = re.search(r"[^\W\d_]+(?=-$)", before), re.match(r"[^\W\d_]+", after)
        if not (head and tail) or (not tail[0].islower() and not (head[0] + tail[0]).isupper()):
            return text + line
        kept = self._verdict(head[0].lower(), tail[0].lower())
        if _VERBATIM.search(before[:-1]) or re.match(r"[^\W\d_]+[-/_@.]\w", after):
            kept = not (kept is False and (head[0] + tail[0]).lower() in self._words)
        elif kept is None:
            kept = head[0].isupper() or not (justified or self._divides_words)
        return (text if kept else text[:-1]) + line

    def cell(self, lines: list[str]) -> str:
        """Join the lines of a table's cell, but for the items of a list."""
        text = ""
        for line in lines:
            listed = text and (_BULLET.match(line) or _ITEM.match(line))
            text = f"{text}\n{line}" if listed else self.join(text, line) if line else text
        return text


def unwrap(blocks: list[Block]) -> list[Block]:
    joiner, items = Joiner(block.text for block in blocks), _Items()
    unwrapped = []
    for block in blocks:
        if block.kind == "table" and _is_chance(block):
            middle = block.box.x if block.box else 0
            parts = sorted(block.parts, key=lambda part: bool(part.box and part.box.x0 > middle))
            block = replace(block, kind="text", text="\n".join(part.text for part in parts))
        elif block.kind == "text" and block.parts:
            block = replace(block, text=_unwrapped(block, joiner, items))
        unwrapped.append(block)
    return unwrapped


def _is_chance(table: Block) -> bool:
    """Say whether a table is two lines of a sentence or caption, with others level by chance."""
    first_cells = re.findall(r"(?m)^\| (.*?) \|", table.text)
    wordy = any(cell.count(" ") >= MAX_CELL_SPACES for cell in first_cells)
    return wordy and len(first_cells) == 3 and 0 < len(table.parts) <= 6


class _Items:
    """Follows how deep a list is, by where its markers stand."""

    def __init__(self) -> None:
        self._margins: list[float] = []

    def indent(self, box: Box) -> str:
        if self._margins and box.x0 - self._margins[-1] > 6 * box.height:  # another column
            self._margins = []
        self._margins = [x for x in self._margins if x < box.x0 - 0.5 * box.height] + [box.x0]
        return "  " * (len(self._margins) - 1)

    def leave(self, box: Box) -> None:
        self._margins = [x for x in self._margins if x < box.x0 - 0.5 * box.height]


def _rows(block: Block) -> list[Box]:
    """Return the box of each of a block's lines, some of which may be in several pieces."""
    rows: list[Box] = []
    for box in (box for part in block.parts if (box := part.level or part.box)):
        if rows and box.x0 >= rows[-1].x1 - 2 and box.y0 < rows[-1].y < box.y1:
            rows[-1] = rows[-1]._replace(x1=box.x1)
        else:
            rows.append(box)
    return rows


def _unwrapped(block: Block, joiner: Joiner, items: _Items) -> str:
    lines, boxes = block.text.split("\n"), _rows(block)
    lengths = [max(len(_TARGET.sub("", line)), 1) for line in lines]
    if len(boxes) != len(lines):  # its length must stand in for a line's width
        boxes = [Box(0, 0, length, 2) for length in lengths]
    left, right = min(box.x0 for box in boxes), max(box.x1 for box in boxes)
    char_width = boxes[0].width / lengths[0]
    flush = sum(right - box.x1 < 0.6 * char_width for box in boxes[:-1])
    justified = flush >= max(2, 0.7 * (len(boxes) - 1))
    text, item = "", None
    for index, (line, box) in enumerate(zip(lines, boxes)):
        line = re.sub(r"(?<=[.,;?!])  (?=\S)", " ", line)  # justified text stretches most here
        word = _TARGET.sub("", line.partition(" ")[0])
        needed = char_width * (len(word) + 3 if word < "\u2e80" else 12)
        full = index and right - left > 20 * char_width and boxes[index - 1].x1 + needed > right
        hangs = item and box.x0 > item.x0 + 0.3 * box.height
        hangs = hangs and (line[0].islower() or boxes[index - 1].x1 > left + 0.6 * (right - left))
        if bullet := _BULLET.match(line):
            dash = line[0] == "–" and full and not item
            line = line if dash else "- " + line[bullet.end() :]
        if _ITEM.match(line):
            text, item = text + "\n" * bool(index) + items.indent(box) + line, box
        elif index and (full or hangs or re.search(r"\w-$", text[-2:]) or _runs_on(text, line)):
            text = joiner.join(text, line, justified)
        else:
            text, item = text + "\n" * bool(index) + line, None
            items.leave(box)
    return text


def _runs_on(text: str, line: str) -> bool:
    return len(text) > 40 and line[0].islower() and text[-1].islower()
