"""Rewrite as ordinary text what anydoc would lose of a .docx."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator

from .. import notation
from ..findings import Findings
from ..packages import Package, attribute, local, named, relation_id

#: A part with none of these is converted as it is.
_WORK = re.compile(
    rb"vertAlign|:position |vanish|[cC]omment|ffData|:checkbox|:(?:ins|del|moveFrom|moveTo) "
    rb'|altChunk|(?i:color \w+:val="FFFFFF")|rStyle|headerReference|footerReference'
)
_OFF = ("0", "false", "off")
RAISED_HALF_POINTS = 4  # less only adjusts the look of a line
Properties = dict[str, ET.Element]


def rewrite_word(package: Package, findings: Findings) -> None:
    main = package.main_part or "word/document.xml"
    rewriter = None
    for part in (main, *package.related(main, "footnotes", "endnotes")):
        if _WORK.search(package.text_part(part)):
            rewriter = rewriter or _Rewriter(package, main, findings)
            root = package.xml(part)
            if rewriter.rewrite(root):
                package.write(part, root)
            if part == main:
                rewriter.read_margins(root)


def _is_on(element: ET.Element | None) -> bool:
    return element is not None and attribute(element, "val") not in _OFF


class _Rewriter:
    def __init__(self, package: Package, main: str, findings: Findings) -> None:
        self._package, self._main, self._findings = package, main, findings
        self._styles: dict[str, ET.Element] | None = None
        self._style_properties: dict[tuple[str, str], Properties] = {}
        self._comments = {
            attribute(comment, "id"): comment
            for part in package.related(main, "comments")
            for comment in package.xml(part)
        }
        #: The text so far of each comment's range, and the ranges that are open.
        self._quotes: dict[str, list[str]] = {}
        self._open: set[str] = set()
        self._due: list[str] = []
        self._changed = self._on_white = False

    def rewrite(self, root: ET.Element) -> bool:
        """Say whether anything was changed."""
        self._namespace, self._changed = root.tag[: root.tag.find("}") + 1], False
        backdrops = (e for e in named(root, "anchor") if e.get("behindDoc") in ("1", "true"))
        self._on_white = root.find("{*}background") is None and next(backdrops, None) is None
        self._walk(root, {}, self._on_white)
        return self._changed

    def _walk(self, parent: ET.Element, inherited: Properties, on_white: bool) -> None:
        added = 0
        for index, child in enumerate(list(parent)):
            name = local(child)
            if name == "p":
                own = self._properties(child, "pPr", "pStyle", "pPr")
                style = self._style(attribute(own.get("pStyle"), "val"), "rPr")
                self._walk(child, style, on_white and "shd" not in own)
                for text in self._due:
                    # A paragraph of its own would end a list.
                    holder = child if "numPr" in own else ET.Element(f"{self._namespace}p")
                    self._add_text(ET.SubElement(holder, f"{self._namespace}r"), " " + text)
                    if holder is not child:
                        added += 1
                        parent.insert(index + added, holder)
                self._due = []
            elif name == "r":
                self._run(child, inherited, on_white)
            elif name in ("commentRangeStart", "commentRangeEnd"):
                self._open ^= {attribute(child, "id")}
            elif name == "sdt" and (box := child.find("{*}sdtPr/{*}checkbox")) is not None:
                self._checkbox(child, _is_on(box.find("{*}checked")))
            elif name == "altChunk":
                self._findings.missing.append(
                    "An embedded file is not read. Save it again in Word."
                )
            elif name in ("del", "moveFrom"):
                self._findings.revisers.append(attribute(child, "author"))
                for mark in named(child, "commentReference"):
                    self._comment(attribute(mark, "id"))
            elif name not in ("pPr", "tblPr", "tcPr", "sdtPr"):
                if name in ("ins", "moveTo"):
                    self._findings.revisers.append(attribute(child, "author"))
                self._walk(child, inherited, on_white and name not in ("tbl", "txbxContent"))

    def _run(self, run: ET.Element, inherited: Properties, on_white: bool) -> None:
        own = inherited | self._properties(run, "rPr", "rStyle", "rPr")
        white = attribute(own.get("color"), "val").upper() == "FFFFFF"
        unseen = white and on_white and "shd" not in own and "highlight" not in own
        unseen |= _is_on(own.get("vanish")) and "specVanish" not in own
        lift = {"superscript": 1, "subscript": -1}.get(attribute(own.get("vertAlign"), "val"), 0)
        shift = attribute(own.get("position"), "val")
        for child in list(run):
            name = local(child)
            if name == "t" and child.text:
                if not lift and re.fullmatch(r"-?\d+", shift) and len(child.text) < 5:
                    lift = int(int(shift) / RAISED_HALF_POINTS)
                if unseen or lift:
                    self._findings.hidden |= unseen and not child.text.isspace()
                    child.text = "" if unseen else notation.lifted(child.text, lift)
                    self._changed = True
                for key in self._open:
                    self._quotes.setdefault(key, []).append(child.text)
            elif name == "commentReference":
                self._comment(attribute(child, "id"))
            elif name == "fldChar" and (value := _field_value(child)):
                run.insert(list(run).index(child), self._add_text(ET.Element("r"), value))
            elif name != "rPr" and len(child):
                due, self._due = self._due, []
                self._walk(child, {}, False)
                self._due = due + self._due

    def _comment(self, key: str) -> None:
        if (comment := self._comments.pop(key, None)) is not None:
            about = "".join(self._quotes.pop(key, ()))
            self._due.append(notation.comment(attribute(comment, "author"), _text(comment), about))

    def _checkbox(self, control: ET.Element, checked: bool) -> None:
        for number, run in enumerate(named(control, "r")):
            run.clear()
            self._add_text(run, "" if number else notation.checkbox(checked))

    def _add_text(self, run: ET.Element, text: str) -> ET.Element:
        space = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
        element = ET.SubElement(run, f"{self._namespace}t", space)
        element.text, self._changed = text, True
        return element

    def _properties(self, element: ET.Element, tag: str, reference: str, kind: str) -> Properties:
        if not len(element) or local(element[0]) != tag:
            return {}
        own = {local(child): child for child in element[0]}
        return self._style(attribute(own.get(reference), "val"), kind) | own

    def _style(self, key: str, kind: str) -> Properties:
        if not key:
            return {}
        if self._styles is None:
            parts = self._package.related(self._main, "styles")
            self._styles = {attribute(s, "styleId"): s for p in parts for s in self._package.xml(p)}
        if (key, kind) not in self._style_properties:
            self._style_properties[key, kind] = {}  # in case it is based on itself
            if (style := self._styles.get(key)) is not None:
                base = self._style(attribute(style.find("{*}basedOn"), "val"), kind)
                own = {local(child): child for child in style.iterfind(f"{{*}}{kind}/*")}
                self._style_properties[key, kind] = base | own
        return self._style_properties[key, kind]

    def read_margins(self, root: ET.Element) -> None:
        package, findings = self._package, self._findings
        relations = package.relations(self._main)
        settings = b"".join(map(package.read, package.related(self._main, "settings")))
        for section in named(root, "sectPr"):
            shown = {"first": _is_on(section.find("{*}titlePg")), "even": b"evenAndOdd" in settings}
            for reference in section:
                relation = relations.get(relation_id(reference))
                if (
                    relation
                    and relation.kind in ("header", "footer")
                    and shown.get(attribute(reference, "type"), True)
                ):
                    part = package.xml(relation.target)
                    self._walk(part, {}, False)
                    links = {key: r.target for key, r in package.relations(relation.target).items()}
                    texts = findings.headers if relation.kind == "header" else findings.footers
                    texts.append(_text(part, links))
                    paths = (path.get("string", "") for path in named(part, "textpath"))
                    findings.watermarks += filter(None, paths)


def _field_value(start: ET.Element) -> str:
    """Return the state of a checkbox or a list of the older kind, which has no text of its own."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return notation.checkbox(_is_on(box.find("{*}default") if state is None else state))
    if (choices := start.find("{*}ffData/{*}ddList")) is not None:
        entries = [attribute(entry, "val") for entry in named(choices, "listEntry")]
        chosen = int(attribute(choices.find("{*}result"), "val", "0"))
        return "".join(entries[chosen : chosen + 1])
    return ""


def _text(root: ET.Element, links: dict[str, str] | None = None) -> str:
    def pieces(element: ET.Element) -> Iterator[str]:
        for child in element:
            name = local(child)
            if name == "t":
                yield child.text or ""
            elif name not in ("Fallback", "del", "moveFrom", "pPr"):
                inner = "".join(pieces(child))
                if name == "r" and _is_on(child.find("{*}rPr/{*}strike")):
                    inner = notation.struck(inner)
                url = (links or {}).get(relation_id(child), "") if name == "hyperlink" else ""
                yield notation.link(inner, url) + " " * (name in ("p", "tab", "ptab", "br"))
                yield "-" * (name == "noBreakHyphen")

    return "".join(pieces(root))
