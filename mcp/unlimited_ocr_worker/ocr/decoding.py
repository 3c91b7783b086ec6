"""From the recogniser's frames to words, each with its chance and its next likeliest reading."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .alphabet import CHARACTERS, SCRIPTS, SPACE, STYLES
from .crops import EM_PX, FRAME_PX
from .lines import Line, Word
from .recogniser import Frames

#: Characters this far apart are in different words, space or no space.
APART_FRAMES = 10
#: A frame is in doubt if its runner-up has this chance. So many in a row are weighed together.
OPEN, LONGEST_CHOICE = 0.03, 6
SURE_SPACE = 0.85
#: About the width of a letter. A script that shows for less is a stray guess.
SCRIPT_FRAMES = 5
_MONO, _BOLD, _RAISED = map(STYLES.index, ("mono", "bold", "raised"))
_SPANS = [(name, STYLES.index(name)) for name in ("struck", "wavy")]


class _Choice(NamedTuple):
    """What some frames in a row, which are each in doubt, may spell."""

    start: int
    chance: float
    #: Their classes in the likeliest spelling, and in the next.
    best: tuple[int, ...]
    second: tuple[int, ...]


def decode(frames: Frames) -> Line:
    path, choices = frames.classes[:, 0].copy(), _choices(frames)
    wavering = np.zeros(len(path), bool)
    for start, chance, best, _ in choices:
        path[start : start + len(best)] = best
        wavering[start : start + len(best)] = chance < SURE_SPACE
    script, ems = _script(frames.scripts)
    text, firsts, lasts, cuts, gap = "", list[int](), list[int](), [0], None
    classes, changes = path.tolist(), (path[1:] != path[:-1]).nonzero()[0] + 1
    for start, end in pairwise([0, *changes.tolist(), len(path)]):
        if (one := classes[start]) == SPACE:
            gap = start
        elif one:
            if text and (gap is not None or start - lasts[-1] > APART_FRAMES):
                # A doubtful space stays in the word, to be read again with both its sides.
                if gap is not None and wavering[gap] and start - lasts[-1] <= APART_FRAMES:
                    text, firsts, lasts = text + " ", [*firsts, gap], [*lasts, gap]
                else:
                    cuts.append(len(text))
            text, gap = text + CHARACTERS[one], None
            firsts.append(start)
            lasts.append(end - 1)
    if not text:
        return Line(frames.place, (), script=script, script_ems=ems)
    xs, styles = frames.x_of(np.add(firsts, lasts) / 2).tolist(), frames.styles[firsts]
    # A word answers for the frames up to halfway to its neighbours.
    bounds = [0, *((lasts[cut - 1] + firsts[cut] + 1) // 2 for cut in cuts[1:]), len(path)]
    plain, words = styles[:, 2:].max() < 0.5, []
    for (a, b), (start, end) in zip(pairwise([*cuts, len(text)]), pairwise(bounds)):
        word = Word(text[a:b], xs[a:b], 1.0)
        for choice in sorted(
            (c for c in choices if start <= c.start < end), key=lambda c: -c.chance
        ):
            changed, at = classes[start:end], choice.start - start
            changed[at : at + len(choice.second)] = choice.second
            if (other := _spelt(changed).strip()) != word.text:
                word = word._replace(chance=word.chance * choice.chance, other=other)
        words.append(word if plain else _styled(word, styles[a:b]))
    means = (styles.sum(axis=0) / len(styles)).tolist()
    return Line(frames.place, tuple(words), means[_MONO], means[_BOLD], None, script, ems)


def _spelt(path: Iterable[int]) -> str:
    return "".join([CHARACTERS[one] for one, _ in groupby(path) if one])


def _choices(frames: Frames) -> list[_Choice]:
    """Add up the paths that spell the same: a thin glyph may win none of its frames."""
    choices, path = [], [0, *frames.classes[:, 0].tolist(), 0]
    open_frames = np.flatnonzero(frames.chances[:, 1] > OPEN).tolist()
    for _, run in groupby(enumerate(open_frames), lambda pair: pair[1] - pair[0]):
        start, *rest = (frame for _, frame in run)
        if not rest and {path[start], path[start + 2]} == {*frames.classes[start].tolist()}:
            continue  # the doubt is only over where a glyph ends
        span = slice(start, start + min(len(rest) + 1, LONGEST_CHOICE))
        paths = zip(
            product(*frames.classes[span].tolist()), product(*frames.chances[span].tolist())
        )
        totals, ways = Counter[str](), dict[str, tuple[int, ...]]()
        for way, chances in paths:
            text = _spelt((path[start], *way, path[span.stop + 1]))
            totals[text] += math.prod(chances)
            ways.setdefault(text, way)
        if len(totals) > 1:
            (best, chance), (second, _) = totals.most_common(2)
            choices.append(_Choice(start, chance, ways[best], ways[second]))
    return choices


def _styled(word: Word, styles: Array) -> Word:
    names = frozenset(name for name, index in _SPANS if styles[:, index].mean() > 0.5)
    raised = (styles[:, _RAISED] > 0.5).tolist()
    marks = (
        "^" * (up and not was and c.isalnum() | (c == "-"))
        for c, up, was in zip(word.text, raised, [True, *raised])
    )
    return word._replace(text="".join(map(str.__add__, marks, word.text)), styles=names)


def _script(chances: Array) -> tuple[str, float]:
    """Return the script that cannot be read, if any, and for how many ems it shows."""
    foreign = chances[chances[:, 0] < 0.3]
    if len(foreign) < SCRIPT_FRAMES:
        return "", 0
    totals = foreign[:, 1:].sum(axis=0)  # a picture is like several scripts, and so counts less
    return SCRIPTS[int(totals.argmax()) + 1], float(totals.max()) * FRAME_PX / EM_PX


def spaced(words: Sequence[Word], frames: Frames) -> tuple[Word, ...]:
    """PP-OCR drops the spaces between ideographs and Latin text. Our recogniser sees them."""
    gaps = frames.x_of(np.flatnonzero(frames.classes[:, 0] == SPACE))
    parts = []
    for word in words:
        cuts = [
            i + 1
            for i, (a, b) in enumerate(pairwise(word.text))
            if a.isascii() != b.isascii()
            and (a + b).isalnum()
            and ((gaps > word.xs[i]) & (gaps < word.xs[i + 1])).any()
        ]
        parts += [
            Word(word.text[a:b], word.xs[a:b], word.chance)
            for a, b in pairwise([0, *cuts, len(word.text)])
        ]
    return tuple(parts)
