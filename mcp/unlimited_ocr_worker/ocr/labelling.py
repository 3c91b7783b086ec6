"""Give every piece of every strip its characters, with as little recognition as is safe.

A screen draws a character the same way each time. So a word goes to the recogniser only if it
holds a bitmap that has not been read often enough; the readings of each bitmap then vote, and the
winner labels its other copies. Words that stay in doubt are read again, wider.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .bitmaps import Bitmaps
from .marks import SPLIT, mend_marks
from .placing import fill_repeats, place
from .recogniser import TEXT_PX, Glyph, Recogniser
from .strip import MONO_FIT, Strip, is_wide

READINGS = 2  # of a bitmap, before its other copies are spared
MAJORITY = 0.8
SURE = 0.85
CELL_PX = 10.0  # the narrowest that a monospace cell can be made at no cost in errors
STEM_PX = 8.2  # the same for the distance between upright strokes in other text
LINE_ASCENTS = 1.25  # room for descenders is left even where there are none, as in training
WIDER = 1.35
CONTEXT_PIECES = 3
RUN_PIECES = 9  # shorter runs of monospace leave the recogniser too little context
_STOPS = frozenset(".,:;，：；")

Span = tuple[int, int]  # a word, as its first piece and the one after its last


class _Reading(NamedTuple):
    labels: list[list[Glyph]]
    #: Whether the characters fit the pieces in number and width.
    fits: bool


@dataclass
class _Job:
    strip: Strip
    height: float
    keys: list[int]
    words: list[Span]
    readings: dict[Span, _Reading] = field(default_factory=dict)


def label_strips(
    strips: Iterable[Strip], least_height: float, recogniser: Recogniser, pool: Executor
) -> list[Strip]:
    """Fill in the strips' `labels`. Reading starts while `strips` is still being produced."""
    seen: Counter[int] = Counter()
    bitmaps = Bitmaps(least_height)
    originals: dict[tuple[int, ...], tuple[_Job, Span]] = {}
    jobs, first, copies = [], [], []
    for strip in strips:
        strip.labels = [[] for _ in strip.pieces]
        job = _Job(
            strip,
            max(strip.height, least_height, LINE_ASCENTS * strip.ascent),
            bitmaps.number(strip),
            _words(strip),
        )
        unknown = []
        for word in job.words[:]:
            keys = tuple(job.keys[slice(*word)])
            if keys in originals:
                copies.append((job, word, *originals[keys]))
                job.words.remove(word)
                continue
            originals[keys] = job, word
            if any(seen[key] < READINGS for key in keys):
                unknown.append(word)
                seen.update(set(keys))
        jobs.append(job)
        if unknown:
            first.append((job, pool.submit(_read, recogniser, job, unknown, _stretch(job))))
    for job, future in first:
        job.readings = future.result()

    winners = _vote(jobs)
    second = []
    for job in jobs:
        unsettled = [word for word in job.words if not _settle(job, word, winners)]
        if doubtful := [_narrowed(job, word) for word in unsettled]:
            stretch = max(WIDER * _stretch(job), 1.2)
            second.append((job, pool.submit(_read, recogniser, job, doubtful, stretch)))
    for job, future in second:
        for word, reading in future.result().items():
            options = [job.readings.get(word, reading), reading]
            voted = [winners.get(key) for key in job.keys[slice(*word)]]
            job.readings[word] = max(options, key=lambda option: _merit(option, voted))
            _settle(job, word, winners)
    for job, (start, end), source, (other, _) in copies:
        shift = int(job.strip.pieces[start, 0] - source.strip.pieces[other, 0])
        labels = source.strip.labels[other : other + end - start]
        job.strip.labels[start:end] = [_moved(label, shift) for label in labels]
    for job in jobs:
        if not all(job.strip.labels):
            fill_repeats(job.strip.labels, job.strip.pieces, job.keys, job.strip.ascent)
        mend_marks(job.strip)
    return [job.strip for job in jobs]


def _moved(label: list[Glyph], shift: float, space: float = 0.5) -> list[Glyph]:
    return [
        Glyph(g.char, g.x + shift, g.confidence, g.space if i else space, g.odds)
        for i, g in enumerate(label)
    ]


def _words(strip: Strip) -> list[Span]:
    period, fit = strip.rhythm
    gaps = strip.pieces[1:, 0] - strip.pieces[:-1, 1]
    least = (
        0.95 * period
        if fit > MONO_FIT
        else max(0.3 * strip.ascent, 1.8 * np.median(gaps) if len(gaps) else 0)
    )
    starts = [0]
    centres = strip.pieces.mean(axis=1).tolist()
    for index, gap in enumerate(gaps.tolist(), 1):
        # A long path or call is cut too, so that one new glyph does not cost all of it.
        long = (
            strip.is_clearly_mono and index - starts[-1] >= RUN_PIECES and index + 3 <= len(centres)
        )
        if gap >= least or (long and centres[index] - centres[index - 1] > 0.85 * period):
            starts.append(index)
    return list(pairwise([*starts, len(centres)]))


def _stretch(job: _Job) -> float:
    """Return how narrowly the font can be read, which is what sets the time."""
    strip, scale = job.strip, TEXT_PX / job.height
    period, stems = strip.rhythm[0], strip.stems
    if strip.is_clearly_mono:
        return min(max(CELL_PX / (period * scale), 0.7), 1.4)
    if stems >= 20:
        return float(min(max(STEM_PX * stems / (strip.width * scale), 0.85), 1.4))
    return 1.15


def _read(
    recogniser: Recogniser, job: _Job, words: list[Span], stretch: float
) -> dict[Span, _Reading]:
    """Read some words of a strip as one line."""
    strip = job.strip
    pieces = strip.pieces.tolist()
    cuts = [0, *((a[1] + b[0]) // 2 for a, b in pairwise(pieces)), strip.width]
    ink = np.hstack([strip.ink[:, cuts[start] : cuts[end]] for start, end in words])
    glyphs = recogniser.read(ink, stretch, job.height)
    xs = [glyph.x for glyph in glyphs]
    readings = {}
    offset = taken = previous = 0
    for start, end in words:
        shift = cuts[start] - offset
        offset += cuts[end] - cuts[start]
        until = len(xs) if end == words[-1][1] else bisect(xs, offset)
        own = glyphs[taken:until]
        own = _moved(own, shift, own[0].space if own and start == previous else 0.5)
        mono = strip.rhythm[1] > MONO_FIT
        ascent = max(strip.ascent, 0.7 * job.height)
        readings[start, end] = _Reading(
            *place(own, pieces[start:end], ascent, mono, glyphs[taken - 1].char if taken else "")
        )
        taken, previous = until, end
    return readings


def _text(label: list[Glyph]) -> str:
    return "".join([glyph.char for glyph in label])


def _merit(reading: _Reading, voted: list[list[Glyph] | None]) -> float:
    """A narrow reading drops characters and a wide one doubles them; both count against it."""
    labels = reading.labels
    doubt = sum(1 - glyph.confidence for label in labels for glyph in label)
    agreed = sum(
        _text(label).replace("I", "l") == _text(winner).replace("I", "l")
        for label, winner in zip(labels, voted)
        if winner
    )
    return (
        0.5 * (sum(map(bool, labels)) + agreed)
        + 0.2 * reading.fits
        + 0.05 * sum(map(len, labels))
        - doubt
    )


def _vote(jobs: list[_Job]) -> dict[int, list[Glyph]]:
    """Return the label that each bitmap's readings agree on, with x counted from its start."""
    ballots: defaultdict[int, list[tuple[list[Glyph], int]]] = defaultdict(list)
    for job in jobs:
        starts = job.strip.pieces[:, 0].tolist()
        for (start, _), reading in job.readings.items():
            for i, label in enumerate(reading.labels, start):
                ballots[job.keys[i]].append((label, starts[i]))
    winners = {}
    for key, cast in ballots.items():
        if len(cast) < READINGS:
            continue
        texts = [_text(label) for label, _ in cast]
        text = max(texts, key=texts.count)
        agreed = [ballot for ballot, own in zip(cast, texts) if own == text]
        if text and len(agreed) >= MAJORITY * len(cast) and not any(map(is_wide, text)):
            label, x = max(agreed, key=lambda ballot: ballot[0][0].confidence)
            if all(glyph.confidence > SURE for glyph in label):
                winners[key] = _moved(label, -x)
    return winners


def _settle(job: _Job, word: Span, winners: dict[int, list[Glyph]]) -> bool:
    """Label a word from its reading and the vote, and say whether that leaves it beyond doubt."""
    start, end = word
    voted = [winners.get(key) for key in job.keys[start:end]]
    reading = job.readings.get(word)
    labels = list(reading.labels) if reading else [[] for _ in voted]
    disputed = [i for i, winner in enumerate(voted) if winner and not _stands(labels[i], winner)]
    # A piece that holds too much may have taken its neighbour's character, and the reverse.
    shifted = [i for i in disputed if len(labels[i]) != len(voted[i] or ())]
    if shifted and reading and not all(all(voted[max(i - 1, 0) : i + 2]) for i in shifted):
        disputed = [
            i
            for i in disputed
            if not labels[i] and not any(len(own) > 1 for own in labels[max(i - 1, 0) : i + 2])
        ]
    else:
        shifted = []
    for i in disputed:
        space = labels[i][0].space if labels[i] else 0.5
        labels[i] = _moved(voted[i] or [], int(job.strip.pieces[start + i, 0]), space)
    job.strip.labels[start:end] = labels
    text = "".join(map(_text, labels))
    mono = job.strip.is_clearly_mono
    if not reading:
        return all(voted) and (mono or not _needs_context(text))
    unsure = "".join(g.char for label in labels for g in label if g.confidence < SURE)
    if shifted or (unsure and not (mono and set(unsure) <= _STOPS)):
        return False
    if mono and all(labels):  # the grid will count its glyphs, and measure its stops
        return True
    return reading.fits or all(voted) or any(c in SPLIT or is_wide(c) for c in text)


def _narrowed(job: _Job, word: Span) -> Span:
    """Where the vote labelled most of a word, only the rest and a little context need reading."""
    start, end = word
    labels = job.strip.labels
    blank = [i for i in range(start, end) if not labels[i]]
    if word in job.readings or not blank or _needs_context("".join(map(_text, labels[start:end]))):
        return word
    return max(blank[0] - CONTEXT_PIECES, start), min(blank[-1] + 1 + CONTEXT_PIECES, end)


def _stands(own: list[Glyph], winner: list[Glyph]) -> bool:
    """Say whether a piece keeps its own reading: it agrees, or only context can tell l from I."""
    return len(own) == len(winner) and all(
        a.confidence > SURE if a.char == b.char else {a.char, b.char} == {"l", "I"}
        for a, b in zip(own, winner)
    )


def _needs_context(text: str) -> bool:
    """Many fonts draw l and I alike. Only an l after a small letter can be taken on trust."""
    return "I" in text or any(
        c == "l" and not text[i - 1 : i].islower() for i, c in enumerate(text)
    )
