"""Tell which elements are raised, lowered, struck or hidden, by their tag, style or class."""

import re

from ..notation import LOWERED, RAISED, STRUCK
from .tree import Node

_TAGS = {"sup": RAISED, "sub": LOWERED, **dict.fromkeys(("s", "del", "strike"), STRUCK)}
_DECLARATIONS = {
    RAISED: re.compile(r"(?i)vertical-align\s*:\s*super|relative;\s*top:\s*-0?\.[2-6]\d*em"),
    LOWERED: re.compile(r"(?i)vertical-align\s*:\s*sub|relative;\s*top:\s*0?\.[3-6]\d*em"),
    STRUCK: re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;]{0,40}line-through"),
}
_DISPLAY = re.compile(r"\bdisplay\s*:\s*([\w-]+)")
#: What hides a thing only in print or on a phone.
_AT_RULE = re.compile(r"@media[^{}@]*\{(?:[^{}]*\{[^{}]*\})*\s*\}")
_CLASS = re.compile(r"\s*\w*\.([\w-]+)\s*")


class Styles:
    """Knows the rules for a single class, which is what word processors write when they export."""

    def __init__(self, sheet: str) -> None:
        self._classes: dict[str, list[str]] = {}
        hidden: set[str] = set()
        displayed: set[str] = set()
        for rule in _AT_RULE.sub("", sheet).split("}"):
            selectors, _, declarations = rule.rpartition("{")
            if display := _DISPLAY.search(declarations):
                if display[1] == "none":
                    simple = map(_CLASS.fullmatch, selectors.split(","))
                    hidden.update(found[1] for found in simple if found)
                else:
                    displayed.update(re.findall(r"\.([\w-]+)", selectors))
            for selector in selectors.split(",") if (marks := _marks(declarations)) else ():
                if found := _CLASS.fullmatch(selector.rpartition("*/")[2]):
                    self._classes[found[1]] = marks
        self._hidden, self._displayed = hidden, displayed

    def hides(self, node: Node) -> bool:
        classes = node.classes
        return not self._hidden.isdisjoint(classes) and self._displayed.isdisjoint(classes)

    @classmethod
    def of(cls, root: Node, linked: str = "") -> Styles:
        return cls(linked + "".join(node.text() for node in root.walk() if node.tag == "style"))

    def marks(self, node: Node) -> list[str]:
        found = {_TAGS.get(node.tag), *_marks(node.attrs.get("style", ""))}
        for name in node.classes if self._classes else ():
            found.update(self._classes.get(name, ()))
        return [mark for mark in _DECLARATIONS if mark in found]


def _marks(declarations: str) -> list[str]:
    if not declarations:
        return []
    return [mark for mark, pattern in _DECLARATIONS.items() if pattern.search(declarations)]
