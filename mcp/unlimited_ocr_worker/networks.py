"""Open the models: our own, which lie in the package, and PP-OCRv6, from RapidOCR's wheel."""

from __future__ import annotations

import importlib.util
from pathlib import Path

import cv2
import onnxruntime

from .arrays import Array
from .errors import InputError

OWN = Path(__file__).parent / "models"


def model_path(role: str, size: str, cache: Path) -> Path:
    """Return the `det` or `rec` model. RapidOCR is located, not imported: that takes 0.4 s."""
    name = f"PP-OCRv6_{role}_{size}.onnx"
    for path in (rapidocr_folder() / "models" / name, cache / name):
        if path.exists():
            return path
    raise InputError(f"the {size} model is not downloaded. Run the setup command to fetch it.")


def own_model(name: str, threads: int = 1) -> onnxruntime.InferenceSession:
    return open_session(OWN / f"{name}.onnx", arena=True, threads=threads)


def open_session(model: Path, arena: bool, threads: int = 1) -> onnxruntime.InferenceSession:
    """Lines are shared among our own threads, which overlap the work with Python's."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # every input has a new shape
    options.enable_cpu_mem_arena = arena
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_paddle(session: onnxruntime.InferenceSession, pixels: Array) -> Array:
    """Both of PP-OCR's models take blue first, from -1 to 1."""
    blob = cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    output: Array = session.run(None, {session.get_inputs()[0].name: blob})[0][0]
    return output


def rapidocr_folder() -> Path:
    spec = importlib.util.find_spec("rapidocr")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("No module named 'rapidocr'")
    return Path(spec.origin).parent
