"""Say in the header what the text cannot show: what a person drew, and what is stressed."""

import json
from itertools import groupby
from typing import TYPE_CHECKING

from ..page import Box, Page, Seen, around

if TYPE_CHECKING:
    from ..schema import Json

MAX_TEXT_CHARS = 400
#: Past this many characters of one kind, the rest are only counted.
MAX_ITEM_CHARS = 600
MAX_DRAWINGS = 4
_MARKS = {
    "box": "box around",
    "circle": "circle around",
    "arrow": "arrow at",
    "highlight": "highlight on",
    "line": "line under",
}
_STRESS = {"wavy": "wavy underline on", "struck": "struck out"}


def seen_note(page: Page) -> list[str]:
    text = " ".join(" ".join(block.text.split()) for block in page.blocks)
    items = [_mark(seen, text) for seen in page.seen if seen.kind in _MARKS]
    stress = [seen for seen in page.seen if seen.kind not in _MARKS and seen.kind != "drawing"]
    for (kind, colour), group in groupby(stress, lambda seen: (seen.kind, seen.colour)):
        items.append(
            f"{colour} {_STRESS.get(kind, kind)} {_listed([s.text for s in group])}".lstrip()
        )
    items += _drawings([seen.box for seen in page.seen if seen.kind == "drawing"])
    return [f"Seen: {'; '.join(items)}."] if items else []


def seen_fields(page: Page, number: int | None) -> list[Json]:
    fields = (seen._asdict() | {"box": seen.box.as_region(), "page": number} for seen in page.seen)
    return [{name: value for name, value in one.items() if value} for one in fields]


def _drawings(boxes: list[Box]) -> list[str]:
    """A dashboard has dozens, so past a few they are named together."""
    if len(boxes) > MAX_DRAWINGS:
        return [f"drawings within {around(boxes).as_region()}, not read"]
    return [f"drawing at {box.as_region()}, not read" for box in boxes]


def _quoted(text: str) -> str:
    cut = text if len(text) <= MAX_TEXT_CHARS else text[: MAX_TEXT_CHARS - 1] + "…"
    return json.dumps(cut, ensure_ascii=False)


def _mark(seen: Seen, page_text: str) -> str:
    what = f"arrow from {_quoted(seen.origin)} to" if seen.origin else _MARKS[seen.kind]
    box = seen.box.as_region()
    if not seen.text:
        return f"{seen.colour} {what} {box}" + (f" near {_quoted(seen.near)}" if seen.near else "")
    which = f" at {box}" if page_text.count(seen.text) > 1 else ""
    return f"{seen.colour} {what} {_quoted(seen.text)}{which}"


def _listed(texts: list[str]) -> str:
    texts, shown, length = list(dict.fromkeys(texts)), [], 0
    for text in texts:
        if length < MAX_ITEM_CHARS:
            shown.append(_quoted(text))
            length += len(shown[-1])
    return ", ".join(shown) + (
        f" and {len(texts) - len(shown)} more" if len(shown) < len(texts) else ""
    )
