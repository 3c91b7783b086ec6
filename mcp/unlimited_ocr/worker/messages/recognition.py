"""The request to read an image on the CPU."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypedDict

from .images import View
from .pages import WirePage


class ReaderSettings(TypedDict):
    model: str
    threads: int
    max_side_px: int


class Recognized(WirePage):
    """Its boxes are those of the view after `turns` quarter turns anticlockwise."""

    #: The size of the whole image, of which the view may be a part.
    whole: Sequence[int]


class Recognition(Protocol):
    def recognize(
        self, content: bytes | Path, *, view: View, settings: ReaderSettings, debug: str | None
    ) -> Recognized:
        """`debug` is the absolute path of a folder, for what each stage saw."""
