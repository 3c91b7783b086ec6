"""A folder of outputs, in which only what we wrote, and nobody has changed since, is replaced.

Its journal has a JSON line for each write: the input's key, the output's name, how the input and
the options stood (null unless all was read), and the output's SHA-256. The last line for a key
holds. A line may lack the SHA-256, and its output is then taken for the user's.
"""

import hashlib
import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import UsageError
from ..home import write_atomically, writing
from ..pipeline.result import Result
from .output import file_content

JOURNAL = ".ocr-posted.jsonl"


class _Entry(NamedTuple):
    name: str
    state: object = None
    digest: str | None = None


class OutputFolder:
    def __init__(self, folder: Path, suffix: str) -> None:
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"-o must be a folder here, and {folder} is a file. Try: -o out/")
        self._folder, self._suffix = folder, suffix
        self._entries: dict[str, _Entry] = {}
        self._wanted: dict[str, str] = {}
        self._lock = threading.Lock()
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / JOURNAL).touch()
            lines = (folder / JOURNAL).read_bytes().splitlines()
        for line in lines:
            with suppress(ValueError, TypeError):  # a line that a kill cut short
                key, *values = json.loads(line)
                entry = _Entry(*values)
                # The folder may have come from anyone, so its journal must not lead out of it.
                if not Path(entry.name).anchor and ".." not in Path(entry.name).parts:
                    self._entries[key] = entry
        self._taken = {entry.name.casefold() for entry in self._entries.values()}

    def claim(self, source: str, wanted: str) -> None:
        """Give an input a name for its output, which is no other's and no file of the user's."""
        key = source + self._suffix
        self._wanted[key] = wanted
        if key not in self._entries:
            self._record(key, _Entry(self._free_name(wanted)))

    def is_done(self, source: str, state: object) -> bool:
        entry = self._entries[source + self._suffix]
        return entry.state == state and (self._folder / entry.name).exists()

    def write(self, source: str, result: Result, state: object = None) -> str | None:
        """Return what the user must be told, if a file of theirs was in the way."""
        key, data, note = source + self._suffix, file_content(result), None
        digest = hashlib.sha256(data).hexdigest()
        with self._lock:
            entry = self._entries[key]
            path = self._folder / entry.name
            if os.path.lexists(path) and _digest(path) not in (digest, entry.digest or digest):
                kept, entry = path, _Entry(self._free_name(self._wanted[key]))
                path = self._folder / entry.name
                note = f"Kept {kept}, which may have your edits. The new text is in {path}."
            write_atomically(path, data)
            self._record(key, _Entry(entry.name, state if result.complete else None, digest))
        return note

    def _free_name(self, wanted: str) -> str:
        name, number = wanted + self._suffix, 1
        while name.casefold() in self._taken or os.path.lexists(self._folder / name):
            number += 1
            name = f"{wanted}-{number}{self._suffix}"
        self._taken.add(name.casefold())
        return name

    def path_of(self, source: str) -> Path:
        return self._folder / self._entries[source + self._suffix].name

    def _record(self, key: str, entry: _Entry) -> None:
        self._entries[key] = entry
        with writing(self._folder), (self._folder / JOURNAL).open("a") as file:
            file.write(f"\n{json.dumps([key, *entry])}")


def _digest(path: Path) -> str | None:
    with suppress(OSError):
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return None
