"""The commands that start this very copy of the product, whether a checkout or a wheel."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

SCRIPT_NAME = "ocr-posted"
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
    """Return a command of the CLI, as a person would type it."""
    return shell_line([*(_installed_script() or cli_argv()), *arguments])


def _installed_script() -> list[str]:
    """Return a wheel's `ocr-posted`: by its name if PATH leads to this copy's, or else its path."""
    import shutil
    import sysconfig

    if CHECKOUT:
        return []
    for scheme in sysconfig.get_scheme_names():
        paths = sysconfig.get_paths(scheme)
        if Path(paths["purelib"]).resolve() == PACKAGE.parent and (
            script := shutil.which(SCRIPT_NAME, path=paths["scripts"])
        ):
            found = shutil.which(SCRIPT_NAME)
            return [SCRIPT_NAME if found and os.path.samefile(found, script) else script]
    return []


def shell_line(argv: Sequence[str]) -> str:
    """On Windows the shell may be cmd or Git Bash, which drops backslashes. Both take slashes."""
    import shlex

    if sys.platform != "win32":
        return shlex.join(argv)
    words = (word.replace("\\", "/") for word in argv)
    return " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in words)
