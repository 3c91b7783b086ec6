"""Turn an unexpected exception into an error that says where its traceback is kept.

The log has each frame and the exception's type. It never has the exception's message, which may
quote what was read.
"""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from . import __version__
from .errors import CancelledError, OcrError
from .home import private_folder, write_atomically
from .schema import Json

LOG_NAME = "errors.log"
MAX_LOG_BYTES = 64 * 2**10

_lock = threading.Lock()


@contextmanager
def traced() -> Iterator[None]:
    """Within this, a bug is an `OcrError`, and so costs only the page, file or call that met it."""
    try:
        yield
    except OcrError, CancelledError:
        raise
    except Exception as error:
        import traceback

        frames = traceback.format_tb(error.__traceback__)
        raise _logged("the core", type(error).__name__, str(error), frames) from error


def value_of(result: Json) -> object:
    """Return what a method of the worker returned, or raise the crash that it reports."""
    if "crash" in result:
        raise _logged("the worker", **result["crash"])
    return result["value"]


def _logged(place: str, kind: str, message: str, frames: Sequence[str]) -> OcrError:
    when, python = time.strftime("%Y-%m-%d %H:%M:%S"), sys.version.split()[0]
    entry = f"{when} {kind} in {place} ({__version__}, Python {python}, {sys.platform})\n"
    what = f"internal error in {place} ({kind}: {message[:300]})."
    try:
        with _lock:
            path, old = private_folder() / LOG_NAME, b""
            with suppress(OSError):
                old = path.read_bytes()
            new = "".join([entry, *frames, "\n"]).encode(errors="replace")
            write_atomically(path, (old + new)[-MAX_LOG_BYTES:], 0o600)
    except OcrError as error:
        return OcrError(f"{what} {error}")
    return OcrError(f"{what} Please report it, with the traceback in {path}")
