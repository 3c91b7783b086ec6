"""Arrange measured lines into reading order, and write them as paragraphs, code and tables."""

from __future__ import annotations

from ..page import Block, Page
from .gutters import attach_gutters
from .lines import Line, Rules
from .order import arrange


def lay_out(page: Page) -> list[Block]:
    """Return finished blocks, in reading order."""
    lines = [
        Line.of(b, b.level or b.box)
        for b in page.blocks
        if b.kind == "line" and b.box and b.text.strip()
    ]
    finished = [block for block in page.blocks if block.kind != "line"]
    if not lines:
        return finished
    return arrange(attach_gutters(lines), Rules.of(page.rules)) + finished


def to_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks if block.text)
