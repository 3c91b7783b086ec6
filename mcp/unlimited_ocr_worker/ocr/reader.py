"""Read one image: choose the models and which way is up, then report the page."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from ..arrays import Array
from .grid import on_grids
from .paddle import Paddle
from .report import report
from .screen import ScreenReader
from .spelling import spell
from .symbols import with_states

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.pages import WirePage


class Reader:
    def __init__(self, size: str, cache_folder: Path, threads: int, max_side_px: int) -> None:
        cv2.setNumThreads(1)
        self._pool = ThreadPoolExecutor(threads)
        self._paddle = cache(partial(Paddle, size, cache_folder))
        self._screens = ScreenReader(self._pool, threads, self._paddle)

    def read(self, image: Array, debug: Path | None = None) -> WirePage:
        screen = self._screens.read(image)
        lines = with_states(spell(on_grids(screen.lines)), screen.symbols)
        return report(lines, screen.maps.rules, image.shape[1::-1])
