"""Run the product as its users do: the command line, and the MCP server over its pipes."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
#: Other people's files, which are not part of this repository.
OUTSIDE = Path(os.environ.get("OCR_TEST_DATA") or ROOT.parent / "shared/data")
# -S leaves only the standard library importable.
CLI = [sys.executable, "-S", str(ROOT / "ocr_posted.py")]
SERVER = [sys.executable, "-S", str(ROOT / "mcp/server.py")]
PATIENCE_S = 120


def cli(*arguments, status=0, program=CLI, **options):
    done = subprocess.run(
        [*program, *map(str, arguments)],
        **{"capture_output": True, "encoding": "utf-8", "timeout": 600, **options},
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


class Client:
    def __init__(self, name="tests", version="1", program=SERVER, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(program, **pipes, **options)
        self.messages, self._replies = [], defaultdict(queue.SimpleQueue)
        self._ids, self._lock = itertools.count(1), threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        info = {"name": name, "version": version}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=info)

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                message = json.loads(line)
                self.messages.append(message)
                if "method" not in message:
                    self._queue(None if isinstance(message, list) else message["id"]).put(message)

    def _queue(self, identifier):
        with self._lock:
            return self._replies[identifier]

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def reply(self, identifier):
        return self._queue(identifier).get(timeout=PATIENCE_S)

    def begin(self, method, **params):
        identifier = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": identifier, "method": method, "params": params})
        return identifier

    def request(self, method, **params):
        return self.reply(self.begin(method, **params))["result"]

    def start(self, tool, meta=None, **arguments):
        arguments = json.loads(json.dumps(arguments, default=str))
        return self.begin("tools/call", name=tool, arguments=arguments, _meta=meta or {})

    def cancel(self, identifier):
        params = {"requestId": identifier}
        self.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})

    def texts(self, identifier, fails=False):
        result = self.reply(identifier)["result"]
        assert result["isError"] == fails, result
        return [block["text"] for block in result["content"]]

    def call(self, tool, **arguments):
        return self.texts(self.start(tool, **arguments))

    def error(self, tool, **arguments):
        (message,) = self.texts(self.start(tool, **arguments), fails=True)
        return message

    def ocr(self, target, **arguments):
        return self.call("ocr_image", target=target, **arguments)

    def fetch(self, url, **arguments):
        return self.call("fetch_content", url=url, **{"maxChars": 40_000, **arguments})

    def progress(self):
        return [message["params"]["message"] for message in self.messages if "method" in message]

    def close(self):
        """Return what the server wrote to standard error."""
        self.process.stdin.close()
        self.process.wait(10)
        with self.process.stderr as stream:
            return stream.read()


def eventually(condition, timeout_s=30):
    until = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < until, "the condition never held"
        time.sleep(0.01)
    return value


def processes():
    """Return the parent and the command of each living process."""
    listing = subprocess.check_output(["ps", "-Awwo", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in listing.splitlines())
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if state[0] != "Z"}


def children(pid, word=""):
    return [child for child, (up, args) in processes().items() if up == pid and word in args]
