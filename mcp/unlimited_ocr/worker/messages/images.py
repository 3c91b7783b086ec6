"""Requests about an image's pixels that need no OCR."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypedDict


class View(TypedDict):
    """Which pixels of the content are meant."""

    pdf: bool
    password: str | None
    #: Counted from 0.
    page: int
    #: [x, y, width, height]
    region: list[int] | None


class WirePiece(TypedDict):
    #: In base64. None if the content will do as it is.
    png: str | None
    #: In the page's pixels, padding included.
    top: int
    width: float
    height: float


class WirePrepared(TypedDict):
    size: Sequence[int]
    #: The size of the whole image, of which the view may be a part.
    whole: Sequence[int]
    blank: bool
    pieces: list[WirePiece]


class Images(Protocol):
    def prepare(
        self, content: bytes | Path, *, view: View, turns: int, tiles: bool
    ) -> WirePrepared: ...

    def count_pages(self, content: bytes | Path) -> int: ...

    def is_shrunk_copy(self, content: bytes | Path, *, split: int) -> bool:
        """The content is two images. The first, which may be the copy, is `split` bytes long."""
