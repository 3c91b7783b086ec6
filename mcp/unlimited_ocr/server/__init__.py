"""The MCP server: `stdio` moves lines, `protocol` answers them, `tools` says what can be called."""

MAX_URLS = 10


def main() -> None:
    from .stdio import serve

    serve()
