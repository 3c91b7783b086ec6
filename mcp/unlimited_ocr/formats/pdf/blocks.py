"""Make a page of a text layer: lines for layout, with its tables and asides as insets."""

from dataclasses import replace

from ... import markdown
from ...layout.prose import Joiner
from ...page import Block, Box, Inset, Page
from ...worker.messages.documents import Aside, TextLayer, WirePhrase, WireTable
from ...worker.messages.pages import Edges, page_from_wire
from ..notation import resolve

LABELS = "<!-- Labels in a drawing -->", "<!-- End of the drawing -->"


class Places:
    def __init__(self, layer: TextLayer) -> None:
        self._size = layer["size"][0], layer["size"][1]
        self._turns, self.leftwards = layer["turns"], layer["leftwards"]

    def shown(self, edges: Edges) -> Box:
        """Return the box on the page as it is shown."""
        return Box(*edges).turned_back(self._turns, self._size)

    def level(self, edges: Edges) -> Box:
        """Return the box for layout, which reads upright text from left to right."""
        (x0, y0, x1, y1), width = edges, self._size[0]
        return Box(width - x1, y0, width - x0, y1) if self.leftwards else Box(x0, y0, x1, y1)

    def move(self, block: Block, edges: Edges | None) -> Block:
        return replace(block, box=self.shown(edges), level=self.level(edges)) if edges else block

    def line(self, phrase: WirePhrase) -> Block:
        text, edges = resolve(phrase[0]), phrase[1]
        return Block(text, self.shown(edges), level=self.level(edges)) if edges else Block(text)


def page_of(layer: TextLayer) -> Page:
    places, page = Places(layer), page_from_wire(layer)
    lines = [places.move(replace(b, text=resolve(b.text)), b.box) for b in page.blocks]
    insets = [_table(table, places, lines) for table in layer["tables"]]
    insets += [_aside(aside, places) for aside in layer["asides"]]
    width, height = layer["size"]
    return replace(
        page,
        blocks=(*lines, *insets),
        size=(height, width) if layer["turns"] % 2 else (width, height),
        rules=tuple(map(places.level, page.rules)),
        notes=tuple(layer["notes"]),
        backend="text layer",
    )


def _table(table: WireTable, places: Places, others: list[Block]) -> Block:
    order = -1 if places.leftwards else 1
    rows = [[list(map(places.line, cell)) for cell in row[::order]] for row in table["rows"]]
    parts = [line for row in rows for cell in row for line in cell]
    joiner = Joiner([line.text for line in (*parts, *others)])
    cells = [[joiner.cell([line.text for line in cell]) for cell in row] for row in rows]
    own = tuple(part for part in parts if part.box)
    block = Block(markdown.table(cells), places.shown(table["box"]), "table", parts=own)
    opening = f"<!-- The table of page {table['continues']} goes on -->" * bool(table["continues"])
    return places.move(Inset(Page((block,)), opening).as_block(), table["box"])


def _aside(aside: Aside, places: Places) -> Block:
    rows = [list(map(places.line, row)) for row in aside["rows"]]
    text = "\n".join("  ".join(line.text for line in row) for row in rows)
    parts = tuple(line for row in rows for line in row)
    kind, marks = ("note", ("", "")) if aside["kind"] == "comment" else ("text", LABELS)
    page = Page((Block(text, places.shown(aside["box"]), kind, parts=parts),))
    return places.move(Inset(page, *marks).as_block(), aside["box"])
