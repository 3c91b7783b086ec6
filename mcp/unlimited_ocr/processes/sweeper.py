"""Clean up after a parent that was killed outright, and so could not do it itself.

Run as a script, it reads lines that add (`+`) or withdraw (`-`) a process id or a file's path, in
JSON. At the end of its input it kills and deletes whatever is left.
"""

from __future__ import annotations

import json
import os
import signal
import sys
from contextlib import suppress


def kill_tree(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            import subprocess

            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def main() -> None:
    left: set[int | str] = set()
    for line in sys.stdin:
        (left.add if line[0] == "+" else left.discard)(json.loads(line[1:]))
    for what in sorted(left, key=lambda what: isinstance(what, str)):
        with suppress(OSError):
            kill_tree(what) if isinstance(what, int) else os.unlink(what)


if __name__ == "__main__":
    main()
