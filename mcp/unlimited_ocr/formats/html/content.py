"""Find a page's main content, and take out what is hidden, or is a site's navigation."""

import re

from .styles import Styles
from .tree import BLOCKS, Node

_FURNITURE_TAGS = {"nav", "dialog"}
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
_ALERT_NAME = re.compile(
    r"(?i)(?:^|[-_ ])(?:alert|warning|error|danger|caution|total)s?(?:$|[-_ ])"
)
_TOTAL = re.compile(r"(?i)\b(?:(?:sub)?total|amount due|balance)\b\D{0,30}\d")
MAX_ALERT_CHARS = 600  # a longer element only contains one
LINK_SHARE = 0.4  # of its text: what is called a menu and has fewer links may be a restaurant's
MAIN_SHARE = 0.25  # of the page's text: a `main` or `article` with less is a teaser


def drop_hidden(root: Node, styles: Styles) -> bool:
    """Take out what is not displayed, and say whether it had any text."""
    # Where there are scripts, a class hides what a click would show.
    still = not any(node.tag == "script" for node in root.walk())
    found = False
    for node in root.walk():
        hidden = {c for c in node.elements() if _is_hidden(c) or (still and styles.hides(c))}
        found = found or any(map(_length, hidden))
        node.children = [child for child in node.children if child not in hidden]
    return found


def _is_hidden(node: Node) -> bool:
    attrs = node.attrs
    if node.tag in ("html", "body") or _is_main(node) or attrs.get("role") == "tabpanel":
        return False
    unfound = attrs.get("hidden", "until-found") != "until-found"
    return unfound or bool(_HIDDEN_STYLE.search(attrs.get("style", "")))


def main_content(root: Node) -> Node:
    """Return the content, followed by the alerts and totals that were outside it."""
    alerts = _alerts(root)
    _prune(root, in_content=False)
    nodes = list(root.walk())
    mains = [node for node in nodes if _is_main(node)]
    articles = [node for node in nodes if node.tag == "article"]
    content, whole = root, _length(root)
    for found, share in ((articles[:1] * (len(articles) == 1), 0.6), (mains[:1], MAIN_SHARE)):
        if found and _length(found[0]) >= share * whole:
            content = found[0]
    kept = set(content.walk())
    for alert in alerts:
        if alert not in kept and content not in alert.walk():
            content.children.append(holder := Node("div", {}))
            holder.children.append(alert)
    return content


def _alerts(root: Node) -> list[Node]:
    """Return the alerts, and the smallest blocks that state a total."""
    alerts: list[Node] = []
    inside: set[Node] = set()
    for node in root.walk():
        attrs = node.attrs
        if node in inside or node.tag in ("html", "body", "script", "style"):
            continue
        called = _ALERT_NAME.search(f"{attrs.get('class', '')} {attrs.get('id', '')}")
        smallest = node.tag == "tr" or (
            node.tag in BLOCKS and not any(child.tag in BLOCKS for child in node.elements())
        )
        if attrs.get("role") in ("alert", "alertdialog") or (
            (called or (smallest and _TOTAL.search(node.text()[:MAX_ALERT_CHARS])))
            and _length(node) < MAX_ALERT_CHARS
        ):
            alerts.append(node)
            inside.update(node.walk())
    return alerts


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
    if node.tag in _FURNITURE_TAGS or attrs.get("role") in _FURNITURE_ROLES:
        return not any(map(_is_main, node.walk()))
    if not _ANCHOR_CLASSES.isdisjoint(classes):
        return not any(map(str.isalnum, node.text())) or "mw-editsection" in classes
    if in_content:
        return False
    named = any(map(_FRAME_NAME.fullmatch, [*classes, attrs.get("id", "")]))
    if "menu" in (*classes, attrs.get("id")):
        named = sum(_length(n) for n in node.walk() if n.tag == "a") >= LINK_SHARE * _length(node)
    framing = named or node.tag in _FRAME_TAGS
    return framing and not any(_is_main(n) or n.tag in ("h1", "article") for n in node.walk())
