"""The one HTML reader: for local files, web pages and the model's tables."""

from __future__ import annotations

from .content import main_content
from .tree import parse
from .writing import Writer


def html_to_markdown(source: str) -> str:
    return Writer("").blocks(parse(source))


def read_page(source: str, url: str = "") -> tuple[str, str]:
    """Return a page's title, and its main content as Markdown with links made absolute."""
    root = parse(source)
    title = next((node.text() for node in root.walk() if node.tag == "title"), "")
    base = next((node.attrs.get("href") for node in root.walk() if node.tag == "base"), None)
    writer = Writer(url)
    return " ".join(title.split()), Writer(writer.link(base or "") or url).blocks(
        main_content(root)
    )
