"""From the recogniser's frames to words, each with its chance and its next likeliest reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from ..arrays import Array
from .alphabet import CHARACTERS, SCRIPTS, SPACE, STYLES
from .crops import EM_PX, FRAME_PX
from .lines import Line, Word
from .recogniser import Frames

#: Characters whose middles are this far apart are in different words, space or no space.
APART_EMS = 1.3
#: A glyph's ink lies within this of its middle.
GLYPH_EMS = 0.5
SURE_SPACE = 0.85
#: About the width of a letter. A script that shows for less is a stray guess.
SCRIPT_FRAMES = 5
_MONO, _BOLD, _RAISED = map(STYLES.index, ("mono", "bold", "raised"))
_SPANS = [(name, STYLES.index(name)) for name in ("struck", "wavy")]


def decode(frames: Frames) -> Line:
    path = frames.classes[:, 0]
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    ends = np.append(starts[1:], len(path))
    starts, ends = starts[path[starts] > 0], ends[path[starts] > 0]
    classes = path[starts]
    inked = classes != SPACE
    # A doubtful space stays inside a word for now, so that it is read again with both its sides.
    sure = np.maximum(frames.chances[starts, 0], frames.chances[ends - 1, 0]) > SURE_SPACE
    near = starts[2:] - ends[:-2] < APART_EMS * EM_PX / FRAME_PX
    inked[1:-1] |= ~sure[1:-1] & inked[:-2] & inked[2:] & near
    spaced = np.append(True, ~inked[:-1])[inked]
    starts, ends, classes = starts[inked], ends[inked], classes[inked]
    script, ems = _script(frames.scripts)
    if not len(starts):
        return Line(frames.place, (), script=script, script_ems=ems)
    xs = frames.x_of((starts + ends - 1) / 2)
    spaced[1:] |= np.diff(xs) > APART_EMS * frames.place.size
    styles = frames.styles[starts]
    text = "".join(map(CHARACTERS.__getitem__, classes.tolist()))
    cuts = [*np.flatnonzero(spaced).tolist(), len(text)]
    # A word answers for the frames up to halfway to its neighbours.
    bounds = [0, *((ends[cut - 1] + starts[cut]) // 2 for cut in cuts[1:-1]), len(path)]
    open_frames = np.flatnonzero(frames.chances[:, 1] > 0.02)
    shares = np.searchsorted(open_frames, bounds).tolist()
    plain, places = styles[:, 2:].max() < 0.5, xs.tolist()
    words = []
    for index, (a, b) in enumerate(pairwise(cuts)):
        word = Word(text[a:b], places[a:b], 1.0)
        if shares[index] < shares[index + 1]:
            span = slice(bounds[index], bounds[index + 1])
            word = _doubted(word, frames, span, open_frames[shares[index] : shares[index + 1]])
        words.append(word if plain else _styled(word, styles[a:b]))
    mono, bold = styles[:, [_MONO, _BOLD]].mean(axis=0).tolist()
    return Line(frames.place, tuple(words), mono, bold, script=script, script_ems=ems)


def _spelt(path: Sequence[int]) -> str:
    return "".join(CHARACTERS[one] for one, _ in groupby(path) if one).strip()


def _doubted(word: Word, frames: Frames, span: slice, open_frames: Array) -> Word:
    """Try each frame's runner-up. Many only move a character by a frame, and are no doubt."""
    path = frames.classes[span, 0].tolist()
    usual, doubt, other = _spelt(path), 0.0, None
    for frame in open_frames.tolist():
        first, second = frames.chances[frame].tolist()
        changed = list(path)
        changed[frame - span.start] = frames.classes[frame, 1]
        if (share := max(second, 1 - first - second) / (first + second)) > doubt and _spelt(
            changed
        ) != usual:
            doubt, other = share, _spelt(changed)
    return word._replace(chance=max(1 - doubt, 0), other=other)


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
    return SCRIPTS[int(foreign[:, 1:].sum(axis=0).argmax()) + 1], len(foreign) * FRAME_PX / EM_PX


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


def measured(line: Line, frames: Frames) -> Line:
    """Give a line the colours of its text and its background, and the ends of its ink."""
    crop, place = frames.crop, frames.place
    per_px = (place.x1 - place.x0) / crop.shape[1]
    x0, x1 = line.place.x0, line.place.x1
    if line.words and not line.script:
        reach = GLYPH_EMS * place.size
        x0, x1 = line.words[0].xs[0] - reach, line.words[-1].xs[-1] + reach
    a = min(max(int((x0 - place.x0) / per_px), 0), crop.shape[1] - 1)
    part = crop[3:21, a : max(int((x1 - place.x0) / per_px), a) + 1]
    some = part.reshape(-1, 3)[:: part.shape[1] // 60 | 1].astype(np.int16)
    shades = (some >> 4) @ [256, 16, 1]
    flat = some[shades == np.bincount(shades).argmax()]
    paper = flat[len(flat) // 2]
    contrasts = abs(some - paper).sum(axis=1)
    strongest = np.argsort(contrasts)[-max(len(some) // 25, 1) :]
    ink = some[strongest].mean(axis=0).astype(int)
    ends = part[:, np.r_[: min(12, part.shape[1]), -min(12, part.shape[1]) : 0]]
    first, last = (
        abs(ends - paper).sum(axis=2).max(axis=0) > 0.3 * contrasts[strongest[0]]
    ).reshape(2, -1)
    x0 = place.x0 + (a + int(first.argmax())) * per_px
    x1 = place.x0 + (a + part.shape[1] - int(last[::-1].argmax())) * per_px
    return replace(
        line, place=line.place.between(x0, x1), colours=(tuple(ink.tolist()), tuple(paper.tolist()))
    )
