"""Get an image ready for an engine other than our worker, with the worker's help if it is there."""

import binascii
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import OcrError
from ..job import Image, Job
from ..page import Box, Page
from ..sources.kinds import is_cut_short, stated_size
from ..worker.client import needs_setup
from .rapidocr import read_on_cpu

AS_THEY_ARE = ("png", "jpeg", "gif", "bmp")


@dataclass(frozen=True)
class Piece:
    data: bytes
    #: Where it lies on the prepared image. Padding may take it past the edge.
    box: Box


@dataclass(frozen=True)
class Prepared:
    image: Image
    pieces: list[Piece]
    size: tuple[int, int]
    whole: Sequence[int]
    turns: int = 0
    #: None if the pixels were not seen.
    blank: bool | None = None

    def restore(self, page: Page, backend: str) -> Page:
        page = replace(page, size=self.size, turns=self.turns, backend=backend)
        return page.restored(self.image.corner, self.whole)


def prepare(image: Image, job: Job, tiles: bool = False, turns: int = 0) -> Prepared:
    if not job.worker.installed:
        return _as_it_is(image)
    result = job.ask.prepare(image.content, view=job.view_of(image), tiles=tiles, turns=turns)
    pieces = []
    for piece in result["pieces"]:
        data = binascii.a2b_base64(piece["png"]) if piece["png"] else image.content
        assert isinstance(data, bytes)
        pieces.append(
            Piece(data, Box(0, 0, piece["width"], piece["height"]).moved(0, piece["top"]))
        )
    width, height = result["size"]
    return Prepared(image, pieces, (width, height), result["whole"], turns, result["blank"])


def prepare_upright(image: Image, job: Job) -> Prepared:
    """Scanners often turn pages, and only the CPU reader can tell which way."""
    scanned = image.kind == "pdf" and not image.region
    return prepare(image, job, turns=read_on_cpu(image, job).turns if scanned else 0)


def _as_it_is(image: Image) -> Prepared:
    data = image.content
    if image.kind not in AS_THEY_ARE or image.region or not isinstance(data, bytes):
        what = "A region" if image.region else f"The {image.kind} format".replace("None", "image's")
        raise needs_setup(f"{what} can be read only with the worker.")
    size = stated_size(data)
    if not size or is_cut_short(data):
        raise OcrError("the image is damaged or cut short. Save or send it again.")
    return Prepared(image, [Piece(data, Box(0, 0, *size))], size, size)
