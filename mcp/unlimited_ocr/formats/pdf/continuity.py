"""What a page owes to those before it: running heads are said once, and tables go on."""

import re

from ...page import Box
from ...worker.messages.documents import TextLayer, WireTable
from ...worker.messages.pages import WireBlock

#: Headers and footers lie within this share of a page's height from its edge.
MARGIN_SHARE = 0.12
MAX_PIECES = 6  # two lines of three parts
#: Things that are set in one place on two pages differ by less than this.
SAME_PLACE_PX = 12
REPEATS = "Headers, footers and pictures that repeat an earlier page's are left out."
_PAGE_NUMBER = r"(?i)(?<=page ){0}\b|^\W*{0}\W*$|\b{0}(?= ?(?:of|/) ?\d+\W*$)"


class Continuity:
    def __init__(self) -> None:
        self._running: dict[str, list[float]] = {}
        self._pictures: set[int] = set()
        #: The table that ended the last page, with that page's number.
        self._open: tuple[int, WireTable] | None = None

    def follow(self, number: int, layer: TextLayer) -> TextLayer:
        """Take the pages in order, and return each without what it repeats."""
        if "error" in layer or layer["scanned"]:
            return layer
        margins = _in_margins(layer)
        repeated = [block for block in margins if self._repeats(block, number)]
        for block in margins:
            self._running.setdefault(_pattern(block, number), []).append(block["box"][1])
        body = [Box(*block["box"]) for block in layer["blocks"] if block not in margins]
        self._join_tables(number, layer, body)
        pictures = [p for p in layer["pictures"] if p["digest"] not in self._pictures]
        if body or layer["tables"] or pictures:  # a page that repeats everything is a copy
            layer["notes"] += [REPEATS] * bool(repeated or pictures != layer["pictures"])
            layer["blocks"] = [block for block in layer["blocks"] if block not in repeated]
            layer["pictures"] = pictures
        self._pictures.update(picture["digest"] for picture in pictures)
        return layer

    def _repeats(self, block: WireBlock, number: int) -> bool:
        heights = self._running.get(_pattern(block, number), ())[-20:]
        return any(abs(y - block["box"][1]) < SAME_PLACE_PX for y in heights)

    def _join_tables(self, number: int, layer: TextLayer, body: list[Box]) -> None:
        """Give a table that starts a page the heading of the one that ended the page before."""
        tables = sorted(layer["tables"], key=lambda table: table["box"][1])
        earlier, self._open = self._open, None
        if not tables:
            return
        first, last = tables[0], tables[-1]
        starts = not any(box.y < first["box"][1] for box in body)
        if earlier and earlier[0] == number - 1 and starts and _same_columns(earlier[1], first):
            restated = _texts(first) == _texts(earlier[1])
            if restated or not first["headed"]:
                if not restated:  # it has no place on this page
                    heading = earlier[1]["rows"][0]
                    first["rows"].insert(0, [[(text, ()) for text, _ in own] for own in heading])
                first["continues"] = number - 1
        if not any(box.y > last["box"][3] for box in body):
            self._open = number, last


def _pattern(block: WireBlock, number: int) -> str:
    """Only the page's own number may differ: any other may be an invoice's or a clause's."""
    return re.sub(_PAGE_NUMBER.format(number), "\0", block["text"])


def _in_margins(layer: TextLayer) -> list[WireBlock]:
    """Return the lines at the top and the bottom that white space sets apart from the rest."""
    height = layer["size"][1]
    boxes = [Box(*own["box"]) for own in (*layer["blocks"], *layer["tables"])]
    found = []
    for spans in ([(b.y0, b.y1) for b in boxes], [(height - b.y1, height - b.y0) for b in boxes]):
        cut = reach = line = 0.0
        for near, far in sorted(spans):
            cut = (
                reach
                if reach and near - reach > (0.3 if reach < 0.04 * height else 0.8) * line
                else cut
            )
            if far > MARGIN_SHARE * height:
                break
            reach, line = max(reach, far), far - near
        own = [block for block, (_, far) in zip(layer["blocks"], spans) if far <= cut]
        # Two slides may have one title.
        found += [b for b in own if b.get("heading") not in (1, 2) and len(own) <= MAX_PIECES]
    return found


def _same_columns(a: WireTable, b: WireTable) -> bool:
    # Without rules, the edge between two columns moves with the length of their texts.
    slack = 0.5 * (a["box"][2] - a["box"][0]) / (len(a["edges"]) + 1)
    return len(a["edges"]) == len(b["edges"]) and all(
        abs(x - y) < slack for x, y in zip(a["edges"], b["edges"])
    )


def _texts(table: WireTable) -> list[list[str]]:
    return [[text for text, _ in cell] for cell in table["rows"][0]]
