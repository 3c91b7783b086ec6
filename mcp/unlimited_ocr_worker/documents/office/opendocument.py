"""Rewrite as ordinary text what anydoc would lose of an .odt or .odp, and order its slides."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement

from .. import notation
from ..findings import Findings
from ..odf import TEXT, Styles
from ..packages import Package, attribute, local, named
from .slides import SLIDE_BREAK, Shape, hidden_slides, in_reading_order

_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_POINTS = {"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def rewrite_opendocument(package: Package, findings: Findings) -> None:
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        return
    content, common = package.xml("content.xml"), package.xml("styles.xml")
    margins = Styles([common])
    rewriter = _Rewriter(content, Styles([common, content]), findings)
    for changes in named(content, "tracked-changes"):
        findings.revisers += (c.findtext("{*}creator") or "" for c in named(changes, "change-info"))
    if (deck := content.find("{*}body/{*}presentation")) is not None:
        rewriter.slides(deck, common)
    else:
        findings.headers += margins.margins(common, "header")
        findings.footers += margins.margins(common, "footer")
    for body in content.iterfind("{*}body"):
        rewriter.walk(body)
    package.write("content.xml", content)


class _Rewriter:
    def __init__(self, content: Element, styles: Styles, findings: Findings) -> None:
        self._styles, self._findings = styles, findings
        forms = (control for form in named(content, "form") for control in form)
        self._controls = {attribute(control, "id"): control for control in forms}
        self._due: list[str] = []

    def walk(self, parent: Element) -> None:
        styles, children = self._styles, []
        for index, child in enumerate(parent):
            name = local(child)
            children.append(child)
            if name == "annotation":
                self._due.append(styles.comment(child, _quoted(parent, index)))
                _become(child, "")
            elif "none" in (styles.of(child).get("display"), attribute(child, "display")):
                self._findings.hidden |= any(map(str.strip, child.itertext()))
                _become(child, "")
            elif value := self._value(child):
                _become(child, value)
            elif name not in ("tracked-changes", "forms"):
                self.walk(child)
                if name == "span" and (lift := styles.lift(child)):
                    child.text = notation.lifted("".join(child.itertext()), lift)
                    child[:] = []
                if name in ("p", "h"):
                    children += map(_paragraph, self._due)
                    self._due = []
        parent[:] = children

    def _value(self, element: Element) -> str:
        """Return the value of a form's field."""
        name = local(element)
        if name == "fieldmark" and attribute(element, "type").endswith("FORMCHECKBOX"):
            states = (attribute(p, "value") for p in element if "Checked" in attribute(p, "name"))
            return notation.checkbox("true" in states)
        control = self._controls.get(attribute(element, "control")) if name == "control" else None
        if control is None or local(control) == "password":
            return ""
        label = attribute(control, "label")
        if local(control) == "checkbox":
            return f"{notation.checkbox(attribute(control, 'current-state') == 'checked')} {label}"
        if local(control) == "radio":
            return f"({'•' if attribute(control, 'current-selected') == 'true' else ' '}) {label}"
        chosen = (
            attribute(o, "label") for o in control if attribute(o, "current-selected") == "true"
        )
        return attribute(control, "current-value") or ", ".join(chosen) or label

    def slides(self, deck: Element, common: Element) -> None:
        findings, styles = self._findings, self._styles
        layouts = list(named(common, "page-layout-properties"))
        size = [
            max((_length(p, k) for p in layouts), default=0) or 1e9
            for k in ("page-width", "page-height")
        ]
        pages = deck.findall("{*}page")
        hidden = [
            n for n, page in enumerate(pages, 1) if styles.of(page).get("visibility") == "hidden"
        ]
        findings.remarks += hidden_slides(hidden)
        findings.footers += (footer.text or "" for footer in named(deck, "footer-decl"))
        for page in pages:
            for holder in (page, *page.iterfind("{*}notes")):
                numbers = [e for e in holder if attribute(e, "class") == "page-number"]
                holder[:] = [element for element in holder if element not in numbers]
            shapes = [self._shape(element) for element in page if element.tag.startswith(_DRAW)]
            seen = [shape for shape in shapes if not shape.is_outside(*size)]
            findings.hidden |= any(shape.has_text for shape in shapes if shape not in seen)
            comments = [_text_box(styles.comment(note)) for note in page.iterfind("{*}annotation")]
            page[:] = [*in_reading_order(seen), *comments, *page.iterfind("{*}notes")]
        between = Element(f"{_DRAW}page")
        between.append(_text_box(SLIDE_BREAK))
        deck[:] = [own for page in pages for own in (between, page)][1:]

    def _shape(self, element: Element) -> Shape:
        has_text = bool(self._styles.text(element).strip())
        if local(element) == "g" and len(element):
            parts = list(map(self._shape, element))
            element[:] = in_reading_order(parts)
            _, x0, y0, x1, y1, *_ = zip(*parts)
            return Shape(element, min(x0), min(y0), max(x1), max(y1), False, has_text)
        x, y, width, height = (_length(element, name) for name in ("x", "y", "width", "height"))
        title = attribute(element, "class") == "title"
        return Shape(element, x, y, x + width, y + height, title, has_text)


def _length(element: Element, name: str) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)(\w+)", attribute(element, name))
    return float(found[1]) * _POINTS.get(found[2], 1) if found else 0


def _quoted(parent: Element, start: int) -> str:
    """Return the text between a comment and the end of its range, if that is in the same span."""
    text = parent[start].tail or ""
    for element in parent[start + 1 :]:
        if local(element) == "annotation-end":
            return text
        text += "".join(element.itertext()) * (local(element) != "annotation") + (
            element.tail or ""
        )
    return ""


def _become(element: Element, text: str) -> None:
    tail = element.tail
    element.clear()
    element.tag, element.text, element.tail = f"{TEXT}span", text, tail


def _paragraph(text: str) -> Element:
    paragraph = Element(f"{TEXT}p")
    paragraph.text = text
    return paragraph


def _text_box(text: str) -> Element:
    frame = Element(f"{_DRAW}frame")
    SubElement(frame, f"{_DRAW}text-box").append(_paragraph(text))
    return frame
