"""The core's side of the worker, where all third-party code runs."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..call import Call
from ..config import Settings
from ..crashes import value_of
from ..errors import UnavailableError
from ..home import private_folder
from ..launch import command
from ..processes.children import Child
from ..processes.jsonl import Pool
from .environment import worker_argv, worker_python

if TYPE_CHECKING:
    from .messages import Methods

_TUNING = {
    # Our own threads share the work; a numeric library's would only compete with them.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc should reuse the large arrays of one page for the next, in every thread.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
#: Past this, starting a second worker is quicker than waiting for a large image to be read.
SPARE_AFTER_S = 1.0
#: What Python and ctypes say, in any language, of a Windows library that will not load.
_DLL_FAILURES = ("DLL load failed", "or one of its dependencies")
_REDISTRIBUTABLE = (
    "It needs the Microsoft Visual C++ Redistributable: install "
    "https://aka.ms/vs/17/release/vc_redist.x64.exe first."
)


class Worker:
    def __init__(self, settings: Settings, processes: int = 1) -> None:
        self.settings, self.processes = settings, processes
        self._pool = Pool(
            "The OCR worker",
            self._start,
            settings["idleTimeoutMs"] / 1000,
            processes,
            SPARE_AFTER_S,
        )

    @property
    def installed(self) -> bool:
        return worker_python(self.settings) is not None

    def _start(self) -> Child:
        python = worker_python(self.settings)
        if not python:
            raise needs_setup("The CPU reader is not installed, or is out of date.")
        argv = worker_argv(python)
        return Child(argv, ours=True, cwd=private_folder("models"), env={**os.environ, **_TUNING})

    def held(self) -> AbstractContextManager[None]:
        return self._pool.held()

    def methods(self, call: Call, timeout_s: float) -> Methods:
        return cast("Methods", _Remote(partial(self._request, call, timeout_s)))

    def _request(
        self, call: Call, timeout_s: float, method: str, content: bytes | Path, **arguments: object
    ) -> object:
        """`content` is sent over the pipe, or by its path if it is a file on disk."""
        data = b"" if isinstance(content, Path) else content
        message = {
            "method": method,
            "path": str(content) if isinstance(content, Path) else None,
            "bytes": len(data),
            "arguments": arguments,
        }
        try:
            return value_of(self._pool.request(message, call, timeout_s, data))
        except NeedsSetupError:
            raise
        except UnavailableError as error:
            raise needs_setup(str(error)) from error

    def close(self) -> None:
        self._pool.close()


class _Remote:
    """Stands in for the worker's methods: calling one sends a request of that name."""

    def __init__(self, send: Callable[..., object]) -> None:
        self._send = send

    def __getattr__(self, method: str) -> Callable[..., object]:
        return partial(self._send, method)


class NeedsSetupError(UnavailableError):
    pass


def needs_setup(why: str) -> NeedsSetupError:
    if any(sign in why for sign in _DLL_FAILURES):
        why = f"{why} {_REDISTRIBUTABLE}"
    return NeedsSetupError(f"{why} Run: {command('setup')}")
