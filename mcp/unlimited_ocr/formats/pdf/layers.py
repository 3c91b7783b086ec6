"""Fetch the text layers of a PDF's pages in order, whichever thread asks first."""

import threading

from ...errors import OcrError
from ...job import Job
from ...sources.inputs import Input
from ...worker.messages.documents import TextLayer
from .continuity import Continuity

#: Layers are fetched this many pages at a time, since opening the file and its fonts is the cost.
CHUNK_PAGES = 8


class Layers:
    def __init__(self, source: Input, numbers: list[int]) -> None:
        self._source, self._waiting = source, numbers[::-1]
        self._fetched: dict[int, TextLayer | None] = {}
        self._continuity = Continuity()
        self._lock = threading.Lock()

    def take(self, number: int, job: Job) -> TextLayer:
        with self._lock:
            while number not in self._fetched:
                chunk = [self._waiting.pop() for _ in self._waiting[-CHUNK_PAGES:]]
                try:
                    layers = map(self._continuity.follow, chunk, self._fetch(chunk, job))
                    self._fetched.update(zip(chunk, layers))
                except OcrError:  # one page may have crashed the worker: each is tried alone
                    self._fetched.update(dict.fromkeys(chunk))
            layer = self._fetched.pop(number)
        layer = layer or self._fetch([number], job)[0]
        if "error" in layer:
            raise OcrError(layer["error"])
        return layer

    def _fetch(self, numbers: list[int], job: Job) -> list[TextLayer]:
        indexes, password = [number - 1 for number in numbers], job.options.password
        return job.ask.pdf_text(self._source.content, password=password, pages=indexes)["pages"]
