"""Write what each stage saw into a folder."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from .arrays import Array
from .errors import InputError
from .ocr.alphabet import AREAS
from .ocr.crops import HEIGHT_PX
from .ocr.lines import Colour, Edges, Line
from .ocr.screen import Screen

CROPS_PX = 1600
RED, GREEN, BLUE = (255, 0, 0), (0, 170, 0), (0, 90, 255)


def write_stages(
    folder: Path, screen: Screen, lines: Sequence[Line], ours: bool, turns: int
) -> None:
    image, maps = screen.image, screen.maps
    pictures = {"1-band": _tinted(image, maps.lines[0], maps.cell_px, maps.cell_px / 2)}
    for name in AREAS:
        if maps.area(name).max() > 0:
            pictures[f"1-{name}"] = _tinted(image, maps.area(name), maps.cell_px, maps.cell_px)
    places = ((b.x0, b.y - 0.7 * b.size, b.x1, b.y) for b in maps.baselines)
    symbols = (symbol.box for symbol in screen.symbols)
    pictures["2-found"] = _boxed(image, (places, RED), (symbols, GREEN), (maps.rules, BLUE))
    pictures["3-crops"] = _sheet([frames.crop for frames in screen.frames])
    dropped = (line.box_of(line.words[0]) for line, _ in screen.dropped)
    pictures["4-lines"] = _boxed(image, ((line.box for line in lines), GREEN), (dropped, RED))
    verdict = f"Read by {'our models' if ours else 'PP-OCR'} after {turns} quarter turns."
    notes = [verdict, "", *(_about(line) for line in lines), ""]
    notes += [f"symbol {_at(s.box)} {s.state or 'icon'} {s.chance:.2f}" for s in screen.symbols]
    notes += [
        f"dropped {_at(line.box_of(line.words[0]))} {line.text!r}: {why}"
        for line, why in screen.dropped
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, pixels in pictures.items():
            Image.fromarray(pixels).save(folder / f"{name}.png", compress_level=1)
        (folder / "4-lines.txt").write_text("\n".join(notes) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"cannot write into {folder}: {error.strerror}. Name another folder."
        ) from error


def _at(box: Edges) -> str:
    x0, y0, x1, y1 = map(round, box)
    return str([x0, y0, x1 - x0, y1 - y0])


def _about(line: Line) -> str:
    grid = f", pitch {line.pitch:.2f}" if line.pitch else ""
    doubts = "".join(
        f"\n    {w.text!r} {w.chance:.2f}, or {w.other!r}" for w in line.words if w.chance < 0.9
    )
    return f"{_at(line.box)} size {line.place.size:.1f}{grid} {line.script} {line.text!r}{doubts}"


def _tinted(image: Array, logits: Array, across: float, down: float) -> Array:
    chances = cv2.resize(
        0.6 / (1 + np.exp(-logits.clip(-20))),
        None,
        fx=across,
        fy=down,
        interpolation=cv2.INTER_NEAREST,
    )
    height, width = np.minimum(chances.shape, image.shape[:2])
    share = chances[:height, :width, None]
    return np.asarray(image[:height, :width] * (1 - share) + share * RED, np.uint8)


def _boxed(image: Array, *groups: tuple[Iterable[Edges], Colour]) -> Array:
    image = image.copy()
    for boxes, colour in groups:
        for box in boxes:
            x0, y0, x1, y1 = map(round, box)
            cv2.rectangle(image, (x0, y0), (x1, y1), colour)
    return image


def _sheet(crops: Sequence[Array]) -> Array:
    """Lay the crops out like words, in the order in which they were read."""
    gap = np.full((HEIGHT_PX, 8, 3), RED, np.uint8)
    strip = np.hstack([gap, *(part for crop in crops for part in (crop, gap))])
    strip = np.pad(strip, ((0, 2), (0, -strip.shape[1] % CROPS_PX), (0, 0)))
    return np.vstack(np.split(strip, strip.shape[1] // CROPS_PX, axis=1))
