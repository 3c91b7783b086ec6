"""Write to the terminal so that what was read cannot steer it."""

import io
import shutil
import sys
import threading

from ..controls import visible

_lock = threading.Lock()


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def show(text: str) -> None:
    print(visible(text), flush=True)


def say(message: str) -> None:
    with _lock:
        _overwrite("")
        print(visible(message), file=sys.stderr, flush=True)


def progress(message: str) -> None:
    """Show a line that the next one replaces, on a terminal only."""
    with _lock:
        _overwrite(visible(message))


def _overwrite(message: str) -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{message:<{width}.{width}}\r", end="", file=sys.stderr, flush=True)
