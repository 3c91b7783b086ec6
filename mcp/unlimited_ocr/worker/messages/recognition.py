"""The requests to read an image on the CPU, and to compare two."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypedDict

from .images import View
from .pages import Edges, WirePage

_Colour = Sequence[int] | None
#: The members are those of `Element`, with colours as red, green and blue.
WireElement = tuple[str, Edges, _Colour, str, int, str, str, _Colour, int, int]


class ReaderSettings(TypedDict):
    model: str
    threads: int
    max_side_px: int


class Recognized(WirePage):
    """Its boxes are those of the view after `turns` quarter turns anticlockwise."""

    #: The size of the whole image, of which the view may be a part.
    whole: Sequence[int]
    #: A diagram's edges: from, to, the label, and the box around both ends.
    edges: Sequence[tuple[str, str, str, Edges]]
    #: How many of its arrows could not be followed.
    untraced: int
    #: If the layout was asked for: the page, then all that is on it.
    elements: Sequence[WireElement]


class Compared(TypedDict):
    sizes: Sequence[Sequence[int]]
    #: Empty if the pixels are the same.
    readings: Sequence[Recognized]
    #: How much larger the second is drawn.
    scale: float
    #: The members are those of `Change`.
    changes: Sequence[tuple[str, Sequence[WireElement], Sequence[WireElement], Sequence[str]]]


class Recognition(Protocol):
    def recognize(
        self,
        content: bytes | Path,
        *,
        view: View,
        settings: ReaderSettings,
        debug: str | None,
        layout: bool,
    ) -> Recognized:
        """`debug` is the absolute path of a folder, for what each stage saw."""

    def compare(
        self, content: bytes | Path, *, split: int, view: View, settings: ReaderSettings
    ) -> Compared:
        """The content is two images, and the second starts at `split`."""
