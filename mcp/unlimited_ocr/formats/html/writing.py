"""Write an HTML tree as Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from ... import markdown
from .. import notation
from .controls import control_text
from .styles import Styles
from .tree import BLOCKS, HEADINGS, Node

_UNSEEN = {"head", "title", "script", "style", "template", "noscript", "iframe", "datalist"}
#: On the web these are a site's controls and icons.
_DECORATION = {"svg", "button"}
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_LANGUAGE = re.compile(r"(?:language|lang|highlight(?:-source)?)-(?!none|default)([\w+#-]+)")
_SPACE = re.compile(r"[ \t\n\r\f\xa0]+")
_BREAK = "\0"  # stands for <br> until white space has been collapsed
MAX_SPAN = 100
MAX_CELLS = 2_000_000  # spans and ragged rows can make a small page a vast grid


class Writer:
    def __init__(self, url: str, styles: Styles | None = None, whole: bool = False) -> None:
        self._url, self._styles = url, styles or Styles("")
        self._unseen = _UNSEEN if whole else _UNSEEN | _DECORATION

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
        parts.append(_paragraph(pending))
        if node.tag in BLOCKS and notation.STRUCK in self._styles.marks(node):
            parts = [self._marked(part, [notation.STRUCK] * ("\n" not in part)) for part in parts]
        return gap.join(filter(None, parts))

    def _flow(self, node: Node) -> Iterator[Node | str]:
        """Yield the blocks among the node's content, and the Markdown of the text between them."""
        for child in node.children:
            if isinstance(child, str):
                yield child.replace(_BREAK, "").replace("\xad", "")
            elif child.tag in BLOCKS:
                yield child
            elif child.tag not in self._unseen:
                yield from self._inline(child)

    def _inline(self, node: Node) -> list[Node | str]:
        if node.tag == "br":
            return [_BREAK]
        if node.tag in ("img", "image"):
            return [self.image(node)]
        if node.tag in ("input", "select", "textarea"):
            return [f" {control_text(node)} "]
        if node.tag == "math" and node.attrs.get("alttext"):
            return [f"\\({node.attrs['alttext']}\\)"]
        if node.tag in ("code", "kbd", "samp", "tt") and not any(
            c.tag in BLOCKS for c in node.elements()
        ):
            return [_wrapped(node.text(), "`")]
        items = list(self._flow(node))
        if not all(isinstance(item, str) for item in items):
            url = self.link(node.attrs.get("href", "")) if node.tag == "a" else ""
            return [*items, f" <{url}> "] if url else items
        text = "".join(map(str, items))
        marks = self._styles.marks(node)
        if _is_note_call(node, notation.RAISED in marks):
            return [f"[^{node.text().strip()}]"]
        text = self._marked(text, marks)
        if node.tag == "a" and text.strip() and (url := self.link(node.attrs.get("href", ""))):
            return [text if text.strip() == url else _around(text, "[", f"]({url})")]
        if node.tag in ("button", "text"):  # these stand apart, with or without a space
            return [f" {text} "]
        return [_wrapped(text, _MARKS[node.tag]) if node.tag in _MARKS else text]

    def image(self, node: Node) -> str:
        alt = node.attrs.get("alt", "").strip()
        return f"[Image: {alt}]" if alt else ""

    def _marked(self, text: str, marks: list[str]) -> str:
        for mark in marks if text.strip() else ():
            text = mark.format(text)
        return text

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


def _is_note_call(node: Node, raised: bool) -> bool:
    """Say whether an element is a raised mark that leads to a note in the same document."""
    if not (raised or node.tag == "a") or not re.fullmatch(r"\d{1,3}|[a-z]", node.text().strip()):
        return False
    inner = list(node.walk())
    link = next((n for n in inner if "#" in n.attrs.get("href", "") and n.tag == "a"), None)
    named = link and "noteref" in link.attrs.get("epub:type", "") + link.attrs.get("role", "")
    return bool(link) and (raised or bool(named) or any(n.tag == "sup" for n in inner))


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
