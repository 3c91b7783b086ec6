"""The CPU backend: RapidOCR's PP-OCRv6 models, run by our worker."""

from __future__ import annotations

from dataclasses import replace

from ..config import Settings
from ..job import Image, Job
from ..page import Page, page_from_wire
from ..worker.client import Worker


class RapidOcr:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name = name
        self.worker = Worker(settings | {"threads": 1} if processes > 1 else settings, processes)

    def width(self, job: Job) -> int:
        return self.worker.processes + 1  # one more, to lay out a page while the next is read

    def read(self, image: Image, job: Job) -> Page:
        return replace(read_on_cpu(image, job), backend=self._name)

    def health(self, job: Job) -> str:
        versions = ", ".join(
            f"{name} {number}" for name, number in job.work("versions", b"").items()
        )
        return f"{self.worker.settings['model']} model; {versions}"

    def close(self) -> None:
        self.worker.close()


def read_on_cpu(image: Image, job: Job) -> Page:
    result = job.work_on("recognize", image)
    page = page_from_wire(result).restored(image.corner, result["whole"])
    return replace(page, backend="rapidocr", regions=result["regions"])
