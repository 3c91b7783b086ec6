"""Change the text of a .doc or a .ppt, in which nothing can be inserted without moving its tables.

Each character that must change is overwritten with one that the text does not use, and those are
replaced in the Markdown, in order.
"""

from __future__ import annotations

from collections.abc import Sequence

import anydoc

from ..findings import UNMARKED, Findings

#: The same in every Windows code page that such a file may use, and no part of Markdown.
_STAND_INS = "¤¦¬¶µ±"


def unused(text: str) -> str:
    return next((char for char in _STAND_INS if char not in text), "")


def restored(
    markdown: str, stand_in: str, changes: Sequence[str], original: bytes, findings: Findings
) -> str:
    """If some stand-in was lost, none can be trusted, and the original is converted as it is."""
    first, *rest = markdown.split(stand_in) if stand_in else [markdown]
    if len(rest) == len(changes):
        return first + "".join(change + after for change, after in zip(changes, rest))
    findings.missing.append(UNMARKED)
    findings.revisers, findings.hidden = [], False
    return anydoc.to_markdown_bytes(original, anydoc.format_from_bytes(original))
