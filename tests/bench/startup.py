"""From spawn to `tools/list`, beside a trivial server on the official SDK."""

import sys
from statistics import median

from rigs.product import SERVER, Client

from .measuring import peak_mb, table, timed

TRIVIAL = """
from mcp.server import MCPServer
server = MCPServer("trivial")
@server.tool()
def echo(text: str) -> str:
    return text
server.run()
"""


def _start(program):
    def listed():
        client = Client(program=program)
        client.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        assert client.request("tools/list")["tools"]
        return client

    seconds, client = timed(listed)
    memory_mb = peak_mb(client.process.pid)
    client.close()
    return seconds * 1000, memory_mb


def run(options):
    programs = {"this": [sys.executable, SERVER[-1]], "SDK": [sys.executable, "-c", TRIVIAL]}
    runs = zip(*([_start(program) for program in programs.values()] for _ in range(15)))
    ours, theirs = ([median(column) for column in zip(*own)] for own in runs)
    table(
        ("", "ms", "peak, MB"),
        *((name, *figures) for name, figures in zip(programs, (ours, theirs))),
        ("ratio", *(b / a for a, b in zip(ours, theirs))),
    )
