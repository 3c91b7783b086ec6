"""What reading a document finds besides its body, and how the header says it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from . import notation

UNMARKED = (
    "Part of it is damaged, so comments, headers, hidden text, raised text and tracked changes "
    "may be missing or unmarked. Save it again."
)
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page)?\W*\d*\W*(?:of\W*\d*\W*)?")


def quoted(text: str) -> str:
    return json.dumps(text[:200], ensure_ascii=False)


def watermark_note(texts: list[str]) -> str:
    return f"Watermark: {quoted(' '.join(dict.fromkeys(texts)))}."


@dataclass
class Findings:
    headers: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    watermarks: list[str] = field(default_factory=list)
    #: Who made tracked changes. A name may be empty.
    revisers: list[str] = field(default_factory=list)
    #: Whether some text is not shown, and was left out.
    hidden: bool = False
    remarks: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    def margins(self) -> tuple[list[str], list[str]]:
        """Return each different header and footer, but for those that only number the pages."""

        def once(label: str, texts: list[str]) -> list[str]:
            different = dict.fromkeys(" ".join(text.split()) for text in texts)
            return [notation.aside(label, t) for t in different if not _PAGE_NUMBER.fullmatch(t)]

        return once("Header", self.headers), once("Footer", self.footers)

    def notes(self) -> list[str]:
        notes = list(self.remarks)
        if self.revisers:
            names = ", ".join(dict.fromkeys(filter(None, self.revisers)))[:200]
            notes.append(f"Tracked changes{f' by {names}' * bool(names)} are shown as accepted.")
        if self.hidden:
            notes.append("Hidden text is left out.")
        return notes + [watermark_note(self.watermarks)] * bool(self.watermarks)
