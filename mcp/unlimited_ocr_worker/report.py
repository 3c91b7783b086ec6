"""Write what was read as the page that the core expects."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from .ocr.lines import ASCENT_EMS, DESCENT_EMS, Line, joined
from .scene import Scene

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.pages import WireBlock, WirePage


def rounded(box: Iterable[float]) -> list[int]:
    return [max(round(value), 0) for value in box]


def report(scene: Scene) -> WirePage:
    lines, facts, size = scene.lines, scene.facts, scene.image.shape[1::-1]
    lengths = [line.place.x1 - line.place.x0 for line in lines]
    slope = sum(line.place.slope * length for line, length in zip(lines, lengths)) / (
        sum(lengths) or 1
    )
    skew = math.atan(slope) if abs(slope) * size[0] > 4 else 0
    return {
        "size": list(size),
        "blocks": [_block(line, skew) for line in lines if line.words],
        "turns": scene.turns,
        "regions": scene.regions,
        "rules": scene.maps.rules,
        "unread": [rounded(line.box) for line in lines if line.script],
        "scripts": sorted({line.script for line in lines} - {""}),
        "seen": [(f.kind, rounded(f.box), f.text, f.colour, f.origin, f.near) for f in facts],
    }


def _block(line: Line, skew: float) -> WireBlock:
    chances = sum(word.chance * len(word.text) for word in line.words)
    block: WireBlock = {
        "text": _text(line),
        "box": rounded(line.box),
        "confidence": round(chances / sum(len(word.text) for word in line.words), 3),
        "words": [
            (w.text, rounded(line.box_of(w)), round(w.chance, 3), w.other) for w in line.words
        ],
        "pitch": line.pitch,
    }
    if skew:
        place = line.place
        x, y = (place.x0 + place.x1) / 2, place.y_at((place.x0 + place.x1) / 2)
        x, y = x * math.cos(skew) + y * math.sin(skew), y * math.cos(skew) - x * math.sin(skew)
        half = (place.x1 - place.x0) / 2
        block["level"] = (
            x - half,
            y - ASCENT_EMS * place.size,
            x + half,
            y + DESCENT_EMS * place.size,
        )
    return block


def _text(line: Line) -> str:
    """In a fence the tildes would be taken for code, so there the header tells what is struck."""
    if line.pitch:
        return line.text
    runs = groupby(line.words, lambda word: "struck" in word.styles)
    return " ".join(
        f"~~{joined(list(run))}~~" if struck else joined(list(run)) for struck, run in runs
    )
