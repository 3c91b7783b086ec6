"""The `llama` backend: prepare the image, have the model read it, and check what it wrote."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...call import Call, Task, in_order
from ...config import Settings
from ...errors import OcrError, UnavailableError
from ...job import Image, Job
from ...page import Block, Box, Page
from ...sources.kinds import may_be_transparent
from ...worker.client import needs_setup
from ..preparing import Piece, Prepared, prepare
from ..rapidocr import read_on_cpu
from . import markup, opinion, requests
from .server import Server, Traits
from .transcribing import FAULTS, Conversation, Reply

GENERAL_PROMPT = "Transcribe all the text in this image exactly, as Markdown. Add nothing."


class _FaultyError(OcrError):
    """The model answered, but not in full. `page` has what is good, and says what is not."""

    def __init__(self, message: str, page: Page) -> None:
        super().__init__(message)
        self.page = page


class Model:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name, self._settings, self._server = name, settings, Server(settings)
        self._changed = threading.Condition()
        self._busy = 0

    def sees(self, job: Job) -> bool:
        traits = self._server.traits(job.call)
        return bool(traits.loading or traits.vision or traits.kind == "vllm")

    def width(self, job: Job) -> int:
        """One more than the server's slots, so that the next page is ready when one frees."""
        try:
            return self._slots(self._server.traits(job.call)) + 1
        except UnavailableError:  # a document may need no OCR at all
            return 2

    def _slots(self, traits: Traits) -> int:
        return int(self._settings.get("concurrency", traits.slots))

    def health(self, job: Job) -> str:
        traits = self._checked(self._server.traits(job.call))
        state = "loading" if traits.loading else "asleep" if traits.sleeping else "ready"
        slots = self._slots(traits)
        return f"{traits.kind} {traits.build} at {self._server.name}, {state}, {slots} slot(s)"

    def close(self) -> None:
        pass

    def _checked(self, traits: Traits) -> Traits:
        if traits.vision is False:
            raise UnavailableError(
                f"The server at {self._server.name} cannot see images. Start it with the model's "
                "projector (OCR_MMPROJ)."
            )
        return traits

    def read(self, image: Image, job: Job, may_hand_over: bool = False) -> Page:
        prompts, transcribes = self._prompts(job)
        raw = job.options.format == "raw"
        tiles = requests.is_unlimited(self._settings) and transcribes and not raw
        prepared = prepare(image, job, tiles)
        if prepared.blank and transcribes and not raw:
            return prepared.restore(Page(), self._name)
        if raw or not transcribes or not job.worker.installed:
            try:
                return replace(self._model_page(prepared, prompts, job), answers=not transcribes)
            except OcrError as error:
                if may_hand_over and job.worker.installed and not _has_text(error):
                    return _handed_over(read_on_cpu(image, job), error)
                return _best_of(error)
        return self._read_twice(prepared, prompts, job, may_hand_over)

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

    def _read_twice(
        self, prepared: Prepared, prompts: tuple[str, ...], job: Job, may_hand_over: bool
    ) -> Page:
        """The CPU reads while the model does. It is done first, and may make the model needless."""
        image, patience_s = prepared.image, job.options.patience_s
        until = time.monotonic() + patience_s if may_hand_over and patience_s else None
        with job.call.branch() as first, job.call.branch() as second:
            reading = Task(lambda: self._model_page(prepared, prompts, job.under(first))).start()
            try:
                cpu = read_on_cpu(image, job)
            except OcrError as error:
                return _result(reading).noting(f"Not checked against the CPU backend: {error}")
            if opinion.is_textless(cpu):
                return cpu
            if may_hand_over and opinion.is_code(cpu) and image.kind != "pdf":
                return cpu
            if cpu.turns and not cpu.unread:
                first.cancel()
                upright = prepare(image, job, requests.is_unlimited(self._settings), cpu.turns)
                reading = Task(
                    lambda: self._model_page(upright, prompts, job.under(second))
                ).start()
            if not reading.wait(until):
                return cpu.noting(
                    f"The model took over {patience_s:g} s, so the CPU backend read it."
                )
            try:
                page = reading.result()
            except OcrError as error:
                if may_hand_over and not (cpu.unread and _has_text(error)):
                    return _handed_over(cpu, error)
                page = _best_of(error)
            return opinion.with_omissions(page, cpu)

    def _model_page(self, prepared: Prepared, prompts: tuple[str, ...], job: Job) -> Page:
        traits = self._loaded(job)
        conversation = Conversation(self._server, traits, self._settings)

        def transcribe(piece: Piece, call: Call) -> Reply:
            with self._slot(traits, call):
                return conversation.transcribe(piece.data, prompts, job.under(call))

        replies = list(in_order(transcribe, prepared.pieces, self._slots(traits), job.call))
        blocks = [
            _within(block, prepared.size)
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
            raise _FaultyError(f"{what}.", page.noting(f"{what}: {kept}the text is incomplete."))
        if prepared.blank is None and may_be_transparent(prepared.pieces[0].data):
            raise needs_setup(f"{what}. It cannot see through transparency without the worker.")
        raise OcrError(f"{what}. Try a region of the image, or backend rapidocr.")

    def _loaded(self, job: Job) -> Traits:
        until = time.monotonic() + job.config.timeout_s
        while (traits := self._server.traits(job.call)).loading:
            if time.monotonic() > until:
                raise self._server.refusal({"error": "Loading model"})
            job.call.progress("Waiting for the model to load")
            job.call.sleep(0.25)
        return self._checked(traits)

    @contextmanager
    def _slot(self, traits: Traits, call: Call) -> Iterator[None]:
        """Queue here and not at the server, where the wait would count against the time limit."""
        with self._changed:
            while self._busy >= self._slots(traits):
                call.check()
                self._changed.wait(0.1)
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify()


def _within(block: Block, size: tuple[int, int]) -> Block:
    """Keep a box off the padding."""
    return replace(block, box=block.box and Box(*map(min, block.box, size * 2)))


def _has_text(error: OcrError) -> bool:
    return isinstance(error, _FaultyError)


def _best_of(error: OcrError) -> Page:
    if isinstance(error, _FaultyError):
        return error.page
    raise error


def _result(reading: Task[Page]) -> Page:
    try:
        return reading.result()
    except OcrError as error:
        return _best_of(error)


def _handed_over(cpu: Page, error: OcrError) -> Page:
    return cpu.noting(f"Read by the CPU backend, because the model failed: {error}")
