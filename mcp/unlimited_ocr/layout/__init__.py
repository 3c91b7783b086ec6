"""Arrange measured lines into reading order, and write them as paragraphs, code and tables."""

from ..page import Block, Page
from .gutters import attach_gutters
from .lines import Line, Rules, usual_height
from .order import arrange
from .panels import panels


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
    rules = Rules.of(page.rules, usual_height(lines))
    parts = panels(attach_gutters(lines), rules)
    return [block for part in parts for block in arrange(part, rules)] + finished


def to_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks if block.text)
