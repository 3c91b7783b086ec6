"""The commands that start this very copy of the product, whether a checkout or a wheel."""

from __future__ import annotations

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_SCRIPT = PACKAGE.parent.parent / "ocr_posted.py"
CHECKOUT = _SCRIPT.parent if PACKAGE.parent.name == "mcp" and _SCRIPT.exists() else None


def cli_argv() -> list[str]:
    return [sys.executable, str(_SCRIPT)] if CHECKOUT else _module("cli")


def server_argv() -> list[str]:
    return [sys.executable, str(PACKAGE.parent / "server.py")] if CHECKOUT else _module("server")


def _module(name: str) -> list[str]:
    # Run by path: `-m` would import from the current folder, which is someone's project.
    return [sys.executable, str(PACKAGE / "__main__.py"), name]


def command(*arguments: str) -> str:
    """Return a command of the CLI, as it can be pasted into a shell."""
    import shlex
    import subprocess

    argv = [*cli_argv(), *arguments]
    return subprocess.list2cmdline(argv) if os.name == "nt" else shlex.join(argv)
