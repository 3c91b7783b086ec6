"""Find a page's main content, and take out what is navigation, furniture or hidden."""

from __future__ import annotations

import re

from .tree import Node

_FURNITURE_TAGS = {"nav", "dialog", "select"}
_FURNITURE_ROLES = {
    "navigation",
    "banner",
    "contentinfo",
    "search",
    "dialog",
    "complementary",
    "menu",
}
#: Outside the main content these are the site's; inside it they are the article's own.
_FRAME_TAGS = {"header", "footer", "aside"}
_FRAME_NAME = re.compile(
    r"(?i)(?:site[-_]?|top[-_]?|main[-_]?)?(?:nav(?:bar|igation)?|menu|sidebar|footer|breadcrumbs?)"
    r"|cookie[-_]?(?:banner|notice|consent)"
)
_ANCHOR_CLASSES = {"headerlink", "header-anchor", "hash-link", "mw-editsection", "skip-link"}
_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
MAIN_SHARE = 0.25  # of the page's text: a `main` or `article` with less is a teaser


def main_content(root: Node) -> Node:
    _prune(root, in_content=False)
    nodes = list(root.walk())
    mains = [node for node in nodes if _is_main(node)]
    articles = [node for node in nodes if node.tag == "article"]
    whole = _length(root)
    for found, share in ((mains[:1], MAIN_SHARE), (articles[:1] * (len(articles) == 1), 0.6)):
        if found and _length(found[0]) >= share * whole:
            return found[0]
    return root


def _is_main(node: Node) -> bool:
    return node.tag == "main" or node.attrs.get("role") == "main"


def _length(node: Node) -> int:
    texts = (c for n in node.walk() if n.tag not in ("script", "style") for c in n.children)
    return sum(len(text.strip()) for text in texts if isinstance(text, str))


def _prune(node: Node, in_content: bool) -> None:
    in_content = in_content or _is_main(node) or node.tag in ("article", "section", "pre", "table")
    node.children = [c for c in node.children if isinstance(c, str) or not _is_noise(c, in_content)]
    for child in node.elements():
        _prune(child, in_content)


def _is_noise(node: Node, in_content: bool) -> bool:
    attrs, classes = node.attrs, node.classes
    if node.tag in ("html", "body") or _is_main(node):
        return False
    hidden = "hidden" in attrs or _HIDDEN_STYLE.search(attrs.get("style", ""))
    if hidden and attrs.get("role") != "tabpanel":
        return True
    if node.tag in _FURNITURE_TAGS or attrs.get("role") in _FURNITURE_ROLES:
        return not any(map(_is_main, node.walk()))
    if not _ANCHOR_CLASSES.isdisjoint(classes):
        return not any(map(str.isalnum, node.text())) or "mw-editsection" in classes
    if in_content:
        return False
    named = any(map(_FRAME_NAME.fullmatch, [*classes, attrs.get("id", "")]))
    framing = named or node.tag in _FRAME_TAGS
    return framing and not any(_is_main(n) or n.tag in ("h1", "article") for n in node.walk())
