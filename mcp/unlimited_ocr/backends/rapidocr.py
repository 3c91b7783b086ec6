"""The CPU backend: RapidOCR's PP-OCRv6 models, run by our worker."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..config import Settings
from ..job import Health, Image, Job
from ..page import Block, Box, Page
from ..worker.client import Worker
from ..worker.messages.pages import page_from_wire

if TYPE_CHECKING:
    from ..worker.messages.recognition import ReaderSettings, Recognized


class RapidOcr:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name = name
        self.worker = Worker(settings | {"threads": 1} if processes > 1 else settings, processes)

    def concurrency(self, job: Job) -> int:
        return self.worker.processes + 1  # one more, to lay out a page while the next is read

    def read(self, image: Image, job: Job) -> Page:
        layout = job.options.format == "layout" or job.options.describes
        return replace(read_on_cpu(image, job, layout), backend=self._name)

    def health(self, job: Job) -> Health:
        versions = ", ".join(f"{name} {number}" for name, number in job.ask.versions(b"").items())
        return Health(f"{self.worker.settings['model']} model; {versions}")

    def close(self) -> None:
        self.worker.close()


def read_on_cpu(image: Image, job: Job, layout: bool = False) -> Page:
    debug = job.options.debug
    result = job.ask.recognize(
        image.content,
        view=job.view_of(image),
        settings=reader_settings(job),
        debug=str(debug) if debug else None,
        layout=layout,
    )
    page = page_of(result, image)
    if not layout:
        return page
    from ..sight.elements import element_from_wire
    from ..sight.outline import LEGEND, outline

    place = placer(result, image)
    blocks = outline([element_from_wire(one, place) for one in result["elements"]])
    return replace(page, blocks=(*blocks, *page.blocks)).noting(LEGEND)


def reader_settings(job: Job) -> ReaderSettings:
    settings = job.worker.settings
    return {
        "model": settings["model"],
        "threads": settings["threads"],
        "max_side_px": settings["maxImageSide"],
    }


def page_of(result: Recognized, image: Image) -> Page:
    page = page_from_wire(result)
    edges = tuple(
        Block(f"{source} -> {target}" + f": {label}" * bool(label), Box(*box), "edge")
        for source, target, label, box in result["edges"]
    )
    page = replace(page, blocks=page.blocks + edges, backend="rapidocr")
    if edges:
        page = page.noting(
            f"A diagram's {len(edges)} arrow(s) end the text, as `from -> to: label`. Lines with "
            "no filled arrowhead are not given."
        )
    if result["untraced"]:
        page = page.lacking(f"Warning: {result['untraced']} more arrow(s) could not be followed.")
    return page.restored(image.corner, result["whole"])


def placer(result: Recognized, image: Image) -> Callable[[Box], Box]:
    """Return what takes a box of the result to where it lies in the whole image."""
    (width, height), turns = result["size"], result["turns"]
    return lambda box: box.turned_back(turns, (width, height)).moved(*image.corner)
