"""Carry the protocol over standard input and output, with each tool call in its own thread."""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from ..call import Call, Task
from ..crashes import traced
from ..errors import CancelledError, OcrError
from ..schema import Json
from . import protocol
from .protocol import Dispatcher, ProtocolError, error_reply, is_identifier, member
from .tools import Tools

MAX_REQUEST_BYTES = 128 * 2**20
MAX_OPEN_CALLS = 128
HEARTBEAT_S = 5.0  # hosts restart a 60 s timeout at each progress notification
#: Someone who pipes requests in gets the quick answers. Hosts wait 2 s before they kill us.
LAST_CALLS_S = 1.2


class _OpenCall:
    def __init__(self, server: _Server, token: Any) -> None:
        self.call = Call(self.report)
        self.message = "Working"
        self.ended = threading.Event()
        self._server, self._token, self._count = server, token, 0

    def report(self, message: str) -> None:
        self.message = message
        with self._server.lock:
            if is_identifier(self._token) and not (self.ended.is_set() or self.call.cancelled):
                self._count += 1
                params = {"progressToken": self._token, "progress": self._count, "message": message}
                self._server.send(
                    {"jsonrpc": "2.0", "method": "notifications/progress", "params": params}
                )


class _Server:
    def __init__(self, output: BinaryIO, dispatcher: Dispatcher) -> None:
        self.lock = threading.RLock()
        self._output, self._dispatcher = output, dispatcher
        self._open: dict[_OpenCall, Any] = {}

    def send(self, message: Json | list[Json]) -> None:
        line = json.dumps(message, separators=(",", ":")).encode() + b"\n"
        with self.lock, suppress(OSError):  # the host is gone, and input is about to end
            self._output.write(line)
            self._output.flush()

    def receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except ValueError, RecursionError:
            self.send(error_reply(None, ProtocolError(protocol.PARSE_ERROR, "Not valid JSON")))
            return
        batch = isinstance(message, list) and bool(message)
        started = [self._start(one) for one in (message if batch else [message])]

        def finish() -> None:
            replies = [reply for task, _ in started if (reply := task.result())]
            if replies:
                self.send(replies if batch else replies[0])
            for _, open_call in started:
                self._open.pop(open_call, None)

        if all(task.wait(0) for task, _ in started):
            finish()
        else:
            Task(finish).start()

    def _start(self, message: Any) -> tuple[Task[Json | None], _OpenCall]:
        params = member(message, "params")
        open_call = _OpenCall(self, member(params, "_meta").get("progressToken"))
        task = Task(lambda: self._answer(message, open_call))
        method = message.get("method") if isinstance(message, dict) else None
        if method == "notifications/cancelled":
            for other, identifier in self._open.copy().items():
                if identifier == params.get("requestId"):
                    other.call.cancel()
        if method == "tools/call" and is_identifier(message.get("id")):
            if len(self._open) < MAX_OPEN_CALLS:
                self._open[open_call] = message["id"]
                return task.start(), open_call
            busy = f"{MAX_OPEN_CALLS} calls are already waiting. Try again when some have ended."
            task = Task(lambda: error_reply(message["id"], _internal(busy)))
        task.run()
        return task, open_call

    def _answer(self, message: Any, open_call: _OpenCall) -> Json | None:
        try:
            with traced():
                reply = self._dispatcher.answer(message, open_call.call)
        except CancelledError:
            reply = None
        except OcrError as error:  # a bug must cost one call, not the session
            reply = error_reply(message["id"], _internal(str(error)))
        with self.lock:
            open_call.ended.set()
        return None if open_call.call.cancelled else reply

    def keep_alive(self) -> None:
        while True:
            time.sleep(HEARTBEAT_S)
            for open_call in self._open.copy():
                open_call.report(open_call.message)

    def drain(self, duration_s: float) -> None:
        until = time.monotonic() + duration_s
        while self._open and time.monotonic() < until:
            time.sleep(0.005)
        for open_call in self._open.copy():
            open_call.call.cancel()


def _internal(message: str) -> ProtocolError:
    return ProtocolError(protocol.INTERNAL_ERROR, message)


def _lines(server: _Server) -> Iterator[bytes]:
    while line := sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1):
        if len(line) > MAX_REQUEST_BYTES:
            # Clients write the id first or last, and would wait for ever for a reply without it.
            ends = line[:200], line[-200:]
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(2**20)
                ends = ends[0], (ends[1] + line)[-200:]
            limit = f"The request is over {MAX_REQUEST_BYTES >> 20} MB. Pass the file's path."
            error = ProtocolError(protocol.BAD_REQUEST, limit)
            server.send(error_reply(_identifier_in(b"".join(ends)), error))
        elif not line.isspace():
            yield line


def _identifier_in(text: bytes) -> Any:
    import re

    found = re.search(rb'"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[\w.:-]*")', text)
    return json.loads(found[1]) if found else None


def serve() -> None:
    # The protocol gets a private descriptor, so that a stray print cannot corrupt it.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tools = Tools()
    server = _Server(output, Dispatcher(tools))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Task(server.keep_alive).start()
    try:
        with suppress(KeyboardInterrupt):
            for line in _lines(server):
                server.receive(line)
            server.drain(LAST_CALLS_S)
    finally:
        server.drain(0)
        tools.close()
    os._exit(0)  # a thread may hold the lock of a pipe that nobody reads
