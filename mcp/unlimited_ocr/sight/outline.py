"""Nest a screen's elements, and write them as an indented outline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..page import Block, Box
from .elements import Element

LEGEND = "Layout: boxes are [x, y, width, height], and each element is indented under its panel."
#: Boxes are measured to within this.
SLACK_PX = 2


@dataclass
class _Node:
    element: Element
    children: list[_Node] = field(default_factory=list)


def outline(elements: Sequence[Element]) -> list[Block]:
    """The first element is the page."""
    page = _Node(elements[0])
    holders = [page]
    for element in sorted(
        elements[1:], key=lambda e: (e.kind != "panel", -e.box.width * e.box.height)
    ):
        holder = next((h for h in reversed(holders) if _is_in(element, h.element.box)), page)
        holder.children.append(node := _Node(element))
        if element.kind == "panel":
            holders.append(node)
    return list(_written(page, page.element.box, 0))


def _is_in(element: Element, panel: Box) -> bool:
    """Text belongs where it starts, since it may run over."""
    box = element.box
    if element.kind == "text":
        return panel.holds(min(box.x0 + element.size, box.x), box.y) and panel.height > box.height
    return (
        panel.holds(box.x, box.y)
        and max(_overflows(box, panel).values()) < min(box.width, box.height) / 2 + SLACK_PX
    )


def _overflows(box: Box, panel: Box) -> dict[str, float]:
    return {
        "left": panel.x0 - box.x0,
        "top": panel.y0 - box.y0,
        "right": box.x1 - panel.x1,
        "bottom": box.y1 - panel.y1,
    }


def _written(node: _Node, holder: Box, depth: int) -> Iterator[Block]:
    element = node.element
    over = [(side, px) for side, px in _overflows(element.box, holder).items() if px > SLACK_PX]
    notes = "".join(
        f", overflows {side} by {px:.0f}px" for side, px in over if element.kind == "text"
    )
    yield Block(f"{'  ' * depth}{element}{notes}", element.box, "element")
    for child in _in_rows(node.children):
        yield from _written(child, element.box, depth + 1)


def _in_rows(nodes: list[_Node]) -> Iterator[_Node]:
    """Yield row by row, each from the left. What is beside a tall element is not in one row."""
    rows: list[list[_Node]] = []
    for node in sorted(nodes, key=lambda node: node.element.box.y0):
        box, first = node.element.box, rows[-1][0].element.box if rows else None
        if not first or box.y0 - first.y0 > 0.6 * min(first.height, max(box.height, 12)):
            rows.append([])
        rows[-1].append(node)
    for row in rows:
        yield from sorted(row, key=lambda node: node.element.box.x0)
