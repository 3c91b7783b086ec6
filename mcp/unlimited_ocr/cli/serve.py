"""`serve`: become llama-server."""

from __future__ import annotations

from ..backends.model import launcher


def serve(arguments: list[str]) -> int:
    return launcher.serve(arguments)
