"""Use the model when its server answers, and the CPU otherwise. Only this backend falls back."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from ..errors import OcrError
from ..job import Backend, Image, Job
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

    def width(self, job: Job) -> int:
        return (self._choose(job)[0] or self._cpu).width(job)

    def read(self, image: Image, job: Job) -> Page:
        model, notes = self._choose(job)
        if model:
            return model.read(image, job, may_hand_over=True)
        try:
            return self._cpu.read(image, job).noting(*notes)
        except OcrError as error:
            raise type(error)(" ".join([str(error), *notes])) from error

    def health(self, job: Job) -> str:
        return "uses llama" if self._choose(job)[0] else "uses rapidocr"

    def close(self) -> None:
        pass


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
