"""Get one trustworthy reply for one image: stop loops, retry what can be, and say what is wrong."""

import time
from contextlib import closing
from dataclasses import dataclass

from ...config import Settings
from ...job import Job
from ..preparing import Piece
from . import markup, requests
from .loops import LoopGuard
from .server import Server, ServerInfo

PROGRESS_S = 2
FAULTS = {
    "loop": "began to repeat itself",
    "length": "ran out of tokens",
    "empty": "returned no text",
}


@dataclass(frozen=True)
class Reply:
    raw: str
    #: `raw` without its repeats.
    good: str
    #: None, or a key of `FAULTS`, or the reason that the server gave for stopping early.
    fault: str | None


@dataclass(frozen=True)
class Transcriber:
    server: Server
    info: ServerInfo
    settings: Settings

    def transcribe(self, image: Piece, prompts: tuple[str, ...], job: Job) -> Reply:
        """Decoding is greedy, so a second try must change the prompt or the sampler."""
        until = time.monotonic() + job.config.timeout_s
        for prompt in prompts:
            reply = self._ask(image, prompt, False, job, until)
            if reply.fault != "empty":
                break
        if reply.fault == "loop":
            job.call.progress("The model began to repeat itself; trying again")
            second = self._ask(image, prompt, True, job, until)
            if not second.fault or len(second.good) > len(reply.good):
                return second
        return reply

    def _ask(self, image: Piece, prompt: str, strict: bool, job: Job, until: float) -> Reply:
        url, body = requests.build(
            self.server, self.info, self.settings, image.data, prompt, strict
        )
        job.call.progress("Waking the model" if self.info.sleeping else "The model is reading")
        guard, pieces, ending, good_chars = LoopGuard(image.box.height), [], None, None
        told = time.monotonic()
        with closing(self.server.stream(url, body, job.call, until)) as stream:
            for text, finish in stream:
                pieces.append(text)
                ending = finish or ending
                if (good_chars := guard.feed(text, final=bool(finish))) is not None:
                    break  # hanging up frees the server's slot
                if time.monotonic() > told + PROGRESS_S:
                    told = time.monotonic()
                    job.call.progress(f"The model has written {len(pieces)} tokens")
        raw = "".join(pieces)
        if good_chars is None and ending == "length":
            good_chars = guard.doubted_from  # repeats that fill the whole reply were a loop
        if good_chars is not None:
            return Reply(raw, raw[:good_chars], "loop")
        if ending != "stop":
            return Reply(raw, raw, ending)
        written = not all(map(markup.is_placeholder, markup.parse(raw, None)))
        return Reply(raw, raw, None if written else "empty")
