"""Read what is attached to a sheet in a package: comments, text boxes, pictures and checkboxes."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .. import notation
from ..packages import Package, local, named, relation_id
from .addresses import place_of
from .book import Book, Sheet

#: The drawings of controls are in VML, which Excel does not keep well-formed.
_CONTROL = re.compile(
    r'(?s)<v:shape\b((?:(?!</v:shape>).)*?)ObjectType="(Checkbox|Radio)"(.*?)</v:shape>'
)


class Note(NamedTuple):
    """A comment of the older kind, which has no replies."""

    row: int
    column: int
    author: str
    text: str


def read_attachments(
    package: Package, part: str, book: Book, sheet: Sheet, notes: Iterable[Note]
) -> None:
    for controls in package.related(part, "vmlDrawing"):
        _controls(package.read(controls).decode(errors="replace"), sheet)
    _comments(package, part, sheet, notes)
    for drawing in package.related(part, "drawing"):
        _drawing(package, drawing, book, sheet)


def _comments(package: Package, part: str, sheet: Sheet, notes: Iterable[Note]) -> None:
    threaded = set()
    for thread in package.related(part, "threadedComment"):
        lists = package.related(package.main_part, "person")
        people = {p.get("id"): p.get("displayName", "") for own in lists for p in package.xml(own)}
        for comment in named(package.xml(thread), "threadedComment"):
            threaded.add(place := place_of(comment.get("ref", "A1")))
            author, said = people.get(comment.get("personId"), ""), comment.findtext("{*}text")
            sheet.add(*place, notation.comment(author, said or ""))
    for row, column, author, said in notes:
        if (row, column) not in threaded:  # which is repeated here
            sheet.add(row, column, notation.comment(author, said.removeprefix(f"{author}:")))


def _controls(source: str, sheet: Sheet) -> None:
    for before, kind, after in _CONTROL.findall(source) if "ObjectType" in source else ():
        if anchor := re.search(r"Anchor>\s*(\d+),\s*\d+,\s*(\d+)", after):
            on = bool(re.search(r"Checked>\s*1", after))
            mark = notation.checkbox(on) if kind == "Checkbox" else "(•)" if on else "( )"
            label = html.unescape(re.sub(r"<[^>]*>?", "", before.partition(">")[2]))
            sheet.add(int(anchor[2]), int(anchor[1]), " ".join([mark, *label.split()]))


def _drawing(package: Package, part: str, book: Book, sheet: Sheet) -> None:
    relations = package.relations(part)

    def visit(parent: Element) -> None:
        for element in parent:
            name, relation = local(element), relations.get(relation_id(element))
            if name == "txBody" and (text := _text(element)):
                sheet.floating.append(notation.aside("Text box", text))
            elif name == "blip" and relation and relation.target in package:
                book.add_picture(sheet, package.read(relation.target))
            elif name == "chart" and relation:
                title = package.xml(relation.target).find("{*}chart/{*}title")
                if title is not None and (text := _text(title)):
                    sheet.floating.append(notation.aside("Chart", text))
            elif name != "Fallback":
                visit(element)

    visit(package.xml(part))


def _text(body: Element) -> str:
    paragraphs = ("".join(t.text or "" for t in named(p, "t")) for p in named(body, "p"))
    return " ".join(paragraphs).strip()
