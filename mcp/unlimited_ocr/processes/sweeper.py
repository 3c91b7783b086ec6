"""Clean up after a parent that was killed outright, and so could not do it itself.

Run as a script, it reads lines that add (`+`) or withdraw (`-`) a process id or a file's path, in
JSON. At the end of its input it kills and deletes whatever is left.
"""

import json
import os
import signal
import sys
import time
from contextlib import suppress

RELEASE_S = 5  # Windows cannot delete a file until the program that has it open has died


def kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _delete(path: str, until: float) -> None:
    while os.path.exists(path) and time.monotonic() < until:
        try:
            os.unlink(path)
        except OSError:
            time.sleep(0.1)


def main() -> None:
    left: set[int | str] = set()
    for line in sys.stdin:
        (left.add if line[0] == "+" else left.discard)(json.loads(line[1:]))
    for what in sorted(left, key=lambda what: isinstance(what, str)):
        kill_group(what) if isinstance(what, int) else _delete(what, time.monotonic() + RELEASE_S)


if __name__ == "__main__":
    main()
