"""Use the model when its server answers, and the CPU otherwise. Only this backend falls back."""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from ..errors import OcrError
from ..job import Backend, Health, Image, Job
from ..page import Page

if TYPE_CHECKING:
    from .model.backend import Model

CONNECT_S = 0.15  # Windows takes 2 s to refuse a connection on loopback


class Auto:
    """Made for one operation, so that a server that was started meanwhile is found."""

    def __init__(self, cpu: Backend, url: str, model: Callable[[], Backend]) -> None:
        self._cpu, self._url, self._make_model = cpu, url, model
        self._lock = threading.Lock()
        self._choice: tuple[Model | None, tuple[str, ...]] | None = None

    def _choose(self, job: Job) -> tuple[Model | None, tuple[str, ...]]:
        with self._lock:
            if not self._choice:
                self._choice = None, ()
                if _may_answer(self._url):
                    model = cast("Model", self._make_model())
                    try:
                        self._choice = model if model.sees(job) else None, ()
                    except OcrError as error:
                        self._choice = None, (f"The model was not used: {error}",)
            return self._choice

    def concurrency(self, job: Job) -> int:
        return (self._choose(job)[0] or self._cpu).concurrency(job)

    def read(self, image: Image, job: Job) -> Page:
        model, notes = self._choose(job)
        if model:
            return self._model_first(model, image, job)
        try:
            return self._cpu.read(image, job).noting(*notes)
        except OcrError as error:
            raise type(error)(" ".join([str(error), *notes])) from error

    def _model_first(self, model: Model, image: Image, job: Job) -> Page:
        from .model.attempt import PartialError

        started, patience_s = time.monotonic(), job.options.patience_s
        with model.attempt(image, job) as attempt:
            cpu = attempt.cpu
            if cpu and image.kind != "pdf" and _is_code(cpu):
                return cpu
            if cpu and patience_s and not attempt.wait(started + patience_s):
                return cpu.noting(
                    f"The model took over {patience_s:g} s, so the CPU backend read it."
                )
            try:
                return attempt.result()
            except OcrError as error:
                # Part of the text is better than none, or than a script that the CPU lacks.
                if isinstance(error, PartialError) and (not cpu or cpu.unread):
                    return error.page
                try:
                    cpu = cpu or self._cpu.read(image, job)
                except OcrError:
                    raise error from None
                return cpu.noting(f"Read by the CPU backend, because the model failed: {error}")

    def health(self, job: Job) -> Health:
        return Health("", delegate="llama" if self._choose(job)[0] else "rapidocr")

    def close(self) -> None:
        pass


def _is_code(cpu: Page) -> bool:
    """Say whether the page is a capture of code or a terminal, which the model never trained on."""
    total = sum(len(block.text) for block in cpu.blocks)
    return not cpu.unread and sum(len(b.text) for b in cpu.blocks if b.pitch) > 0.5 * total


def _may_answer(url: str) -> bool:
    """Rule out the usual case, no server here, without the time that importing HTTP takes."""
    try:
        parts = urlsplit(url)
        if parts.hostname == "127.0.0.1" and parts.port:
            with socket.socket() as probe:
                probe.settimeout(CONNECT_S)
                return probe.connect_ex((parts.hostname, parts.port)) == 0
    except ValueError:
        pass
    return True
