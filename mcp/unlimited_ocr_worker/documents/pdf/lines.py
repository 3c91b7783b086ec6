"""Write runs as the measured lines that the core's layout arranges."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING

from .geometry import around
from .pages import Frame
from .runs import Run, paragraphs
from .words import BULLETS, MARKER, Word

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.pages import WireBlock

MAX_HEADING_CHARS, MAX_HEADING_LINES = 160, 3
#: How far, in ems, the text of an item or a numbered heading may be from its marker.
HANGING_EMS = 4.5
#: A size is the body's if it has this share of the text that the commonest has.
BODY_SHARE = 0.3
#: Besides the markers of lists, those of sections, notes and references.
_HANGING = re.compile(r"\d{1,3}(?:\.\d{1,3})*\.?|[a-z]|[-–—*†‡§¶Ø]{1,3}|\[\^?\w{1,3}\]:?")


def with_markers(runs: list[Run]) -> list[Run]:
    """Join each bullet or number that stands apart to its text, so that they form no columns."""
    taken: set[Run] = set()
    joined: dict[Run, Run] = {}
    by_base = sorted(runs, key=lambda run: run.main.base)
    bases = [run.main.base for run in by_base]
    for marker in runs:
        word = marker.words[0]
        if len(marker.words) > 3 or marker in taken or not _is_marker(marker):
            continue
        size = word.style.size
        row = by_base[bisect(bases, word.base - 0.6 * size) : bisect(bases, word.base + 0.6 * size)]
        text = min((r for r in row if r.box.x0 > word.x), key=lambda r: r.box.x0, default=None)
        if not text or text in taken:
            continue
        reach = HANGING_EMS * max(size, text.main.style.size)
        if text.box.x0 - marker.box.x1 < reach and any(map(str.isalpha, text.text)):
            if word.text in ("\ufffd", "o", "Ø"):  # the bullets of fonts with no Unicode map
                word.text = "•"
            elif size < 0.85 * text.main.style.size and text.main.base - word.base > 0.2 * size:
                word.lift = int(word.text.isalnum())
            for own in marker.words:
                own.y0, own.y1, own.base = text.box.y0, text.box.y1, text.main.base
            joined[text] = Run(marker.words + text.words)
            taken |= {marker, text}
    return [joined.get(run, run) for run in runs if run in joined or run not in taken]


def _is_marker(run: Run) -> bool:
    text = "".join(word.text for word in run.words)
    if run.main.style.fixed:  # in a listing, these are the numbers of lines
        return text == "o" or text in BULLETS
    return bool(MARKER.fullmatch(text) or _HANGING.fullmatch(text))


def body_style(runs: list[Run]) -> tuple[float, bool]:
    """Return the size of the running text, which may be less than the notes, and if it is bold."""
    lengths: Counter[tuple[float, bool]] = Counter()
    running = set()
    for group in paragraphs(runs):
        style = group[0].main.style.size, group[0].main.style.bold
        lengths[style] += sum(run.length for run in group)
        if len(group) > MAX_HEADING_LINES or group[-1].words[-1].text.endswith("."):
            running.add(style)
    if not lengths:
        return 10, False
    usual, most = lengths.most_common(1)[0]
    larger = (s for s in running if s[0] > usual[0] and lengths[s] >= BODY_SHARE * most)
    return max(larger, default=usual)


def write_lines(runs: list[Run], body: tuple[float, bool], frame: Frame) -> list[WireBlock]:
    blocks = []
    for group in paragraphs(runs):
        rank = _heading(group, *body)
        for run in group:
            first, last = run.words[0].style, run.words[-1].style
            block: WireBlock = {"text": run.text, "box": frame.pixels(run.box)}
            if first.angle:
                block |= {"kind": "text", "box": frame.pixels(around(run.words))}
            elif first.fixed and last.fixed and (pitch := _pitch(run.words)):
                block |= {"text": _on_grid(run.words, pitch), "pitch": pitch * frame.scale}
            else:
                block["heading"] = rank
            blocks.append(block)
    return blocks


def _pitch(words: list[Word]) -> float | None:
    if any(word.lift or word.struck or word.link or word.text >= "\u2e80" for word in words):
        return None
    widths = [(word.x1 - word.x0) / len(word.text) for word in words]
    return widths[0] if 0 < max(widths) < 1.1 * min(widths) else None


def _on_grid(words: list[Word], pitch: float) -> str:
    text = words[0].text
    for before, word in pairwise(words):
        text += " " * max(round((word.x0 - before.x1) / pitch), not word.glued) + word.text
    return text


def _heading(paragraph: list[Run], body_size: float, body_bold: bool) -> int:
    """Return the rank of a paragraph that is short, set apart by its type, and no sentence."""
    size, bold = paragraph[0].main.style[:2]
    ratio, stands_out = size / max(body_size, 0.1), bold and not body_bold
    if ratio < 0.97 or (ratio < 1.25 and not stands_out) or len(paragraph) > MAX_HEADING_LINES:
        return 0
    words = [word for run in paragraph for word in run.words if not word.lift]
    text = " ".join(word.text for word in words)
    even = all(
        w.style.bold == bold and w.style.size > 0.7 * size for w in words if w.text.isalpha()
    )
    sentence = text.endswith((".", ",", ";")) or text[0] in BULLETS
    if sentence or not even or len(text) > MAX_HEADING_CHARS or not any(map(str.isalpha, text)):
        return 0
    if ratio >= 1.25 or (stands_out and ratio >= 1.12):
        return 1 if ratio >= 1.55 else 2
    return 0 if text[0].islower() and " " in text else 3
