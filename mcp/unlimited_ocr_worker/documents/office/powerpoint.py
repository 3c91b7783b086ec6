"""Put the shapes of a .pptx in reading order, and rewrite what anydoc would lose of them."""

from __future__ import annotations

import posixpath
import xml.etree.ElementTree as ET
from functools import cache
from xml.sax.saxutils import escape

from .. import notation
from ..findings import Findings
from ..packages import Package, Relation, local, named, relation_id
from .slides import SLIDE_BREAK, Shape, hidden_slides, in_reading_order

_OFFICE = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OFFICE}/officeDocument/2006/relationships"
_SPACES = f'xmlns:a="{_OFFICE}/drawingml/2006/main" xmlns:p="{_OFFICE}/presentationml/2006/main"'
_TEXT_BOX = f"<p:sp {_SPACES}><p:txBody><a:p><a:r><a:t>{{}}</a:t></a:r></a:p></p:txBody></p:sp>"
_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "cxnSp", "AlternateContent")
Edges = tuple[float, float, float, float]


def rewrite_slides(package: Package, findings: Findings) -> None:
    main = package.main_part or "ppt/presentation.xml"
    deck, relations = package.xml(main), package.relations(main)
    listing = deck.find("{*}sldIdLst")
    if listing is None:
        return
    slides, hidden = _Slides(package, main, deck, findings), []
    for number, entry in enumerate(listing, 1):
        if (relation := relations.get(relation_id(entry))) and relation.target in package:
            slide = package.xml(relation.target)
            hidden += [number] * (slide.attrib.pop("show", "1") in ("0", "false"))
            slides.rewrite(slide, relation.target)
            package.write(relation.target, slide)
    findings.remarks += hidden_slides(hidden)
    if len(listing) > 1:
        between = ET.Element(listing[0].tag, {"id": "1", f"{{{_RELATIONS}}}id": "break"})
        listing[:] = [own for entry in listing for own in (between, entry)][1:]
        package.write(main, deck)
        _add_break_slide(package, main)


def _add_break_slide(package: Package, main: str) -> None:
    folder, name = posixpath.split(main)
    links = f"{folder}/_rels/{name}.rels"
    root = package.xml(links)
    ET.SubElement(root, root[0].tag, Id="break", Type=f"{_RELATIONS}/slide", Target="break.xml")
    package.write(links, root)
    tree = f"<p:cSld><p:spTree>{_TEXT_BOX.format(SLIDE_BREAK)}</p:spTree></p:cSld>"
    package.write(f"{folder}/break.xml", f"<p:sld {_SPACES}>{tree}</p:sld>".encode())


class _Slides:
    def __init__(self, package: Package, main: str, deck: ET.Element, findings: Findings) -> None:
        self._package, self._findings = package, findings
        size = deck.find("{*}sldSz")
        self._size = [
            float(size.get(k, "inf") if size is not None else "inf") for k in ("cx", "cy")
        ]
        self._authors = {
            author.get("id"): author.get("name", "")
            for part in package.related(main, "commentAuthors", "authors")
            for author in package.xml(part)
        }
        self._placeholders = cache(self._read_placeholders)

    def rewrite(self, slide: ET.Element, part: str) -> None:
        relations = self._package.relations(part)
        layouts = (target for kind, target in relations.values() if kind == "slideLayout")
        for run in named(slide, "r"):
            style, text = run.find("{*}rPr"), run.find("{*}t")
            if style is not None and text is not None and text.text:
                baseline = float(style.get("baseline", "0").rstrip("%"))
                text.text = notation.lifted(text.text, (baseline > 0) - (baseline < 0))
        if (tree := slide.find("{*}cSld/{*}spTree")) is None:
            return
        self._arrange(tree, self._placeholders(next(layouts, "")), relations)
        for kind, target in relations.values():
            for comment in self._package.xml(target).iter() if kind == "comments" else ():
                if local(comment) in ("cm", "reply"):
                    said = comment.findtext("{*}text") or _text(comment.find("{*}txBody"))
                    text_box = notation.comment(
                        self._authors.get(comment.get("authorId"), ""), said
                    )
                    tree.append(ET.fromstring(_TEXT_BOX.format(escape(text_box))))

    def _arrange(
        self, group: ET.Element, inherited: dict[str, Edges], relations: dict[str, Relation]
    ) -> None:
        shapes = []
        for element in [child for child in group if local(child) in _SHAPES]:
            group.remove(element)
            holder, look = element.find("*/{*}nvPr/{*}ph"), element.find("*/{*}cNvPr")
            role = "" if holder is None else holder.get("type", "")
            edges = _edges(element) or next(
                (inherited[key] for key in _keys(holder) if key in inherited), (0, 0, 0, 0)
            )
            text, (x0, y0, x1, y1) = _text(element).strip(), edges
            shape = Shape(element, x0, y0, x1, y1, role in ("title", "ctrTitle"), bool(text))
            outside = local(group) == "spTree" and shape.is_outside(*self._size)
            if outside or (look is not None and look.get("hidden") in ("1", "true")):
                self._findings.hidden |= bool(text)
            elif role in ("ftr", "hdr"):
                self._findings.footers.append(text)
            else:
                shapes.append(shape)
                if local(element) == "grpSp":
                    self._arrange(element, inherited, relations)
                elif link := relations.get(relation_id(element.find("*/{*}cNvPr/{*}hlinkClick"))):
                    for own in named(element, "t") if link.kind == "hyperlink" else ():
                        own.text = notation.link(own.text or "", link.target)
        group.extend(in_reading_order(shapes))

    def _read_placeholders(self, part: str) -> dict[str, Edges]:
        """Return where a layout, or else its master, puts each placeholder."""
        masters = self._package.related(part, "slideMaster") if part else []
        places: dict[str, Edges] = {}
        for name in (*masters[:1], part):
            for element in named(self._package.xml(name), "sp"):
                keys = _keys(element.find("*/{*}nvPr/{*}ph"))
                if keys and (edges := _edges(element) or places.get(keys[-1])):
                    places |= dict.fromkeys(keys, edges)
        return places


def _keys(holder: ET.Element | None) -> list[str]:
    return [] if holder is None else [holder.get("idx", "0"), holder.get("type", "body")]


def _edges(shape: ET.Element) -> Edges | None:
    frame = next(named(shape, "xfrm"), None)
    if frame is None or len(frame) < 2:
        return None
    x, y = (float(frame[0].get(name, 0)) for name in "xy")
    return x, y, x + float(frame[1].get("cx", 0)), y + float(frame[1].get("cy", 0))


def _text(element: ET.Element | None) -> str:
    paragraphs = named(element, "p") if element is not None else ()
    return " ".join("".join(t.text or "" for t in named(p, "t")) for p in paragraphs)
