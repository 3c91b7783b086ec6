"""Requests that `setup` and `status` make. Their content is empty."""

from pathlib import Path
from typing import Protocol


class Upkeep(Protocol):
    def download(self, content: bytes | Path, *, model: str) -> None: ...

    def versions(self, content: bytes | Path) -> dict[str, str]: ...
