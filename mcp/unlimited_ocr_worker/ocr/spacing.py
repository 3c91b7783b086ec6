"""Split proportional text into words, by the gaps in its ink and the recogniser's opinion."""

from __future__ import annotations

from itertools import pairwise
from statistics import median

import numpy as np

from .shapes import by_shape
from .strip import MONO_FIT, Strip, Word, is_wide

WIDE_FORMS = dict(zip(",:;!?()", "，：；！？（）"))
CARET_READINGS = frozenset("^AMNΛ")
SPACE = 0.34  # the usual width of a space; this and the bearings are in heights of a tall letter
#: How much more room than an `o` these have on their left and on their right, in most fonts.
LEFT = {
    **dict.fromkeys("bhiklmnprBDEFHIKLMNPR", 0.04),
    **dict.fromkeys(".,:;!|'\"([{", 0.05),
    **dict.fromkeys("ftvwxyAJTVWXY/_\\", -0.04),
    "j": -0.1,
    "1": 0.09,
}
RIGHT = {
    **dict.fromkeys("dhilmnquHIMNU", 0.04),
    **dict.fromkeys(".,:;!|'\")]}", 0.05),
    **dict.fromkeys("krtvwxyAKLTVWXY/_\\", -0.04),
    "f": -0.09,
    "1": 0.12,
}


def space_words(strip: Strip, pitch: float | None = None) -> None:
    """Fill in the strip's words and text. `pitch` is given if its Latin letters are monospace."""
    glyphs = strip.glyphs
    if not glyphs:
        return
    edges, gaps = _measure(strip)
    period, fit = strip.rhythm
    if (
        len(glyphs) >= 6
        and fit > MONO_FIT
        and set(strip.chars) <= CARET_READINGS
        and len(set(strip.chars)) > 1
    ):
        strip.text = "^" * round(strip.width / period)
        strip.words.append(Word(strip.text, strip.box[0], strip.box[2], 0.6))
        return
    chars = _settle_widths(list(strip.chars), gaps)
    room = [
        gap - RIGHT.get(a, 0) - LEFT.get(b, 0) for (a, b), gap in zip(pairwise(chars), gaps[1:])
    ]
    apart = sorted(extra for extra, gap in zip(room, gaps[1:]) if gap)
    tight = min(apart[len(apart) * 2 // 5], 0.25) if len(apart) >= 6 else 0.13
    wide = [extra - tight for extra in apart if extra > tight + 0.55 * SPACE]
    space = min(median(wide), 1.4 * SPACE) if len(wide) >= 3 else SPACE
    spaced = [
        _is_space(
            chars[i - 1], chars[i], gaps[i], (room[i - 1] - tight) / space, glyphs[i].space, strip
        )
        for i in range(1, len(chars))
    ]
    if (
        pitch := pitch
        or _even_step(edges)
        or (period if fit > MONO_FIT + 0.15 and strip.width > 12 * period else None)
    ):
        for i, (a, b) in enumerate(pairwise(edges)):
            if not is_wide(chars[i]) and not is_wide(chars[i + 1]):
                cells = (sum(b) - sum(a)) / 2 / pitch
                # Digits keep an even step in any font, but the spaces among them may be narrow.
                heard = glyphs[i + 1].space > 0.9 and (
                    strip.tone is None or (spaced[i] and cells > 1.2)
                )
                spaced[i] = heard or (gaps[i + 1] > 0.5 and cells > 1.55)
    starts = [0, *(i for i, is_space in enumerate(spaced, 1) if is_space)]
    if strip.tone is not None:
        chars = by_shape(strip, chars, edges, starts)
    left = strip.box[0]
    for start, end in pairwise([*starts, len(chars)]):
        confidence = min([glyph.confidence for glyph in glyphs[start:end]])
        x0, x1 = left + edges[start][0], left + edges[end - 1][1]
        strip.words.append(Word(_hyphenated("".join(chars[start:end])), x0, x1, confidence))
    strip.text = " ".join(word.text for word in strip.words)


def _even_step(edges: list[tuple[float, float]]) -> float | None:
    """Return the pitch of a lone monospace line, such as a hash, that made no grid."""
    if len(edges) < 16:
        return None
    steps = np.diff(np.sum(edges, axis=1)) / 2
    cells = steps / max(np.median(steps), 1)
    return float(np.median(steps)) if abs(cells - cells.round().clip(1)).max() < 0.3 else None


def _hyphenated(word: str) -> str:
    """Some fonts have long hyphens. A range has one dash; a date or an id has several."""
    return word.replace("–", "-") if word.count("–") + word.count("-") > 1 else word


def _measure(strip: Strip) -> tuple[list[tuple[float, float]], list[float]]:
    """Return each character's left and right edge, and the gap before it in letter heights."""
    pieces = strip.pieces
    # Partly covered columns count in part, which measures a gap to a fraction of a pixel.
    blank = np.concatenate([[0], np.cumsum(1 - strip.columns / 255)])
    before = (blank[pieces[1:, 0] + 1] - blank[pieces[:-1, 1] - 1]) / max(
        strip.ascent, 0.7 * strip.height
    )
    edges: list[tuple[float, float]] = []
    gaps: list[float] = []
    widest = 0.0
    for label, (x0, x1), gap in zip(strip.labels, pieces.tolist(), [0, *before.tolist()]):
        widest = max(widest, gap)
        if len(label) == 1:
            edges.append((x0, x1))
        elif label:
            edges += pairwise([x0, *((a.x + b.x) / 2 for a, b in pairwise(label)), x1])
        if label:
            gaps += [widest] + [0] * (len(label) - 1)
            widest = 0
    return edges, gaps


def _settle_widths(chars: list[str], gaps: list[float]) -> list[str]:
    """Choose between full-width and ASCII punctuation, which the recogniser mixes up."""
    if max(chars) < "\u2e80":
        return chars
    ideographs = [is_wide(c) and c.isalpha() and c < "\uff00" for c in chars]
    if not any(ideographs):
        return [chr(ord(c) - 0xFEE0) if "\uff01" <= c <= "\uff5e" else c for c in chars]
    room = [a + b for a, b in pairwise([*gaps, 1])]
    return [
        WIDE_FORMS[c]
        if c in WIDE_FORMS and room[i] > 0.7 and any(ideographs[max(i - 1, 0) : i + 2])
        else c
        for i, c in enumerate(chars)
    ]


def _is_space(
    left: str, right: str, gap: float, spaces: float, chance: float, strip: Strip
) -> bool:
    """`spaces` is the gap's excess over the usual one, in spaces; `chance` is the recogniser's."""
    if max(left, right) >= "\u2e80" and (wide := [c for c in (left, right) if is_wide(c)]):
        if not all(c.isalpha() for c in wide):
            return gap > 1.3
        return gap > (0.7 if len(wide) == 2 else 0.29)
    if strip.tone is None:  # on paper, print and lens blur the gaps
        return chance > 0.5 or spaces + 2 * chance > 1.5
    if not gap:
        return chance > 0.95
    loose = right in ".,:;" or ("1" in (left, right) and (left + right).isdigit())
    return spaces + 0.4 * (chance - 0.5) > (0.7 if loose else 0.48)
