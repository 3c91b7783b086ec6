"""Tell the text that a reader sees from the text that is only in the file.

Geometry and colours pick the words that may be hidden. The page is then rendered with and without
them, and a character is seen if that makes a difference where it stands.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pypdfium2 as pdfium

from .art import WHITE, Art, Colour, Paint, Paints
from .geometry import Box, around
from .layer import Layer
from .runs import runs_of
from .trials import Trial, differences
from .words import Word

#: The share of a character's box that must change. Thin letters ink a fifth of theirs.
MIN_INK_SHARE = 0.07
MIN_SIZE_PT = 1.2


def sift(
    page: pdfium.PdfPage, layer: Layer, words: list[Word], art: Art, covers: Sequence[Box]
) -> tuple[list[Word], list[Word]]:
    """Return the words that are seen, and the others. `covers` are annotations that may hide."""
    on_top = (Paint(box.within(layer.frame.box), 2**62, None, False) for box in covers)
    paints = Paints([*art.paints, *on_top])
    unseen = {word for word in words if _is_blank(word, layer.frame.box)}
    doubtful = [word for word in words if word not in unseen and _is_doubtful(word, art, paints)]
    pieces: dict[Word, list[tuple[bool, Word]]] = {word: [(False, word)] for word in unseen}
    # A word that is drawn over another would show a difference for both.
    for group in _apart(doubtful):
        shows = _difference(page, layer, group)
        pieces |= {word: layer.cut(word, shows) for word in group}
    if not pieces:
        return words, []
    seen: list[Word] = []
    hidden: list[Word] = []
    for run in runs_of(words):
        before, bridging = None, False
        for word in run.words:
            for shows_now, piece in pieces.get(word) or [(True, word)]:
                (seen if shows_now else hidden).append(piece)
                if shows_now and bridging:
                    piece.glued = False
                    if before:  # so that the hole is not taken for the gap between two columns
                        before.x1 = max(before.x1, piece.x0 - piece.space)
                before, bridging = piece if shows_now else before, not shows_now
    return seen, hidden


def is_blacked_out(word: Word, paints: Paints) -> bool:
    """Say whether a word of a scan's OCR layer is under a box that was drawn on the scan."""
    over = [paint for paint in paints.near(word.y) if paint.box.holds(word.x, word.y)]
    return bool(over) and over[-1].solid and any(paint.colour is None for paint in over)


def _is_blank(word: Word, page: Box) -> bool:
    style = word.style
    tiny = style.size < MIN_SIZE_PT and word.y1 - word.y0 < 2 * MIN_SIZE_PT
    return not style.inked or not style.alpha or tiny or not page.meets(word)


def _is_doubtful(word: Word, art: Art, paints: Paints) -> bool:
    state, y = art.texts.get(word.source), word.y
    if state is None:
        return False
    x0, y0, x1, y1 = state.window
    if not (x0 - 1 < word.x0 and word.x1 < x1 + 1 and y0 < y < y1) or word.style.alpha < 64:
        return True
    papers: list[Colour | None] = [WHITE]
    for box, order, colour, solid in paints.near(y):
        if box.y0 < y < box.y1 and box.x0 < word.x1 - 1 and word.x0 + 1 < box.x1:
            if order > state.order:
                return True
            whole = solid and box.x0 <= word.x0 + 1 and word.x1 - 1 <= box.x1
            papers = [colour] if whole else [*papers, colour]
    red, green, blue = word.style.colour
    for paper in papers:
        if not paper or abs(paper[0] - red) + abs(paper[1] - green) + abs(paper[2] - blue) < 90:
            return True
    return False


def _apart(words: list[Word]) -> list[list[Word]]:
    """Part the words into those whose objects are overprinted by a later one, and the rest."""
    cells: dict[tuple[int, int], Word] = {}
    under = set()
    for word in words:
        for step in range(int(word.x0 // 4) + 1, min(int(word.x1 // 4), int(word.x0 // 4) + 200)):
            other = cells.setdefault((step, int(word.y // 4)), word)
            if other.source != word.source:
                under.add(other.source)
    groups = ([w for w in words if (w.source in under) == lower] for lower in (False, True))
    return [group for group in groups if group]


def _difference(page: pdfium.PdfPage, layer: Layer, words: list[Word]) -> Callable[[int], bool]:
    """Return a test of whether a character of these words leaves a mark on the page."""
    trial = Trial(page, layer.frame, around(words).grown(2))
    scale, left, top, (width, height) = trial.scale, trial.left, trial.top, trial.size
    sources = {layer.source(index) for word in words for index in word.indexes} - {0}
    pixels = differences(trial.render(), trial.render(without=sources))

    def shows(index: int) -> bool:
        box = layer.ink(index)
        x0, x1 = max(int(box.x0 * scale) - left, 0), min(int(box.x1 * scale) + 1 - left, width)
        y0, y1 = int(box.y0 * scale) - top, int(box.y1 * scale) + 1 - top
        if min(box.width, box.height) <= 0:  # it has no ink of its own, so it goes with its place
            return index > 0 and not layer.text[index - 1].isspace() and shows(index - 1)
        # The tops and tails of letters often reach out from under a box that hides them.
        if layer.text[index].isalnum():
            y0, y1 = y0 + (y1 - y0) // 4, y1 - (y1 - y0) // 4
        rows = range(max(y0, 0) * width, min(y1, height) * width, width)
        same = sum(pixels.count(0, row + x0, row + x1) for row in rows)
        return x1 > x0 and len(rows) * (x1 - x0) - same > MIN_INK_SHARE * (x1 - x0) * (y1 - y0)

    return shows
