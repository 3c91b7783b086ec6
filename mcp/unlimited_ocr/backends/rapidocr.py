"""The CPU backend: RapidOCR's PP-OCRv6 models, run by our worker."""

from __future__ import annotations

from dataclasses import replace

from ..config import Settings
from ..job import Health, Image, Job
from ..page import Page
from ..worker.client import Worker
from ..worker.messages.pages import page_from_wire


class RapidOcr:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name = name
        self.worker = Worker(settings | {"threads": 1} if processes > 1 else settings, processes)

    def concurrency(self, job: Job) -> int:
        return self.worker.processes + 1  # one more, to lay out a page while the next is read

    def read(self, image: Image, job: Job) -> Page:
        return replace(read_on_cpu(image, job), backend=self._name)

    def health(self, job: Job) -> Health:
        versions = ", ".join(f"{name} {number}" for name, number in job.ask.versions(b"").items())
        return Health(f"{self.worker.settings['model']} model; {versions}")

    def close(self) -> None:
        self.worker.close()


def read_on_cpu(image: Image, job: Job) -> Page:
    settings, debug = job.worker.settings, job.options.debug
    result = job.ask.recognize(
        image.content,
        view=job.view_of(image),
        settings={
            "model": settings["model"],
            "threads": settings["threads"],
            "max_side_px": settings["maxImageSide"],
        },
        debug=str(debug) if debug else None,
    )
    page = page_from_wire(result).restored(image.corner, result["whole"])
    return replace(page, backend="rapidocr")
