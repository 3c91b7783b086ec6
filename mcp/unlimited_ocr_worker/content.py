"""The content of a request: bytes that came over the pipe, or the path of a file."""

from __future__ import annotations

from pathlib import Path

from .errors import InputError


def for_library(content: bytes | Path) -> str | bytes:
    """Return the path if there is one, for a library that reads a large file piece by piece."""
    return str(content) if isinstance(content, Path) else content


def read(content: bytes | Path) -> bytes:
    try:
        return content.read_bytes() if isinstance(content, Path) else content
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the file and try again.") from error
