"""Use the model when its server answers, and the CPU otherwise. Only this backend falls back."""

import re
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from ..errors import OcrError, UnavailableError
from ..job import Backend, Health, Image, Job
from ..page import Block, Page

if TYPE_CHECKING:
    from .model.backend import Model
    from .tesseract import Tesseract

CONNECT_S = 0.15  # Windows takes 2 s to refuse a connection on loopback
_STATE = re.compile(r"\[(x| |on|off)\]|\([• ]\)|[✓✗⚠]|~~.+~~")
#: A screen with more of its lines unread than this is better read by the model.
UNREAD_SHARE = 0.25


class Auto:
    """Made for one operation, so that a server that was started meanwhile is found."""

    def __init__(self, cpu: Backend, url: str, named: Callable[[str], Backend]) -> None:
        self._cpu, self._url, self._named = cpu, url, named
        self._lock = threading.Lock()
        self._choice: tuple[Model | None, tuple[str, ...]] | None = None

    def _choose(self, job: Job) -> tuple[Model | None, tuple[str, ...]]:
        with self._lock:
            if not self._choice:
                self._choice = None, ()
                if _may_answer(self._url):
                    model = cast("Model", self._named("llama"))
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
            return self._with_tesseract(self._cpu.read(image, job), image, job).noting(*notes)
        except OcrError as error:
            raise type(error)(" ".join([str(error), *notes])) from error

    def _with_tesseract(self, page: Page, image: Image, job: Job) -> Page:
        """Fill in the lines in other scripts, if Tesseract is installed and has their languages."""
        if not page.scripts or page.turns or job.options.describes:
            return page
        try:
            other = cast("Tesseract", self._named("tesseract")).read_scripts(
                page.scripts, image, job
            )
        except UnavailableError:
            return page
        return _filled_in(page, other)

    def _model_first(self, model: Model, image: Image, job: Job) -> Page:
        from .model.attempt import PartialError

        started, patience_s = time.monotonic(), job.options.patience_s
        with model.attempt(image, job) as attempt:
            cpu = attempt.cpu
            if cpu and image.kind != "pdf" and _is_screen(cpu):
                return self._with_tesseract(cpu, image, job)
            if cpu and patience_s and not attempt.wait(started + patience_s):
                return cpu.noting(
                    f"The model took over {patience_s:g} s, so the CPU backend read it."
                )
            try:
                return replace(attempt.result(), seen=cpu.seen if cpu else ())
            except OcrError as error:
                # Part of the text is better than none, or than a script that the CPU lacks.
                if isinstance(error, PartialError) and (not cpu or cpu.unread):
                    return replace(error.page, seen=cpu.seen if cpu else ())
                try:
                    cpu = cpu or self._cpu.read(image, job)
                except OcrError:
                    raise error from None
                return cpu.noting(f"Read by the CPU backend, because the model failed: {error}")

    def health(self, job: Job) -> Health:
        return Health("", delegate="llama" if self._choose(job)[0] else "rapidocr")

    def close(self) -> None:
        pass


def _is_screen(cpu: Page) -> bool:
    """Say whether the page shows code, controls or a diagram. The model gives none of them."""
    total = sum(len(block.text) for block in cpu.blocks)
    code = sum(len(block.text) for block in cpu.blocks if block.pitch) > 0.5 * total
    if any(block.kind == "edge" or _STATE.search(block.text) for block in cpu.blocks):
        return len(cpu.unread) <= UNREAD_SHARE * len(cpu.blocks)
    return code and not cpu.unread


def _filled_in(page: Page, other: Page) -> Page:
    """Take each unread line from the other reading, where that has text in its place."""
    blocks, unread = list(page.blocks), []
    for box in page.unread:
        words = [w for block in other.blocks for w in block.words if box.holds(w.box.x, w.box.y)]
        if not words:
            unread.append(box)
            continue
        blocks = [b for b in blocks if not (b.box and box.holds(b.box.x, b.box.y))]
        blocks.append(Block(" ".join(word.text for word in words), box, words=tuple(words)))
    filled = len(page.unread) - len(unread)
    notes = [
        f"{filled} line(s) in {' and '.join(page.scripts)} script were read by Tesseract."
    ] * bool(filled)
    return replace(page, blocks=tuple(blocks), unread=tuple(unread)).noting(*notes)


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
