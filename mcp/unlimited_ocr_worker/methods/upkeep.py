"""Requests that `setup` and `status` make."""

from __future__ import annotations

import sys
from pathlib import Path


def download(content: bytes | Path, *, model: str) -> None:
    from ..downloading import download

    download(model, Path.cwd())


def versions(content: bytes | Path) -> dict[str, str]:
    from importlib.metadata import version

    names = ("rapidocr", "onnxruntime", "pillow", "pypdfium2", "firecrawl-anydoc")
    return {"Python": sys.version.split()[0], **{name: version(name) for name in names}}
