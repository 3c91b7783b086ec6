"""A user's own engine, behind the JSONL protocol."""

import json
import os
import shutil
from dataclasses import replace
from typing import cast

from ..config import Settings
from ..errors import OcrError, UnavailableError
from ..job import Health, Image, Job
from ..page import Page
from ..processes.children import Child, temporary_file
from ..processes.jsonl import Pool
from ..sources.kinds import IMAGES, sniff
from ..worker.messages.pages import WirePage, page_from_wire
from .preparing import prepare_upright


class Command:
    def __init__(self, name: str, settings: Settings, processes: int) -> None:
        self._name, self._settings = name, settings
        self._program: str = os.path.expanduser(settings["command"])
        self._pool = Pool(f"The backend {name}", self._start, settings["idleTimeoutMs"] / 1000)

    def _start(self) -> Child:
        env = {**os.environ, **self._settings.get("env", {})}
        return Child([self._program, *self._settings.get("args", ())], env=env)

    def concurrency(self, job: Job) -> int:
        return 2

    def read(self, image: Image, job: Job) -> Page:
        prepared = prepare_upright(image, job)
        data = prepared.pieces[0].data
        with temporary_file(data, IMAGES[sniff(data) or "png"][0]) as path:
            request = {"method": "recognize", "imagePath": str(path)}
            result = self._pool.request(request, job.call, job.config.timeout_s)
        try:
            if "text" not in result and "blocks" not in result:
                raise KeyError("text")
            page = page_from_wire(cast(WirePage, result))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise OcrError(
                f"The backend {self._name} gave a malformed result ({error!r}). It must have "
                '"text", or "blocks" that each have "text" and a "polygon".'
            ) from error
        raw = json.dumps(result, ensure_ascii=False)
        return prepared.restore(replace(page, raw=raw), self._name)

    def health(self, job: Job) -> Health:
        if not (found := shutil.which(self._program)):
            raise UnavailableError(f"{self._program} is not a program. Correct it in config.json.")
        return Health(found)

    def close(self) -> None:
        self._pool.close()
