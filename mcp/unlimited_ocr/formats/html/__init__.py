"""The one HTML reader: for local files, web pages and the model's tables."""

from typing import NamedTuple

from ..notation import resolve
from .content import drop_hidden, main_content
from .styles import Styles
from .tree import Node, parse
from .writing import Writer

HIDDEN = "Hidden elements are left out."


class Whole(NamedTuple):
    title: str
    text: str
    #: Whether some text was hidden, and is left out.
    hidden: bool


def html_to_markdown(source: str) -> str:
    return resolve(Writer("").blocks(parse(source)))


def read_whole(source: str) -> Whole:
    """Return all that a file shows."""
    root = parse(source)
    styles = Styles.of(root)
    hidden = drop_hidden(root, styles)
    text = Writer(_base(root, ""), styles, whole=True).blocks(root)
    return Whole(_title(root), resolve(text), hidden)


def read_page(source: str, url: str = "") -> tuple[str, str]:
    """Return a web page's title, and its main content as Markdown with links made absolute."""
    root = parse(source)
    styles = Styles.of(root)
    title, writer = _title(root), Writer(_base(root, url), styles)
    drop_hidden(root, styles)
    return title, resolve(writer.blocks(main_content(root)))


def _title(root: Node) -> str:
    return " ".join(next((node.text() for node in root.walk() if node.tag == "title"), "").split())


def _base(root: Node, url: str) -> str:
    base = next((node.attrs.get("href") for node in root.walk() if node.tag == "base"), None)
    return Writer(url).link(base or "") or url
