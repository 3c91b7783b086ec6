"""Read many files at once. With an output folder, a rerun skips what is already done."""

from __future__ import annotations

import glob
import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..call import Call, in_order
from ..errors import OcrError
from ..home import writing
from ..job import Job
from ..pipeline.reading import read_inputs
from ..pipeline.result import Result, failure
from ..sources.caller import caller_in_shell
from ..sources.finding import find_inputs
from ..sources.inputs import stamp
from ..sources.kinds import known_extensions
from ..sources.targets import is_url, to_path
from .console import progress, say, show
from .output import suffix, text_of, write_result

JOURNAL = ".ocr-posted.jsonl"
BAR_CHARS = 24


class _Journal:
    """Which output belongs to which input, and how that stood. Lines are only ever appended."""

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._suffix = folder, suffix(job)
        self._recipe = repr(
            replace(job.options, password=None, backend=job.options.backend or job.config.backend)
        )
        self._entries: dict[str, tuple[str, object]] = {}
        self._lock = threading.Lock()
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / JOURNAL).touch()
            for line in (folder / JOURNAL).read_bytes().splitlines():
                with suppress(ValueError):  # a line that a kill cut short
                    key, name, state = json.loads(line)
                    self._entries[key] = name, state
        self._taken = {name.casefold() for name, _ in self._entries.values()}

    def _key(self, target: str) -> str:
        return (target if is_url(target) else os.path.realpath(target)) + self._suffix

    def state(self, target: str) -> object:
        return [self._recipe, *stamp(Path(target))]

    def claim(self, target: str, wanted: str) -> Path:
        """Return the input's output path, which is no other input's and no file of the user's."""
        key = self._key(target)
        if key not in self._entries:
            name, number = wanted + self._suffix, 1
            while name.casefold() in self._taken or os.path.lexists(self._folder / name):
                number += 1
                name = f"{wanted}-{number}{self._suffix}"
            self._taken.add(name.casefold())
            self.record(target, None, name)
        return self._folder / self._entries[key][0]

    def is_done(self, target: str) -> bool:
        name, state = self._entries[self._key(target)]
        return state == self.state(target) and (self._folder / name).exists()

    def record(self, target: str, state: object, name: str | None = None) -> None:
        key = self._key(target)
        with self._lock, writing(self._folder), (self._folder / JOURNAL).open("a") as file:
            self._entries[key] = name or self._entries[key][0], state
            file.write(f"\n{json.dumps([key, *self._entries[key]])}")


def read_batch(targets: list[str], job: Job, output: Path | None) -> int:
    names = dict(_expand(targets, job))
    journal = _Journal(output, job) if output else None
    paths = (
        {target: journal.claim(target, name) for target, name in names.items()} if journal else {}
    )
    pending = [target for target in names if not (journal and journal.is_done(target))]
    finished: list[bool] = []

    def read(target: str, call: Call) -> Result:
        state = journal and journal.state(target)
        try:
            result = read_inputs(
                find_inputs(target, caller_in_shell(), job.with_call(call)), job.with_call(call)
            )[0]
            if journal:
                write_result(result, paths[target])
                journal.record(target, state if result.complete else None)
                result.text = ""
        except OcrError as error:
            result = failure(target, OcrError(str(error).removeprefix(f"Cannot read {target}: ")))
        finished.append(result.complete)
        bar = "#" * (BAR_CHARS * len(finished) // len(pending))
        progress(f"[{bar:-<{BAR_CHARS}}] {len(finished)}/{len(pending)}")
        return result

    for result in in_order(read, pending, job.backend.concurrency(job), job.call):
        if not journal or result.notes:
            say(result.header())
        if not journal and not result.failed:
            title = f"<!-- {replace(result, facts=[], notes=[]).header()} -->\n\n"
            show(text_of(result) if result.frame is not None else f"{title}{result.text}\n")
    skipped = f", {len(names) - len(pending)} already done" if len(pending) < len(names) else ""
    say(f"{finished.count(True)} read, {finished.count(False)} failed{skipped}.")
    return int(not all(finished))


def _expand(targets: list[str], job: Job) -> Iterator[tuple[str, str]]:
    """Yield each input, and the name that its output should have."""
    extensions = known_extensions(job.config)
    for target in targets:
        path = to_path(target)
        if is_url(target):
            yield (
                target,
                "".join(c if c.isalnum() or c in ".-" else "_" for c in target.split("//")[1])[
                    :100
                ],
            )
        elif path.is_dir():
            found = sorted(file for file in _walk(path) if file.suffix.lower() in extensions)
            if not found:
                raise OcrError(
                    f"{path} holds no images or documents. Pass a folder that does, or a file."
                )
            yield from ((_unmistakable(file), str(file.relative_to(path))) for file in found)
        else:  # Windows shells leave patterns to the program
            matches = [] if path.exists() else sorted(map(Path, glob.glob(target)))
            yield from ((_unmistakable(file), file.name) for file in matches or [path])


def _unmistakable(path: Path) -> str:
    return str(path) if path.suffix or path.is_absolute() else os.path.join(".", path)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Office keeps `~$name` beside an open file, and macOS `._name` beside a copied one.
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))
