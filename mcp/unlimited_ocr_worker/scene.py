"""All that was read and seen in one image."""

from __future__ import annotations

from dataclasses import dataclass

from .arrays import Array
from .ocr.finder import Maps
from .ocr.lines import Line
from .sight.facts import Fact
from .sight.symbols import Symbol


@dataclass(frozen=True)
class Scene:
    #: The image after `turns` quarter turns anticlockwise. All boxes are in its pixels.
    image: Array
    turns: int
    #: Whether it is a screen capture, and not a photo or a scan.
    is_screen: bool
    maps: Maps
    #: The states of controls stand among their words.
    lines: list[Line]
    symbols: list[Symbol]
    facts: list[Fact]
    #: How many places may hold writing, read or not.
    regions: int
