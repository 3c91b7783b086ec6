"""Write an input's bytes to a new file. Nothing is ever overwritten."""

import os
from pathlib import Path

from ..errors import OcrError, reason
from ..home import create
from .inputs import Input
from .kinds import EXTENSIONS


def save(source: Input, destination: str, number: int | None) -> str:
    """Return what the header should say. A failure to save does not cost the text."""
    if source.kind not in EXTENSIONS:
        return "Not saved: only images and PDFs can be."
    fitting = EXTENSIONS[source.kind]
    path = destination
    try:
        path = os.path.abspath(os.path.expanduser(destination))
        if os.path.isdir(path) or destination.endswith(("/", os.sep)):
            path = os.path.join(path, "image")
        stem, extension = os.path.splitext(path)
        if not any(extension.lower() in known for known in EXTENSIONS.values()):
            stem = path
        extension = extension if extension.lower() in fitting else fitting[0]
        path = f"{stem}{f'-{number}' if number else ''}{extension}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        create(Path(path), source.read())
    except FileExistsError:
        return f"Not saved: {path} exists. Pass another path."
    except (OSError, ValueError, OcrError) as error:
        return f"Not saved to {path}: {reason(error)}."
    return f"Saved to {path}."
