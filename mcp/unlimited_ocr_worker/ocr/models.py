"""Open the models: our own, which lie in the package, and PP-OCRv6, from RapidOCR's wheel."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import onnxruntime

from ..errors import InputError

OWN = Path(__file__).parents[1] / "models"


def model_path(role: str, size: str, cache: Path) -> Path:
    """Return the `det` or `rec` model. RapidOCR is located, not imported: that takes 0.4 s."""
    name = f"PP-OCRv6_{role}_{size}.onnx"
    for path in (_rapidocr_folder() / "models" / name, cache / name):
        if path.exists():
            return path
    raise InputError(f"the {size} model is not downloaded. Run the setup command to fetch it.")


def download(size: str, cache: Path) -> None:
    """Fetch the models that RapidOCR's wheel lacks, from the address and checksum it lists."""
    for role in ("det", "rec"):
        name = f"PP-OCRv6_{role}_{size}.onnx"
        if not any((folder / name).exists() for folder in (_rapidocr_folder() / "models", cache)):
            _fetch(role, size, cache / name)


def _fetch(role: str, size: str, path: Path) -> None:
    import hashlib
    import urllib.request

    import yaml

    listing = yaml.safe_load((_rapidocr_folder() / "default_models.yaml").read_bytes())
    entry = listing["onnxruntime"]["PP-OCRv6"][role][f"multi_PP-OCRv6_{role}_{size}"]
    url = entry["model_dir"]
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            data = response.read()
    except OSError as error:
        raise InputError(f"Cannot download {url} ({error}). Save it as {path} yourself.") from error
    if hashlib.sha256(data).hexdigest() != entry["SHA256"]:
        raise InputError(f"{url} does not match its checksum. Run setup again.")
    with _replacing(path) as file:
        file.write(data)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_suffix(f".{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Free some space.") from error
    finally:
        partial.unlink(missing_ok=True)


def own_model(name: str) -> onnxruntime.InferenceSession:
    return open_session(OWN / f"{name}.onnx", arena=True)


def open_session(model: Path, arena: bool) -> onnxruntime.InferenceSession:
    """A session has one thread. Our own threads share the work, and overlap it with Python's."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # every input has a new shape
    options.enable_cpu_mem_arena = arena
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _rapidocr_folder() -> Path:
    spec = importlib.util.find_spec("rapidocr")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("No module named 'rapidocr'")
    return Path(spec.origin).parent
