"""Keep processes that answer one JSON line with another: started on demand, stopped when idle.

Callers take turns in order of arrival, one request each, so a long document cannot hold up an
image, and a crash or a hang costs only the request that was being worked on. While one request
takes long, another caller may be given a spare process.
"""

import itertools
import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..call import Call, Task
from ..errors import OcrError, UnavailableError
from ..schema import Json
from .children import MAX_OUTPUT_BYTES, Child

#: Finishing a short cancelled request is cheaper than starting a new process.
CANCEL_GRACE_S = 0.7


class Pool:
    def __init__(
        self,
        name: str,
        start: Callable[[], Child],
        idle_s: float,
        size: int = 1,
        spare_after_s: float = math.inf,
    ) -> None:
        self._name, self._start, self._idle_s, self._size = name, start, idle_s, size
        self._spare_after_s = spare_after_s
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        self._idle: list[tuple[Child, float]] = []
        #: For each request that is being worked on, whose it is and when it began.
        self._busy: dict[object, tuple[Call, float]] = {}
        self._holds = 0
        self._reaping = self._closed = False
        self._ids = itertools.count(1)

    def request(self, message: Json, call: Call, timeout_s: float, data: bytes = b"") -> Json:
        """Return the reply's `result`. `data` follows the line, for a process that expects it."""
        message = {"id": str(next(self._ids)), **message}
        with self._turn(call) as child:
            child.send(json.dumps(message).encode() + b"\n", data)
            reading = Task(lambda: _reply(child, message["id"])).start()
            until = time.monotonic() + timeout_s
            while not reading.wait(min(until, time.monotonic() + 0.05)):
                if call.cancelled:
                    until = min(until, time.monotonic() + CANCEL_GRACE_S)
                if time.monotonic() >= until:
                    child.end()
                    call.check()
                    raise OcrError(
                        f"{self._name} did not answer within {timeout_s:g} s and was stopped. Try "
                        "again, or raise timeoutMs in config.json."
                    )
            if (reply := reading.result()) is None:
                child.end(grace_s=0.2)
                raise OcrError(
                    f"{self._name} stopped without answering ({child.last_words()}). Try again: "
                    "the next call starts a new one."
                )
        call.check()
        if reply.get("ok") is True and isinstance(result := reply.get("result"), dict):
            return result
        error = reply.get("error")
        if not isinstance(error, dict):
            error = {"message": error or f'{self._name} gave neither a "result" nor an "error".'}
        kind = UnavailableError if error.get("unavailable") else OcrError
        raise kind(str(error.get("message"))[:2000])

    @contextmanager
    def _turn(self, call: Call) -> Iterator[Child]:
        ticket = object()
        with call.on_cancel(self._wake), self._changed:
            self._queue.append(ticket)
            try:
                while self._queue[0] is not ticket or len(self._busy) >= self._size:
                    call.check()
                    if (left_s := self._until_spare(call)) <= 0:
                        break
                    self._changed.wait(min(left_s, threading.TIMEOUT_MAX))
                call.check()
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
            self._busy[ticket] = call.trunk, time.monotonic()
            child = self._idle.pop()[0] if self._idle else None
        try:
            if child and not child.running:
                _retire(child)
                child = None
            child = child or self._start()
            yield child
        finally:
            with self._changed:
                del self._busy[ticket]
                if child:
                    self._rest(child)
                self._changed.notify_all()

    def _until_spare(self, call: Call) -> float:
        """A long document's own next page does not get the spare, or it would hold both."""
        if len(self._busy) != self._size or any(
            own is call.trunk for own, _ in self._busy.values()
        ):
            return math.inf
        return (
            max(since for _, since in self._busy.values()) + self._spare_after_s - time.monotonic()
        )

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the processes between the requests of one operation, however short the idle time."""
        with self._changed:
            self._holds += 1
        try:
            yield
        finally:
            with self._changed:
                self._holds -= 1
                self._changed.notify_all()

    def _rest(self, child: Child) -> None:
        self._idle.append((child, time.monotonic()))
        if not self._reaping:
            self._reaping = True
            Task(self._reap).start()

    def _reap(self) -> None:
        with self._changed:
            while self._idle:
                child, since = self._idle[0]
                left_s = since + self._idle_s - time.monotonic()
                if child.running and (
                    left_s > 0 or self._queue or (self._holds and not self._closed)
                ):
                    self._changed.wait(left_s if left_s > 0 else 1)
                else:
                    _retire(self._idle.pop(0)[0])
                    self._changed.notify_all()
            self._reaping = False

    def close(self) -> None:
        """Let the requests that were already made finish, then stop the processes."""
        with self._changed:
            self._idle_s, self._closed = 0, True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not (self._busy or self._queue or self._idle))


def _retire(child: Child) -> None:
    child.end(grace_s=0.5)
    child.output.close()


def _reply(child: Child, identifier: str) -> Json | None:
    """Return the answer to a request, passing over whatever else the program prints."""
    while line := child.output.readline(MAX_OUTPUT_BYTES):
        try:
            reply = json.loads(line)
        except UnicodeDecodeError as error:
            raise OcrError("The backend's reply is not UTF-8. Make it write UTF-8.") from error
        except ValueError:
            continue
        if isinstance(reply, dict) and str(reply.get("id")) == identifier:
            return reply
    return None
