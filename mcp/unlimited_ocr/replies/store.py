"""Keep results under a `responseId`: documents and web pages on disk, images only in memory."""

import json
import os
import re
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import OcrError
from ..home import home, private_folder, write_atomically
from ..pipeline.result import Result
from ..schema import Json

FORMAT_VERSION = 2
MAX_AGE_S = 7 * 86_400
MAX_ENTRIES = 200
MAX_BYTES = 64 * 2**20
MAX_REMEMBERED_CHARS = 64 * 2**20
ABANDONED_S = 3600  # a partial file this old has no writer


class Store:
    def __init__(self) -> None:
        self._remembered: dict[str, list[Result]] = {}
        self._lock = threading.Lock()

    def keep(self, results: list[Result]) -> str:
        results = [replace(result, call_notes=[]) for result in results]
        identifier = (len(results) == 1 and results[0].key) or os.urandom(8).hex()
        if all(result.storable or result.failed for result in results):
            with suppress(OcrError):  # with a full disk, paging still works until the server stops
                if _write(identifier, results):
                    return identifier
        with self._lock:
            kept = self._remembered
            kept[identifier] = results
            while len(kept) > MAX_ENTRIES or (
                len(kept) > 1 and _chars(kept) > MAX_REMEMBERED_CHARS
            ):
                del kept[next(iter(kept))]
        return identifier

    def find(self, identifier: str) -> list[Result] | None:
        if results := self._remembered.get(identifier):
            return results
        if not re.fullmatch("[0-9a-f]{16}", identifier):
            return None
        path = home() / "store" / f"{identifier}.json"
        with suppress(OSError, ValueError, KeyError, TypeError):
            if time.time() - path.stat().st_mtime < MAX_AGE_S:
                entry = json.loads(path.read_bytes())
                old = entry["version"] == 1
                return [Result(**(_from_format_1(r) if old else r)) for r in entry["results"]]
            path.unlink()
        return None


def _from_format_1(stored: Json) -> Json:
    """JSON was kept as text, a block on each line. That text stays, so that its offsets hold."""
    frame, marks = stored.pop("frame", None), stored.pop("marks", [])
    stored.pop("remarks", None)
    if frame is not None:
        lines = re.finditer(".+", stored["text"])
        stored |= {"members": frame, "blocks": [(m.start(), json.loads(m[0])) for m in lines]}
    return stored | {"page_starts": marks}


def _chars(kept: dict[str, list[Result]]) -> int:
    return sum(len(result.text) for results in kept.values() for result in results)


def _write(identifier: str, results: list[Result]) -> bool:
    entry = {"version": FORMAT_VERSION, "results": [vars(result) for result in results]}
    data = json.dumps(entry, ensure_ascii=False).encode(errors="replace")
    if len(data) > MAX_BYTES:
        return False
    write_atomically(private_folder("store") / f"{identifier}.json", data, 0o600)
    _prune()
    return True


def entries() -> list[tuple[Path, os.stat_result]]:
    """Return the store's files, newest first. Another server may be deleting them."""
    found = []
    with suppress(OSError):
        for path in (home() / "store").iterdir():
            with suppress(OSError):
                found.append((path, path.stat()))
    return sorted(found, key=lambda entry: -entry[1].st_mtime_ns)


def _prune() -> None:
    count = total_bytes = 0
    for path, status in entries():
        age_s = time.time() - status.st_mtime
        if path.suffix == ".json":
            count, total_bytes = count + 1, total_bytes + status.st_size
            doomed = age_s > MAX_AGE_S or count > MAX_ENTRIES or total_bytes > MAX_BYTES
        else:
            doomed = age_s > ABANDONED_S
        if doomed:
            with suppress(OSError):
                path.unlink()
