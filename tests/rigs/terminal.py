"""Run a host's full-screen interface in a tmux of its own, and read the screen."""

import shlex
import subprocess
import time
from contextlib import contextmanager

from .product import PATIENCE_S


class Terminal:
    def __init__(self, tmux, host):
        self._tmux, self._host = tmux, host

    def tmux(self, *arguments):
        # The socket's path is relative, since a test's folder is too deep for one.
        argv = [self._tmux, "-f", "/dev/null", "-S", "../tmux", *arguments]
        place = {"env": self._host.env, "cwd": self._host.project}
        return subprocess.run(argv, capture_output=True, encoding="utf-8", **place).stdout

    def wait_for(self, text):
        until = time.monotonic() + PATIENCE_S
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < until, screen
            time.sleep(0.3)
        return screen

    def paste(self, text):
        self.tmux("set-buffer", text)
        self.tmux("paste-buffer", "-p")


@contextmanager
def terminal(tmux, host, *argv):
    opened = Terminal(tmux, host)
    opened.tmux("new-session", "-d", "-x", "140", "-y", "40", shlex.join(argv))
    try:
        yield opened
    finally:
        opened.tmux("kill-server")
