"""The engines that turn an image into a page of blocks. Each is imported when first used."""

from importlib import import_module

from ..config import Settings
from ..job import Backend

_CLASSES = {
    "rapidocr": ("rapidocr", "RapidOcr"),
    "llama": ("model.backend", "Model"),
    "tesseract": ("tesseract", "Tesseract"),
    "command": ("command", "Command"),
}


def create_backend(name: str, settings: Settings, processes: int) -> Backend:
    module, attribute = _CLASSES[settings["type"]]
    backend: Backend = getattr(import_module(f".{module}", __name__), attribute)(
        name, settings, processes
    )
    return backend
