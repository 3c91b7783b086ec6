"""Where the worker's Python is. `installer` builds it."""

from __future__ import annotations

import importlib.util
import os
import sys
import zlib
from pathlib import Path

from ..config import Settings
from ..home import home
from ..launch import PACKAGE

WORKER = PACKAGE.with_name("unlimited_ocr_worker")
REQUIREMENTS = WORKER / "requirements.txt"
MIN_PYTHON = (3, 11)
MODULES = ("rapidocr", "onnxruntime", "onnx", "cv2", "PIL", "pi_heif", "pypdfium2", "anydoc")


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
    if sys.version_info >= MIN_PYTHON and all(map(importlib.util.find_spec, MODULES)):
        return sys.executable
    return None
