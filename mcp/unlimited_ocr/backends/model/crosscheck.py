"""Check the model's page against the CPU's, which invents nothing and skips little."""

from __future__ import annotations

import unicodedata
from dataclasses import replace

from ...page import Inset, Page

SURE = 0.9
GRAM_CHARS = 4
FOUND_SHARE = 0.5  # of a line's letter groups: enough for the two to differ in a few characters
ADDED = "[Left out by the model; read by the CPU backend:]"


def is_textless(cpu: Page) -> bool:
    return not (cpu.blocks or cpu.unread or cpu.regions)


def with_omissions(page: Page, cpu: Page) -> Page:
    written = _letters(" ".join(block.text for block in page.blocks))
    grams = _grams(written)
    # The CPU garbles formulas, and scripts that it lacks, so it cannot judge those.
    exempt = [b.box for b in page.blocks if b.box and ("\\(" in b.text or "\\[" in b.text)]
    exempt += cpu.unread
    missing = [
        line
        for line in cpu.blocks
        if (line.confidence or 0) >= SURE
        and not _is_in(_letters(line.text), written, grams)
        and not (line.box and any(box.holds(line.box.x, line.box.y) for box in exempt))
    ]
    if not missing:
        return page
    added = Inset(replace(cpu, blocks=tuple(missing), backend=""), ADDED)
    return replace(page, blocks=(*page.blocks, added.as_block())).noting(
        f"The model left out {len(missing)} line(s); the CPU's reading is added, marked."
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _grams(letters: str) -> set[str]:
    return {letters[i : i + GRAM_CHARS] for i in range(len(letters) - GRAM_CHARS + 1)}


def _is_in(line: str, written: str, grams: set[str]) -> bool:
    own = _grams(line)
    return len(line) < 2 or line in written or len(own & grams) >= FOUND_SHARE * len(own) > 0
