"""Rewrite as ordinary text what anydoc would lose of an RTF file."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import anydoc

from .. import notation
from ..findings import Findings

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[\r\n]+|[^\\{}\r\n]+", re.S)
_WORK = re.compile(rb"\\(?:super|sub|up\d|dn\d|v\b|deleted|revised|header|footer|annot|formfield)")
_ASIDES = re.compile(r"(header|footer)[lrf]?|annotation|atnauthor")
#: Groups that hold no running text.
_DATA = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "listtext", "pntext", "fldinst"}
_CHARACTERS = {
    "u",
    "tab",
    "emdash",
    "endash",
    "bullet",
    "lquote",
    "rquote",
    "ldblquote",
    "rdblquote",
}
_ENDS = {"par", "cell", "nestcell", "line", "sect"}


@dataclass
class _Group:
    out: list[str]
    lift: int = 0
    hidden: bool = False
    deleted: bool = False
    data: bool = False
    #: The control word that makes it a header, a comment or a field, and where its source starts.
    kind: str = ""
    start: int = 0


def rewrite_rtf(data: bytes, findings: Findings) -> bytes:
    if not _WORK.search(data):
        return data
    return _Rewriter(data.decode("latin-1"), findings).rewritten().encode("latin-1")


def _literal(text: str) -> str:
    units = memoryview(text.encode("utf-16-le")).cast("h")
    return r"{\uc1" + "".join(rf"\u{unit}?" for unit in units) + "}"


class _Rewriter:
    def __init__(self, source: str, findings: Findings) -> None:
        self._source, self._findings = source, findings
        self._stack = [_Group([])]
        self._closing = self._author = self._fonts = ""
        self._due: list[str] = []

    def rewritten(self) -> str:
        position, starred = 0, False
        while token := _TOKEN.match(self._source, position):
            text, word, position = token[0], token[1], token.end()
            group = self._stack[-1]
            if word == "bin":
                position += max(int(token[2] or 0), 0)
                group.out.append(self._source[token.start() : position])
            elif text == "{":
                self._stack.append(replace(group, kind="", start=token.start()))
                group.out.append(text)
            elif text == "}":
                self._close_group(position)
            elif word and word not in _CHARACTERS:
                self._control(text, word, token[2], starred)
            elif group.data or text[0] in "\r\n" or text == "\\*":
                group.out.append(text)
            else:
                self._text(text)
            starred = text == "\\*"
        return "".join(self._stack[0].out)

    def _text(self, text: str) -> None:
        group = self._stack[-1]
        if group.hidden or group.deleted:
            self._findings.hidden |= group.hidden and not text.isspace()
            return
        if group.lift and not self._closing:
            opening, _, self._closing = notation.lifted(" ", group.lift).partition(" ")
            group.out.append(_literal(opening))
        group.out.append(text)

    def _level(self) -> None:
        if self._closing:
            self._stack[-1].out.append(_literal(self._closing))
            self._closing = ""

    def _control(self, text: str, word: str, number: str | None, starred: bool) -> None:
        group, on = self._stack[-1], number != "0"
        if word in ("super", "sub", "nosupersub", "plain", "up", "dn", *_ENDS):
            self._level()
        if word in ("super", "up", "sub", "dn", "nosupersub"):
            shown = word in ("super", "sub") or int(number or 0) >= 4
            group.lift = (1 if word in ("super", "up") else -1) * (on and shown)
        elif word in ("plain", "footnote"):
            group.lift, group.hidden, group.deleted = 0, False, False
        elif word == "v":
            group.hidden = on
        elif word in ("deleted", "revised") and on:
            group.deleted = word == "deleted"
            self._findings.revisers.append("")
        elif word in _ENDS and self._due and not group.data:
            group.out += (_literal(f" {comment}") for comment in self._due)
            self._due = []
        elif _ASIDES.fullmatch(word) and not group.data:
            group.out.append(text)
            group.out, group.kind, group.lift = [], word, 0
            return
        elif word in _DATA or (starred and word != "shpinst"):
            group.data, group.kind = True, word
        elif word == "field":
            group.kind = word
        group.out.append(text)

    def _close_group(self, end: int) -> None:
        self._level()
        group = self._stack.pop() if len(self._stack) > 1 else self._stack[0]
        out, findings = self._stack[-1].out, self._findings
        out.append("}")
        if group.kind == "fonttbl":
            self._fonts = self._source[:end]
        elif group.kind == "field" and (value := _field_value(self._source[group.start : end])):
            out.append(_literal(value))
        elif _ASIDES.fullmatch(group.kind):
            text = self._converted("".join(group.out))
            if group.kind == "atnauthor":
                self._author = text
            elif group.kind == "annotation":
                self._due.append(notation.comment(self._author, text))
            else:
                (findings.headers if group.kind[0] == "h" else findings.footers).append(text)

    def _converted(self, body: str) -> str:
        """Convert a piece with the document's code page and fonts."""
        start = self._fonts or r"{\rtf1\ansi "
        text = anydoc.to_markdown_bytes(f"{start} {body}}}".encode("latin-1"), "rtf")
        return re.sub(r"(?m)^#+ |\| --- (?=\|)|(?<!\\)\||\\(?=[^\w\s]|$)", "", text)


def _field_value(field: str) -> str:
    if "FORMCHECKBOX" not in field or "formfield" not in field:
        return ""
    states = dict(re.findall(r"\\ff(res|defres)(\d+)", field))
    state = states.get("res", "25")  # which stands for the default
    return notation.checkbox((states.get("defres") if state == "25" else state) == "1")
