"""Fetch the sizes of PP-OCR that RapidOCR's wheel lacks."""

from __future__ import annotations

import hashlib
import os
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import yaml

from .errors import InputError
from .networks import rapidocr_folder


def download(size: str, cache: Path) -> None:
    """The wheel lists their addresses and checksums."""
    for role in ("det", "rec"):
        name = f"PP-OCRv6_{role}_{size}.onnx"
        if not any((folder / name).exists() for folder in (rapidocr_folder() / "models", cache)):
            _fetch(role, size, cache / name)


def _fetch(role: str, size: str, path: Path) -> None:
    listing = yaml.safe_load((rapidocr_folder() / "default_models.yaml").read_bytes())
    entry = listing["onnxruntime"]["PP-OCRv6"][role][f"multi_PP-OCRv6_{role}_{size}"]
    url = entry["model_dir"]
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            data = response.read()
    except OSError as error:
        raise InputError(f"Cannot download {url} ({error}). Save it as {path} yourself.") from error
    if hashlib.sha256(data).hexdigest() != entry["SHA256"]:
        raise InputError(f"{url} does not match its checksum. Run setup again.")
    with _replacing(path) as file:
        file.write(data)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_suffix(f".{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Free some space.") from error
    finally:
        partial.unlink(missing_ok=True)
