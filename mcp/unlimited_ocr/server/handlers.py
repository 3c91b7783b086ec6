"""What the tools do. They know nothing of JSON-RPC beyond who is calling."""

import hashlib
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .. import __version__
from ..call import Call, in_order
from ..config import load_config
from ..crashes import traced
from ..errors import OcrError, UsageError, about_input
from ..job import Job, Options
from ..pipeline.jobs import Jobs
from ..pipeline.reading import read_file, read_inputs, reader_for
from ..pipeline.result import Result, failure
from ..processes.children import stop_all
from ..replies.browsing import browse
from ..replies.fitting import WHOLE, Budget, budget_for, reply
from ..replies.store import FORMAT_VERSION, Store
from ..schema import Json
from ..sources.caller import Caller
from ..sources.finding import find_inputs
from ..sources.inputs import Input, from_path, stamp
from ..sources.kinds import IMAGES
from ..sources.lending import Lender
from ..sources.targets import is_url, to_path
from . import MAX_URLS
from .protocol import Request, member

#: Clients give up at 60 s. This leaves time to finish a reply within 45.
READING_S = 42
FETCHES_AT_ONCE = 3
#: Our plugins pass here what a model has no need to: a posted file's `name`, whether it is the copy
#: that opencode `stored`, the path of its `original`, `patienceMs`, and `whole` for uncut text.
HINTS = "unlimited-ocr/hints"


class Handlers:
    def __init__(self, started_ms: float) -> None:
        self._started_ms = started_ms
        self._jobs, self._store, self._lender = Jobs(), Store(), Lender()

    def run(self, name: str, arguments: Json, request: Request) -> list[str]:
        handler: Callable[[Json, Request], list[str]] = getattr(self, f"_{name}")
        return handler(arguments, request)

    def close(self) -> None:
        stop_all()
        self._lender.close()

    def _ocr_image(self, arguments: Json, request: Request) -> list[str]:
        hints = member(request.meta, HINTS)
        with self._jobs.start(_options(arguments, hints), request.call) as job:
            caller = self._caller(arguments, request)
            sources = find_inputs(arguments.get("target", "latest"), caller, job)
            if "name" in hints:
                label, original = str(hints["name"]), str(hints.get("original") or "")
                posted = bool(hints.get("stored"))
                sources = [
                    replace(s, label=label, original=original, posted=posted) for s in sources
                ]
            read = reader_for(caller, job, self._read)
            results = read_inputs(sources, job, arguments.get("save"), read)
        # A plugin's server is not the model's, so what it keeps in memory is out of reach.
        whole = hints.get("whole") or ("name" in hints and not results[0].storable)
        return self._reply(results, WHOLE if whole else _budget(request))

    def _register_attachment(self, arguments: Json, request: Request) -> list[str]:
        from ..sources.opencode.posts import find_attachment

        caller = self._caller(arguments, request)
        file = find_attachment(arguments["message"], arguments["digest"], caller)
        if "original" in arguments:
            with suppress(OcrError), self._jobs.start(Options(), request.call) as job:
                first_read = find_inputs(arguments["original"], caller, job)[0]
                if first_read.kind in IMAGES and first_read.read() != file.data:
                    self._lender.lend(file.data, first_read.read())
        return [file.target]

    def _fetch_content(self, arguments: Json, request: Request) -> list[str]:
        given = [arguments["url"]] if "url" in arguments else []
        places = list(
            dict.fromkeys(place.strip() for place in [*given, *arguments.get("urls", ())])
        )
        if not 1 <= len(places) <= MAX_URLS:
            raise UsageError(f"Pass `url`, or `urls` with up to {MAX_URLS} in all.")
        errors: list[str] = []

        def fetch(place: str, call: Call) -> Result:
            try:
                with traced():
                    if is_url(place):
                        from ..pipeline.fetching import fetch_url

                        return fetch_url(place, job.with_call(call))
                    return self._read(from_path(to_path(place)), job.with_call(call))
            except OcrError as error:
                errors.append(str(about_input(place, error)))
                return failure(place, error)

        with self._jobs.start(_options(arguments, {}), request.call) as job:
            results = list(in_order(fetch, places, FETCHES_AT_ONCE, request.call))
        if len(errors) == len(places):
            raise OcrError(" ".join(dict.fromkeys(errors)))
        return self._reply(results, _budget(request), arguments.get("maxChars", 4000))

    def _get_search_content(self, arguments: Json, request: Request) -> list[str]:
        return browse(self._store, arguments, _budget(request))

    def _web_search(self, arguments: Json, request: Request) -> list[str]:
        from ..web.searching import search

        return search(arguments, load_config(), request.call, self._store.keep, _budget(request))

    def _read(self, source: Input, job: Job) -> Result:
        """A document that is stored whole, and has not changed, is not read twice."""
        if source.kind in IMAGES:
            return read_file(source, job)
        key = _key(source, job)
        stored = self._store.find(key)
        if stored and stored[0].complete:
            return replace(stored[0], label=source.label)
        result = read_file(source, job)
        return replace(result, key=key if result.complete else "")

    def _reply(self, results: list[Result], budget: Budget, limit: int | None = None) -> list[str]:
        return reply(results, budget, lambda: self._store.keep(results), limit)

    def _caller(self, arguments: Json, request: Request) -> Caller:
        if session := request.meta.get("ai.opencode/sessionID") or request.meta.get("sessionID"):
            return Caller("opencode", 2, str(session))
        if "opencode" not in str(request.client.get("name")).lower():
            return Caller("other")
        version = re.match(r"v?([12])\.", str(request.client.get("version")))
        major = int(version[1]) if version else None
        given = request.params.get("arguments") or {}
        return Caller(
            "opencode", major, arguments.get("session"), "ocr_image", given, self._started_ms
        )


def _options(arguments: Json, hints: Json) -> Options:
    patience_ms = hints.get("patienceMs")
    patience_s = patience_ms / 1000 if isinstance(patience_ms, int) else None
    named_alike = {
        k: arguments[k]
        for k in ("prompt", "format", "pages", "backend", "encoding", "compare")
        if k in arguments
    }
    return Options(
        **named_alike,
        region=tuple(arguments["region"]) if "region" in arguments else None,
        until=time.monotonic() + (patience_s or READING_S),
        patience_s=patience_s,
    )


def _budget(request: Request) -> Budget:
    return budget_for(str(request.client.get("name")))


def _key(source: Input, job: Job) -> str:
    content = source.content
    identity = (
        (str(content), stamp(content))
        if isinstance(content, Path)
        else hashlib.sha256(content).digest()
    )
    asked = replace(job.options, until=None, patience_s=None)
    settings = job.config._replace(web={}), job.worker.installed
    recipe = (__version__, FORMAT_VERSION, identity, asked, settings)
    return hashlib.sha256(ascii(recipe).encode()).hexdigest()[:16]
