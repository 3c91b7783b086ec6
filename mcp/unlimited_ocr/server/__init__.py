"""The MCP server: `stdio` moves lines, `protocol` answers them, `tools` says what can be called."""

from __future__ import annotations

MAX_URLS = 10


def main() -> None:
    from .stdio import serve

    serve()
