"""Check the model's page against the CPU's, which invents nothing and skips little."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...page import Inset, Page

SURE = 0.9
GRAM_CHARS = 4
MANY_COPIES = 10  # fewer can be a matter of how the two divide the text into lines
ADDED = "[Left out by the model; read by the CPU backend:]"


def is_textless(cpu: Page) -> bool:
    return not (cpu.blocks or cpu.unread or cpu.regions)


def checked(page: Page, cpu: Page) -> Page:
    return _with_omissions(page, cpu).noting(*(() if cpu.unread else _surplus(page, cpu)))


def _with_omissions(page: Page, cpu: Page) -> Page:
    written, seen = _Text(page), Counter[str]()
    # The CPU garbles formulas, and scripts that it lacks, so it cannot judge those.
    exempt = [b.box for b in page.blocks if b.box and ("\\(" in b.text or "\\[" in b.text)]
    exempt += cpu.unread
    missing = []
    for line in cpu.blocks:
        letters = _letters(line.text)
        excused = line.box and any(box.holds(line.box.x, line.box.y) for box in exempt)
        if len(letters) > 1 and (line.confidence or 0) >= SURE and not excused:
            seen[letters] += 1
            if seen[letters] > written.copies(letters):
                missing.append(line)
    if not missing:
        return page
    added = Inset(replace(cpu, blocks=tuple(missing), backend=""), ADDED)
    return replace(page, blocks=(*page.blocks, added.as_block())).noting(
        f"The model left out {len(missing)} line(s); the CPU's reading is added, marked."
    )


def _surplus(page: Page, cpu: Page) -> Iterator[str]:
    """A loop that ends by itself, while the image still has room, looks like identical rows."""
    seen = _Text(cpu)
    lines = (line for block in page.blocks for line in block.text.splitlines())
    for line, count in Counter(filter(_letters, lines)).most_common(1):
        if count >= MANY_COPIES and 0 < (copies := seen.copies(_letters(line))) < count / 2:
            yield f'The model wrote "{line[:60]}" {count} times; the CPU sees {copies} of them.'


class _Text:
    def __init__(self, page: Page) -> None:
        self._letters = _letters(" ".join(block.text for block in page.blocks))
        self._grams = Counter(_grams(self._letters))

    def copies(self, line: str) -> int:
        """Count a line by half of its letter groups, since two readings may differ a little."""
        counts = sorted(self._grams[gram] for gram in set(_grams(line)))
        return counts[len(counts) // 2] if counts else self._letters.count(line)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _grams(letters: str) -> Iterator[str]:
    return (letters[i : i + GRAM_CHARS] for i in range(len(letters) - GRAM_CHARS + 1))
