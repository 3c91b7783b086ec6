"""Start child processes, and see that none of them, and no temporary file, outlives this one."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..call import Call, Task
from ..errors import OcrError, UnavailableError, reason
from ..home import create, private_folder, writing
from . import sweeper
from .groups import CHILD_FLAGS, DETACHED_FLAGS, kill_switch

MAX_OUTPUT_BYTES = 256 * 2**20

_PIPES: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
_children: set[Child] = set()
_lock = threading.Lock()
_sweeper: subprocess.Popen[bytes] | None = None


class Child:
    """A process with pipes of its own and, with its descendants, a process group of its own."""

    def __init__(
        self, argv: Sequence[str], *, ours: bool = False, shell: bool = False, **options: Any
    ) -> None:
        """`ours` marks a program that exits at the end of its input, whatever it is doing.

        With `shell`, `argv` holds one line, which the system's shell gets as it is.
        """
        try:
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                argv[0] if shell else argv,
                shell=shell,
                start_new_session=True,
                creationflags=CHILD_FLAGS,
                **(_PIPES | options),
            )
        except (OSError, ValueError) as error:
            raise UnavailableError(
                f"Cannot start {argv[0]}: {reason(error)}. Install it, or correct its path in "
                "config.json."
            ) from error
        assert self._process.stdin and self._process.stdout
        self.input, self.output = self._process.stdin, self._process.stdout
        self._kill = kill_switch(self._process)
        self._swept = not ours and sys.platform != "win32"  # there, the system sees to it
        self._complaints = b""
        self._listening = Task(self._listen).start()
        _children.add(self)
        if self._swept:
            _entrust("+", self._process.pid)

    def _listen(self) -> None:
        if stream := self._process.stderr:
            with stream:
                while chunk := os.read(stream.fileno(), 65536):
                    self._complaints = (self._complaints + chunk)[-2000:]

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        if self in _children:
            self._kill()

    def send(self, *parts: bytes, last: bool = False) -> None:
        """Write from another thread: a child that does not read must not block its caller."""

        def write() -> None:
            with suppress(OSError, ValueError):
                self.input.writelines(parts)
                self.input.close() if last else self.input.flush()

        Task(write).start()

    def end(self, grace_s: float = 0) -> int:
        """Stop the process and free its pipes. Return its exit status."""
        if grace_s:
            self.send(last=True)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_s)
        self.kill()
        _children.discard(self)
        if self._swept:
            _entrust("-", self._process.pid)
        status = self._process.wait()
        with suppress(OSError):
            self.input.close()
        return status

    def last_words(self) -> str:
        """Say how an ended process ended."""
        self._listening.wait(time.monotonic() + 0.5)
        said = " ".join(self._complaints.decode(errors="replace").split())[-400:]
        status = self._process.returncode
        return (f"signal {-status}" if status < 0 else f"status {status}") + (said and f": {said}")


def run(
    argv: Sequence[str],
    call: Call,
    timeout_s: float,
    data: bytes = b"",
    env: Mapping[str, str] | None = None,
    shell: bool = False,
) -> bytes:
    """Run a program to its end and return what it printed. Failure is an error."""
    child = Child(argv, shell=shell, env={**os.environ, **(env or {})})
    name = "The shell" if shell else os.path.basename(argv[0])
    try:
        with call.on_cancel(child.kill):
            child.send(data, last=True)
            reading = Task(lambda: _read_all(child)).start()
            finished = reading.wait(time.monotonic() + timeout_s)
    except BaseException:
        child.end()
        raise
    status = child.end(grace_s=1 if finished else 0)
    call.check()
    if not finished:
        raise OcrError(f"{name} took over {timeout_s:g} s. Raise timeoutMs in config.json.")
    if status:
        raise OcrError(f"{name} failed ({child.last_words()}).")
    return reading.result()


def _read_all(child: Child) -> bytes:
    with child.output:
        data = child.output.read(MAX_OUTPUT_BYTES + 1)
    if len(data) > MAX_OUTPUT_BYTES:
        raise OcrError(f"The program printed over {MAX_OUTPUT_BYTES >> 20} MB. Check its command.")
    return data


def stop_all() -> None:
    for child in _children.copy():
        child.kill()


@contextmanager
def temporary_file(data: bytes, extension: str) -> Iterator[Path]:
    """Yield a private file, for a program that can only be given a path."""
    path = private_folder("tmp") / (os.urandom(8).hex() + extension)
    _entrust("+", str(path))
    try:
        with writing(path):
            create(path, data, 0o600)
        yield path
    finally:
        with suppress(OSError):
            path.unlink()
            _entrust("-", str(path))


def _entrust(sign: str, what: int | str) -> None:
    global _sweeper
    with _lock, suppress(OSError):
        if not _sweeper:
            _sweeper = subprocess.Popen(
                [sys.executable, "-I", "-S", sweeper.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=DETACHED_FLAGS,
            )
        assert _sweeper.stdin
        os.write(_sweeper.stdin.fileno(), f"{sign}{json.dumps(what)}\n".encode())
