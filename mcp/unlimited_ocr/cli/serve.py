"""`serve`: become llama-server."""

from ..backends.model import launcher


def serve(arguments: list[str]) -> int:
    return launcher.serve(arguments)
