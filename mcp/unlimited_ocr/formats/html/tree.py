"""Build a tree from HTML as people write it, with end tags missing or astray.

The tokens are found here and not by `html.parser`, which takes quadratic time on broken pages in
the Python versions that we support.
"""

import html
import re
from collections.abc import Iterator

MAX_DEPTH = 120  # deeper elements are flattened, so that writing cannot exhaust the stack
VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
    "track",
}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | set(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "  # noqa: SIM905
    "figcaption figure footer form header hr html li main menu nav ol p pre section summary table "
    "tbody td tfoot th thead tr ul".split()
)
_RAW = {"script", "style", "title", "textarea"}
_CELLS, _GROUPS = {"td", "th"}, {"thead", "tbody", "tfoot"}
#: The open elements that a start tag ends, and those that it does not look beyond.
_ENDS: dict[str, tuple[set[str], set[str]]] = {
    **dict.fromkeys(BLOCKS, ({"p", "head"}, BLOCKS - {"p"})),
    **dict.fromkeys(_CELLS, (_CELLS | {"caption"}, {"tr", "table"})),
    **dict.fromkeys(_GROUPS, (_GROUPS | _CELLS | {"tr", "caption"}, {"table"})),
    **dict.fromkeys(("dd", "dt"), ({"dd", "dt", "p"}, {"dl", "table"})),
    "tr": (_CELLS | {"tr", "caption"}, _GROUPS | {"table"}),
    "li": ({"li", "p"}, {"ul", "ol", "menu", "table"}),
    "a": ({"a"}, BLOCKS),
    "option": ({"option"}, BLOCKS | {"select"}),
}
_START = re.compile(r"<(?:(/?)([a-zA-Z][^\s/<>]*)|!--|[!?/])")
_ATTRIBUTE = re.compile(
    r"""[\s/]*(?:(>|\Z)|([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"?|'[^']*'?|[^\s>]*))?)"""
)


class Node:
    __slots__ = ("attrs", "children", "tag")

    def __init__(self, tag: str, attrs: dict[str, str]) -> None:
        self.tag, self.attrs = tag, attrs
        self.children: list[Node | str] = []

    def elements(self) -> list[Node]:
        return [child for child in self.children if isinstance(child, Node)]

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.elements())

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)

    @property
    def classes(self) -> list[str]:
        return self.attrs.get("class", "").split()


def parse(source: str) -> Node:
    stack = [Node("", {})]
    for token in _tokens(source.replace("\r\n", "\n")):
        if isinstance(token, str):
            stack[-1].children.append(token)
        elif token.tag.startswith("/"):
            tag = token.tag[1:]
            inside = set() if tag == "table" else {"table"}
            if tag not in ("body", "html"):
                _close(stack, HEADINGS if tag in HEADINGS else {tag}, inside, all_of_them=False)
        else:
            if token.tag in _ENDS:
                _close(stack, *_ENDS[token.tag], all_of_them=True)
            stack[-1].children.append(token)
            if token.tag not in VOID and not token.children and len(stack) < MAX_DEPTH:
                stack.append(token)
    return stack[0]


def _close(stack: list[Node], tags: set[str], barriers: set[str], all_of_them: bool) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].tag in tags:
            del stack[depth:]
            if not all_of_them:
                return
        elif stack[depth].tag in barriers:
            return


def _tokens(source: str) -> Iterator[Node | str]:
    """Yield text, and a node for each tag. One that already has children is complete."""
    position = 0
    while start := _START.search(source, position):
        if start.start() > position:
            yield _unescaped(source[position : start.start()])
        position = start.end()
        if not start[2]:
            ending = "-->" if start[0] == "<!--" else ">"
            end = source.find(ending, start.start() + 2)
            position = len(source) if end < 0 else end + len(ending)
            continue
        node = Node(start[1] + start[2].lower(), {})
        while (found := _ATTRIBUTE.match(source, position)) and found[2]:
            value = found[3] or ""
            value = value[1:-1] if value[:1] in ("'", '"') else value
            node.attrs.setdefault(found[2].lower(), _unescaped(value))
            position = found.end()
        position = found.end() if found else len(source)
        if source[position - 2 : position] == "/>" and node.tag not in BLOCKS | {"a"}:
            node.children.append("")
        elif node.tag in _RAW:
            closing = re.compile(f"(?i)</{node.tag}[^>]*>?|\\Z").search(source, position)
            assert closing
            node.children.append(_unescaped(source[position : closing.start()]))
            position = closing.end()
        yield node
    yield _unescaped(source[position:])


def _unescaped(text: str) -> str:
    # Python refuses to convert a number of thousands of digits.
    return html.unescape(re.sub(r"&#\d{20,}", "\ufffd", text)) if "&" in text else text
