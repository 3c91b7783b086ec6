"""Undo a printed page's line breaks, so that sentences and words can be found and quoted."""

from __future__ import annotations

import re
from dataclasses import replace

from ..page import Block
from .flow import join_wrapped

_BULLET = re.compile(r"[•●▪■◦‣∙]\s*")
_ITEM = re.compile(r"[-–*]\s|\(?(\d{1,3}|[a-z])[.)]\s")
_COMPOUND = re.compile(r"\b[^\W\d_]+-[^\W\d_]+")


def unwrap(blocks: list[Block]) -> list[Block]:
    compounds = {word.lower() for block in blocks for word in _COMPOUND.findall(block.text)}
    return [_unwrapped(b, compounds) if b.kind == "text" and b.parts else b for b in blocks]


def _unwrapped(block: Block, compounds: set[str]) -> Block:
    lines = block.text.split("\n")
    boxes = [box for part in block.parts if (box := part.level or part.box)]
    if len(boxes) == len(lines):
        ends = [box.x1 for box in boxes]
        left, char_width = min(b.x0 for b in boxes), boxes[0].width / len(lines[0])
    else:  # some row is in several pieces, so its length must stand in for its width
        ends, left, char_width = [len(line) for line in lines], 0, 1
    right = max(ends)
    text = ""
    for index, line in enumerate(lines):
        line = _BULLET.sub("- ", line, 1) if _BULLET.match(line) else line
        line = re.sub(r"(?<=[.,;?!])  (?=\S)", " ", line)  # justified text stretches most here
        needed = char_width * (len(line.partition(" ")[0]) + 3 if line.isascii() else 12)
        full = index and right - left > 20 * char_width and ends[index - 1] + needed > right
        broken = re.search(r"[^\W\d_]+-$", text[-40:])
        if broken and (rest := re.match(r"[^\W_]+", line)):
            kept = not line[0].islower() or (broken[0] + rest[0]).lower() in compounds
            text = (text if kept else text[:-1]) + line
        elif index and not _ITEM.match(line) and (full or _runs_on(text, line)):
            text = join_wrapped(text, line)
        else:
            text += "\n" * bool(index) + line
    return replace(block, text=text)


def _runs_on(text: str, line: str) -> bool:
    return len(text) > 40 and line[0].islower() and text[-1].islower()
