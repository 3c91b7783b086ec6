"""What the worker can be asked. Each method imports only what it needs, to start quickly.

The core declares them, in `unlimited_ocr.worker.messages`. Only the type check imports that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from . import documents, images, recognition, upkeep

if TYPE_CHECKING:
    from unlimited_ocr.worker import messages

_MODULES: tuple[
    messages.documents.Documents,
    messages.images.Images,
    messages.recognition.Recognition,
    messages.upkeep.Upkeep,
] = (documents, images, recognition, upkeep)


def find_method(name: str) -> Callable[..., object]:
    method: Callable[..., object] = next(
        getattr(module, name) for module in _MODULES if hasattr(module, name)
    )
    return method
