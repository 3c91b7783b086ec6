"""Where the worker's Python is, and what it must have. `installer` builds it."""

import importlib.util
import os
import re
import sys
import zlib
from pathlib import Path

from ..config import Settings
from ..home import home
from ..launch import PACKAGE

WORKER = PACKAGE.with_name("unlimited_ocr_worker")
REQUIREMENTS = WORKER / "requirements.txt"
MIN_PYTHON = (3, 13)
_PIN = re.compile(r"^([\w.-]+)==.*?(?:# import ([\w.]+))?$", re.M)


def libraries() -> list[str]:
    """Return the module to import for each pinned package."""
    pins = _PIN.findall(REQUIREMENTS.read_text())
    return list(dict.fromkeys(module or name.replace("-", "_") for name, module in pins))


def top_level_modules() -> list[str]:
    """These can be looked for without importing anything."""
    return [module.partition(".")[0] for module in libraries()]


def environment_folder(settings: Settings) -> Path:
    """Other pins give another folder, so an outdated environment is never run."""
    recipe = REQUIREMENTS.read_text().encode() + os.fsencode(settings.get("pythonPath", ""))
    return home() / "workers" / f"{zlib.crc32(recipe):08x}"


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def is_built(folder: Path) -> bool:
    return (folder / "ready").exists() and python_in(folder).exists()


def worker_python(settings: Settings) -> str | None:
    folder = environment_folder(settings)
    if is_built(folder):
        return str(python_in(folder))
    if "pythonPath" in settings:
        return os.path.expanduser(str(settings["pythonPath"]))
    if all(map(importlib.util.find_spec, top_level_modules())):
        return sys.executable
    return None


def worker_argv(python: str) -> list[str]:
    # In UTF-8 mode, what the worker says of a path is legible whatever the code page.
    return [python, "-I", "-X", "utf8", str(WORKER / "__main__.py")]
