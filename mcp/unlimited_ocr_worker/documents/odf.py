"""The styles and the running text of OpenDocument, for texts, slides and sheets alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from . import notation
from .packages import attribute, local, named

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_GAPS = {"s": " ", "tab": " ", "line-break": "\n"}
MAX_STYLE_DEPTH = 20


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        self._styles = {attribute(s, "name"): s for root in roots for s in named(root, "style")}
        self._known: dict[str, dict[str, str]] = {}

    def of(self, element: Element) -> dict[str, str]:
        """Return the properties that an element has from its style, by their local names."""
        name = attribute(element, "style-name")
        if name not in self._known:
            properties: dict[str, str] = {}
            style = self._styles.get(name)
            for _ in range(MAX_STYLE_DEPTH):
                if style is None:
                    break
                own = {
                    key.rpartition("}")[2]: value for part in style for key, value in part.items()
                }
                properties = own | properties
                style = self._styles.get(attribute(style, "parent-style-name"))
            self._known[name] = properties
        return self._known[name]

    def lift(self, element: Element) -> int:
        position = self.of(element).get("text-position", "0").split()[0]
        return -1 if re.match("sub|-", position) else int(not re.match(r"0+(\.0+)?%?$", position))

    def is_struck(self, element: Element) -> bool:
        return self.of(element).get("text-line-through-style", "none") != "none"

    def text(self, element: Element) -> str:
        """Return the text of an element's paragraphs, one on each line."""
        return "\n".join("".join(self._pieces(p)) for p in _paragraphs(element))

    def _pieces(self, element: Element) -> Iterator[str]:
        yield element.text or ""
        for child in element:
            name = local(child)
            if name in _GAPS:
                yield _GAPS[name]
            elif name not in ("annotation", "page-number", "page-count", "sheet-name"):
                text = notation.lifted("".join(self._pieces(child)), self.lift(child))
                text = notation.struck(text) if self.is_struck(child) else text
                yield notation.link(text, attribute(child, "href") if name == "a" else "")
            yield child.tail or ""

    def comment(self, annotation: Element, about: str = "") -> str:
        return notation.comment(
            annotation.findtext("{*}creator") or "", self.text(annotation), about
        )

    def margins(self, root: Element, name: str) -> list[str]:
        """Return the text of the master pages' headers, or footers."""
        parts = (part for page in named(root, "master-page") for part in page)
        shown = (
            p for p in parts if local(p).startswith(name) and attribute(p, "display") != "false"
        )
        return list(map(self.text, shown))


def _paragraphs(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag in (f"{TEXT}p", f"{TEXT}h"):
            yield child
        elif local(child) != "annotation":
            yield from _paragraphs(child)
