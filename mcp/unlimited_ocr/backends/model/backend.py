"""The `llama` backend: prepare the image, have the model read it, and check what it wrote."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...call import Call, in_order
from ...config import Settings
from ...errors import OcrError, UnavailableError
from ...job import Health, Image, Job
from ...page import Box, Page
from ...sources.kinds import may_be_transparent
from ...worker.client import needs_setup
from ..preparing import Piece, Prepared, prepare
from ..rapidocr import read_on_cpu
from . import crosscheck, markup, requests
from .attempt import Attempt, PartialError
from .server import Server, ServerInfo
from .transcribing import FAULTS, Reply, Transcriber

GENERAL_PROMPT = "Transcribe all the text in this image exactly, as Markdown. Add nothing."


class Model:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name, self._settings, self._server = name, settings, Server(settings)
        self._changed = threading.Condition()
        self._busy = 0

    def sees(self, job: Job) -> bool:
        info = self._server.info(job.call)
        return bool(info.loading or info.vision or info.kind == "vllm")

    def concurrency(self, job: Job) -> int:
        """One more than the server's slots, so that the next page is ready when one frees."""
        try:
            return self._slots(self._server.info(job.call)) + 1
        except UnavailableError:  # a document may need no OCR at all
            return 2

    def _slots(self, info: ServerInfo) -> int:
        return int(self._settings.get("concurrency", info.slots))

    def health(self, job: Job) -> Health:
        info = self._checked(self._server.info(job.call))
        state = "loading" if info.loading else "asleep" if info.sleeping else "ready"
        slots = self._slots(info)
        return Health(f"{info.kind} {info.build} at {self._server.name}, {state}, {slots} slot(s)")

    def close(self) -> None:
        pass

    def _checked(self, info: ServerInfo) -> ServerInfo:
        if info.vision is False:
            raise UnavailableError(
                f"The server at {self._server.name} cannot see images. Start it with the model's "
                "projector (OCR_MMPROJ)."
            )
        return info

    def read(self, image: Image, job: Job) -> Page:
        with self.attempt(image, job) as attempt:
            try:
                return attempt.result()
            except PartialError as error:
                return error.page

    @contextmanager
    def attempt(self, image: Image, job: Job) -> Iterator[Attempt]:
        """Start to read. What the model has not written by the end of the block is cancelled."""
        prompts, transcribes = self._prompts(job)
        checked = transcribes and job.options.format != "raw"
        tiles = checked and requests.is_unlimited(self._settings)
        prepared = prepare(image, job, tiles)
        if checked and prepared.blank:
            yield Attempt(lambda: prepared.restore(Page(), self._name))
            return
        with job.call.branch() as first, job.call.branch() as second:

            def ask(prepared: Prepared, call: Call) -> Page:
                page = self._model_page(prepared, prompts, job.with_call(call))
                return replace(page, answers=not transcribes)

            attempt = Attempt(lambda: ask(prepared, first))
            if checked and job.worker.installed:
                # The CPU reads while the model does. It is done first, and may make it needless.
                try:
                    cpu = attempt.cpu = read_on_cpu(image, job)
                except OcrError as error:
                    attempt.notes = (f"Not checked against the CPU backend: {error}",)
                else:
                    if crosscheck.is_textless(cpu):
                        attempt = Attempt(lambda: cpu)
                    elif cpu.turns and not cpu.unread:
                        first.cancel()
                        upright = prepare(image, job, tiles, cpu.turns)
                        attempt = Attempt(lambda: ask(upright, second), cpu)
            yield attempt

    def _prompts(self, job: Job) -> tuple[tuple[str, ...], bool]:
        """Return the prompts to try in turn, and whether they ask for a transcription."""
        options, general = job.options, self._settings.get("general")
        if options.prompt and (options.format == "raw" or (general and not options.wants_boxes)):
            return (options.prompt,), False
        if options.describes:
            return (requests.DESCRIBE,), False
        if requests.is_unlimited(self._settings):
            return requests.TRANSCRIBE, True
        return (self._settings.get("prompt", GENERAL_PROMPT),), True

    def _model_page(self, prepared: Prepared, prompts: tuple[str, ...], job: Job) -> Page:
        info = self._loaded(job)
        transcriber = Transcriber(self._server, info, self._settings)

        def transcribe(piece: Piece, call: Call) -> Reply:
            unpadded = replace(piece, box=_within(piece.box, prepared.size))
            with self._slot(info, call):
                return transcriber.transcribe(unpadded, prompts, job.with_call(call))

        replies = list(in_order(transcribe, prepared.pieces, self._slots(info), job.call))
        blocks = [
            replace(block, box=block.box and _within(block.box, prepared.size))
            for piece, reply in zip(prepared.pieces, replies)
            for block in markup.parse(reply.good, piece.box, cut=bool(reply.fault))
        ]
        page = Page(tuple(blocks), raw="\n".join(reply.raw for reply in replies))
        page = prepared.restore(page, self._name)
        fault = next((reply.fault for reply in replies if reply.fault), None)
        if not fault:
            return page
        what = f"The model {FAULTS.get(fault, f'was stopped ({fault})')}"
        if blocks and any(reply.fault != "empty" for reply in replies):
            kept = "the repeats are dropped, and " if fault == "loop" else ""
            raise PartialError(f"{what}.", page.lacking(f"{what}: {kept}the text is incomplete."))
        if prepared.blank is None and may_be_transparent(prepared.pieces[0].data):
            raise needs_setup(f"{what}. It cannot see through transparency without the worker.")
        raise OcrError(f"{what}. Try a region of the image, or backend rapidocr.")

    def _loaded(self, job: Job) -> ServerInfo:
        until = time.monotonic() + job.config.timeout_s
        while (info := self._server.info(job.call)).loading:
            if time.monotonic() > until:
                raise self._server.refusal({"error": "Loading model"})
            job.call.progress("Waiting for the model to load")
            job.call.sleep(0.25)
        return self._checked(info)

    @contextmanager
    def _slot(self, info: ServerInfo, call: Call) -> Iterator[None]:
        """Queue here and not at the server, where the wait would count against the time limit."""
        with self._changed:
            while self._busy >= self._slots(info):
                call.check()
                self._changed.wait(0.1)
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify()


def _within(box: Box, size: tuple[int, int]) -> Box:
    """Keep a box off the padding."""
    return Box(*map(min, box, size * 2))
