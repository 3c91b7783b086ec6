"""What the worker can be asked, and what it answers. Both sides are type-checked against this.

A method takes the content (bytes, or the path of a file that may be large), then keyword arguments
that are JSON. To add one, declare it in a protocol here, and write it in the module of the same
name under `unlimited_ocr_worker/methods`. The core calls it as `job.ask.NAME(...)`.
"""

from typing import Protocol

from .documents import Documents
from .images import Images
from .recognition import Recognition
from .upkeep import Upkeep


class Methods(Documents, Images, Recognition, Upkeep, Protocol):
    pass
