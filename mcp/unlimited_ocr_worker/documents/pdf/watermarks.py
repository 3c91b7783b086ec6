"""Take out the text that is stamped across a page."""

from __future__ import annotations

from .art import Art
from .runs import runs_of
from .words import Word

#: Slanted text of this size is no label of a chart, and pale text of twice this size no heading.
LARGE_PT = 22
PALE = 140  # of 255, in the mean of the channels as it shows on white


def take_watermarks(words: list[Word], art: Art) -> tuple[list[Word], list[str]]:
    """Return the other words, and the text of each different watermark."""
    marks = [word for word in words if _is_watermark(word, words, art)]
    if not marks or 2 * len(marks) > len(words) > 50:
        return words, []
    taken = set(marks)
    texts = dict.fromkeys(run.text for run in runs_of(marks))
    return [word for word in words if word not in taken], list(texts)


def _is_watermark(word: Word, words: list[Word], art: Art) -> bool:
    style = word.style
    if (state := art.texts.get(word.source)) and state.watermark:
        return True
    slanted = 10 < style.angle % 90 < 80
    if not slanted and style.size < 2 * LARGE_PT:
        return False
    pale = 255 - (255 - sum(style.colour) / 3) * style.alpha / 255 > PALE
    if slanted:
        return pale or style.size >= LARGE_PT
    # A word of a level watermark may lie between two lines, so its whole row is looked at.
    return pale and any(
        abs(other.y - word.y) < 0.4 * style.size and other.style.size < 0.5 * style.size
        for other in words
    )
