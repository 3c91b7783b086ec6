"""PP-OCR's recogniser, for Chinese, Japanese and photos, and for a second opinion."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from ..arrays import Array
from ..networks import model_path, open_session, run_paddle
from . import crops
from .crops import Baseline
from .lines import Word

HEIGHT_PX = 48
#: Text from a screen is clean enough to be read this much narrower, which saves as much time.
NARROWED = 0.8


class Paddle:
    def __init__(self, size: str, cache: Path) -> None:
        self._session = open_session(model_path("rec", size, cache), arena=True)
        listed = self._session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *listed.splitlines(), " "]

    def read(self, image: Array, place: Baseline) -> tuple[Word, ...]:
        return self.read_crop(crops.cut(image, place, HEIGHT_PX, NARROWED), place)

    def read_crop(self, crop: Array, place: Baseline) -> tuple[Word, ...]:
        per_px = (place.x1 - place.x0) / crop.shape[1]
        crop = cv2.copyMakeBorder(crop, 0, 0, 0, -crop.shape[1] % 16, cv2.BORDER_REPLICATE)
        chances = run_paddle(self._session, crop)
        path = chances.argmax(axis=1)
        step = crop.shape[1] / len(path) * per_px
        words: list[Word] = []
        spaced = True
        for frame in np.flatnonzero(np.diff(path, prepend=0) * path).tolist():
            character, x = self._characters[path[frame]], place.x0 + (frame + 0.5) * step
            chance = float(chances[frame, path[frame]])
            if character.isspace():
                spaced = True
            elif spaced:
                words.append(Word(character, [x], chance))
                spaced = False
            else:
                last = words[-1]
                words[-1] = Word(last.text + character, [*last.xs, x], last.chance * chance)
        return tuple(words)
