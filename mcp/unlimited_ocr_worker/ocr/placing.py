"""Decide which piece of ink each character belongs to.

The recogniser places a character to within a third of a letter, which is wider than an `i`.
The pieces' widths settle the rest.
"""

from __future__ import annotations

from bisect import bisect
from itertools import accumulate, pairwise
from unicodedata import normalize

from ..arrays import Array
from .recogniser import Glyph

#: Widths of ink in heights of a tall letter, as in most proportional fonts.
WIDTHS = {
    **dict.fromkeys("iljI.,:;!|'`’‘¡", 0.2),
    **dict.fromkeys('()[]{}-"“”', 0.33),
    **dict.fromkeys("ftr/\\1*", 0.43),
    **dict.fromkeys("ACDGHKNOQRTUVXY&#", 0.8),
    **dict.fromkeys("mwMW%@—…", 1.05),
}
USUAL_WIDTH = 0.62
IDEOGRAPH_WIDTH = 1.05


def place(
    glyphs: list[Glyph], pieces: list[list[int]], ascent: float, mono: bool, previous: str
) -> tuple[list[list[Glyph]], bool]:
    """Return the characters of each piece of one word, and whether they account for its ink.

    `previous` is the character that was read before the word.
    """
    glyphs = _without_overlaps(glyphs, ascent)
    labels = by_position(glyphs, pieces)
    if len(pieces) > 1 and glyphs and not _accounts_for(labels, pieces, ascent, mono):
        labels = [[glyph] for glyph in glyphs]
        if len(glyphs) != len(pieces) or not _accounts_for(labels, pieces, ascent, mono):
            labels = _best_split(glyphs, pieces, ascent, mono)
    for i, (x0, x1) in enumerate(pieces):
        if len(labels[i]) > 1:
            after = labels[i + 1][0].char if labels[i + 1 : i + 2] and labels[i + 1] else ""
            labels[i] = _without_echo(labels[i], previous, after, (x1 - x0) / ascent, mono)
        previous = labels[i][-1].char if labels[i] else ""
    return labels, _accounts_for(labels, pieces, ascent, mono)


def by_position(glyphs: list[Glyph], pieces: list[list[int]]) -> list[list[Glyph]]:
    cuts = [(a[1] + b[0]) / 2 for a, b in pairwise(pieces)]
    labels: list[list[Glyph]] = [[] for _ in pieces]
    for glyph in glyphs:
        labels[bisect(cuts, glyph.x)].append(glyph)
    return labels


def _without_overlaps(glyphs: list[Glyph], ascent: float) -> list[Glyph]:
    """Of two readings of one full-width character, keep the surer."""
    kept = glyphs[:1]
    for glyph in glyphs[1:]:
        last = kept[-1]
        if max(last.char, glyph.char) >= "\u2e80" and glyph.x - last.x < 0.5 * ascent:
            both = last.char + glyph.char
            if (min(both) >= "\u4e00" and both.isalpha()) or len(set(normalize("NFKC", both))) == 1:
                kept[-1] = max(last, glyph, key=lambda one: one.confidence)
                continue
        kept.append(glyph)
    return kept


def fill_repeats(labels: list[list[Glyph]], pieces: Array, keys: list[int], ascent: int) -> None:
    """Name the skipped twins of a character: the recogniser takes `111` for one long `1`."""
    pairs = list(pairwise(range(len(labels))))
    for known, skipped in (*pairs, *(pair[::-1] for pair in reversed(pairs))):
        if len(labels[known]) == 1 and not labels[skipped] and keys[known] == keys[skipped]:
            glyph = labels[known][0]
            whole = _accounts_for([[glyph]], [pieces[known].tolist()], ascent, False)
            if whole and glyph.char.isascii() and glyph.char.isalnum():
                shift = int(pieces[skipped, 0] - pieces[known, 0])
                labels[skipped] = [glyph._replace(x=glyph.x + shift, space=0.5)]


def _without_echo(
    label: list[Glyph], before: str, after: str, width: float, mono: bool
) -> list[Glyph]:
    """Drop a character that was named twice, as happens at a high frame rate."""
    chars = [normalize("NFKC", char) for char in (before, *(glyph.char for glyph in label), after)]
    excess = sum([_width(glyph.char, mono) + 0.08 for glyph in label]) - 0.08 - width
    for i, char in enumerate(chars[1:-1]):
        if char in (chars[i], chars[i + 2]):
            stop_on_letter = (
                char in ".,:;" and len(set(chars[1:-1])) > 1 and i in (0, len(label) - 1)
            )
            if stop_on_letter or excess > 0.6 * (_width(char, mono) + 0.08) + 0.06 * max(
                len(label) - 2, 0
            ):
                return label[:i] + label[i + 1 :]
    return label


def _width(char: str, mono: bool) -> float:
    if char >= "\u2e80":
        return IDEOGRAPH_WIDTH if char.isalpha() else 0.3
    width = WIDTHS.get(char, USUAL_WIDTH)
    return (width + 2 * USUAL_WIDTH) / 3 if mono and char.isalnum() else width


def _accounts_for(
    labels: list[list[Glyph]], pieces: list[list[int]], ascent: float, mono: bool
) -> bool:
    for label, (x0, x1) in zip(labels, pieces):
        expected = sum([_width(glyph.char, mono) + 0.08 for glyph in label]) - 0.08
        if not label or abs((x1 - x0) / ascent - expected) > 0.2 + 0.14 * expected:
            return False
    return True


def _best_split(
    glyphs: list[Glyph], pieces: list[list[int]], ascent: float, mono: bool
) -> list[list[Glyph]]:
    """Cut the characters into one run for each piece, at the least cost in place and width."""
    xs = [glyph.x for glyph in glyphs]
    widths = [0.0, *accumulate(_width(glyph.char, mono) + 0.08 for glyph in glyphs)]
    paths: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
    for index, (x0, x1) in enumerate(pieces):
        low, high = bisect(xs, x1 - 0.6 * ascent), bisect(xs, x1 + 0.6 * ascent)
        ends = [len(xs)] if index == len(pieces) - 1 else range(low, high + 1)
        following = {}
        for end in ends:
            options = []
            for start, (cost, path) in paths.items():
                if start <= end:
                    expected = widths[end] - widths[start] - 0.08
                    miss = ((x1 - x0) / ascent - expected) / (0.14 + 0.08 * max(expected, 0))
                    astray = (
                        sum([max(x0 - x, x - x1, 0) ** 2 for x in xs[start:end]])
                        / (0.15 * ascent) ** 2
                    )
                    options.append((cost + miss**2 + astray, [*path, end]))
            if options:
                following[end] = min(options)
        paths = following
    return [glyphs[start:end] for start, end in pairwise(paths[len(xs)][1])]
