"""Write an HTML tree as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from ... import markdown
from .tree import BLOCKS, HEADINGS, Node

_UNSEEN = {"head", "title", "script", "style", "template", "noscript", "svg", "iframe", "button"}
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~"}
_LANGUAGE = re.compile(r"(?:language|lang|highlight(?:-source)?)-(?!none|default)([\w+#-]+)")
_SPACE = re.compile(r"[ \t\n\r\f\xa0]+")
_BREAK = "\0"  # stands for <br> until white space has been collapsed
MAX_SPAN = 100
MAX_CELLS = 2_000_000  # spans and ragged rows can make a small page a vast grid


class Writer:
    def __init__(self, url: str) -> None:
        self._url = url

    def link(self, target: str) -> str:
        """Return an absolute link, or nothing for one that leads nowhere else."""
        try:
            url = urljoin(self._url, target.strip())
        except ValueError:
            return ""
        if target.startswith("#") or re.match(r"(?i)javascript:|data:", url) or not target:
            return ""
        return re.sub(r"[\s()<>]", lambda found: f"%{ord(found[0]):02X}", url)

    def blocks(self, node: Node, language: str = "", gap: str = "\n\n") -> str:
        parts: list[str] = []
        pending: list[str] = []
        for item in self._flow(node):
            if isinstance(item, str):
                pending.append(item)
            else:
                parts += [_paragraph(pending), self._block(item, language)]
                pending = []
        return gap.join(filter(None, [*parts, _paragraph(pending)]))

    def _flow(self, node: Node) -> Iterator[Node | str]:
        """Yield the blocks among the node's content, and the Markdown of the text between them."""
        for child in node.children:
            if isinstance(child, str):
                yield child.replace(_BREAK, "")
            elif child.tag in BLOCKS:
                yield child
            elif child.tag not in _UNSEEN:
                yield from self._inline(child)

    def _inline(self, node: Node) -> list[Node | str]:
        if node.tag == "br":
            return [_BREAK]
        if node.tag == "img":
            alt = node.attrs.get("alt", "").strip()
            return [f"[Image: {alt}]" if alt else ""]
        if node.tag == "math" and node.attrs.get("alttext"):
            return [f"\\({node.attrs['alttext']}\\)"]
        if node.tag in ("code", "kbd", "samp", "tt") and not any(
            c.tag in BLOCKS for c in node.elements()
        ):
            return [_wrapped(node.text(), "`")]
        items = list(self._flow(node))
        if not all(isinstance(item, str) for item in items):
            return items
        text = "".join(map(str, items))
        if node.tag == "a" and text.strip() and (url := self.link(node.attrs.get("href", ""))):
            return [_around(text, "[", f"]({url})")]
        if node.tag in ("sup", "sub") and re.fullmatch(r"[\w+−-]+", text):
            return [f"{'^' if node.tag == 'sup' else '_'}{text}"]
        return [_wrapped(text, _MARKS[node.tag]) if node.tag in _MARKS else text]

    def _block(self, node: Node, language: str) -> str:
        language = _language(node) or language
        if node.tag == "pre":
            language = next(filter(None, map(_language, node.elements())), language)
            code = _preformatted(node).removeprefix("\n").rstrip()
            return markdown.fence(code, language) if code else ""
        if node.tag == "table":
            return self._table(node, language)
        if node.tag in ("ul", "ol", "menu"):
            return self._list(node, language)
        text = self.blocks(node, language)
        if node.tag in HEADINGS and text:
            return f"{'#' * int(node.tag[1])} {' '.join(text.split())}"
        if node.tag == "blockquote" and text:
            return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
        return "---" if node.tag == "hr" else text

    def _list(self, node: Node, language: str) -> str:
        number = _number(node, "start", 10**9)
        items = []
        for child in node.children:
            holder = child if isinstance(child, Node) and child.tag == "li" else Node("", {})
            if holder is not child:
                holder.children.append(child)
            if text := self.blocks(holder, language, "\n"):
                marker = (
                    "  " if holder is not child else f"{number}. " if node.tag == "ol" else "- "
                )
                number += holder is child
                items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text))
        return "\n".join(items)

    def _table(self, node: Node, language: str) -> str:
        rows, others = _rows(node)
        cells = [cell for row in rows for cell in row]
        # A table of tables or of code is a layout, or a listing with its line numbers.
        nests = any(inner.tag in ("table", "pre") for cell in cells for inner in cell.walk())
        widest = max((sum(_number(c, "colspan", MAX_SPAN) for c in row) for row in rows), default=0)
        if nests or len(cells) < 2 or widest * len(rows) > MAX_CELLS:
            kept = (
                cell
                for cell in cells
                if not re.search(r"lineno|gutter", cell.attrs.get("class", ""))
            )
            return "\n\n".join(filter(None, (self.blocks(n, language) for n in (others, *kept))))
        grid: list[list[str]] = []
        covered_until: dict[int, int] = {}
        for index, row in enumerate(rows):
            line: list[str] = []
            for cell in row:
                while covered_until.get(len(line), 0) > index:
                    line.append("")
                span = _number(cell, "colspan", MAX_SPAN) or 1
                end = index + _number(cell, "rowspan", MAX_SPAN)
                covered_until.update(dict.fromkeys(range(len(line), len(line) + span), end))
                line += [self.blocks(cell, gap="\n"), *[""] * (span - 1)]
            grid.append(line)
        return "\n\n".join(filter(None, (self.blocks(others), markdown.table(grid))))


def _rows(table: Node) -> tuple[list[list[Node]], Node]:
    """Return the cells of each row, and a node with the caption and whatever is in no cell."""
    rows: list[list[Node]] = [[]]
    others = Node("", {})
    pending = table.children[::-1]
    while pending:
        child = pending.pop()
        if isinstance(child, Node) and child.tag in ("td", "th"):
            rows[-1].append(child)
        elif isinstance(child, Node) and child.tag in ("tr", "thead", "tbody", "tfoot", "form"):
            rows.append([])
            pending += [Node("tr", {})] * bool(child.children) + child.children[::-1]
        else:
            others.children.append(child)
    return [row for row in rows if row], others


def _number(node: Node, name: str, most: int) -> int:
    value = node.attrs.get(name, "").strip()
    return min(int(value), most) if value.isdecimal() and len(value) < 10 else 1


def _language(node: Node) -> str:
    return next((found[1] for name in node.classes if (found := _LANGUAGE.fullmatch(name))), "")


def _preformatted(node: Node) -> str:
    parts = []
    for child in node.children:
        if isinstance(child, str):
            parts.append(child)
        elif child.tag not in _UNSEEN and "linenos" not in child.classes:
            text = _preformatted(child)
            ends_line = child.tag == "br" or (child.tag in BLOCKS and not text.endswith("\n"))
            parts.append(text + "\n" * ends_line)
    return "".join(parts)


def _paragraph(pieces: list[str]) -> str:
    lines = _SPACE.sub(" ", "".join(pieces)).split(_BREAK)
    return "\n".join(line.strip() for line in lines).strip()


def _wrapped(text: str, mark: str) -> str:
    if mark == "`" and "`" in text:
        mark *= max(map(len, re.findall("`+", text))) + 1
        return _around(text, f"{mark} ", f" {mark}")
    return _around(text, mark, mark)


def _around(text: str, before: str, after: str) -> str:
    """Put marks around the text, inside any space at its ends."""
    core = text.strip().strip(_BREAK)
    return text.replace(core, f"{before}{core}{after}", 1) if core else text
