"""Where the product keeps its state, and how it writes files."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OcrError, reason


def home() -> Path:
    if chosen := os.environ.get("OCR_HOME"):
        return Path(chosen).expanduser().absolute()
    if data := os.environ.get("XDG_DATA_HOME"):
        return Path(data, "unlimited-ocr")
    folders = {"win32": "AppData/Local", "darwin": "Library/Application Support"}
    return Path.home() / folders.get(sys.platform, ".local/share") / "unlimited-ocr"


def private_folder(*names: str) -> Path:
    """Return the home or a folder in it, made if need be, that only this user can enter."""
    folder = home()
    with writing(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for name in names:
            folder /= name
            folder.mkdir(0o700, exist_ok=True)
    return folder


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OcrError(
            f"Cannot write {path}: {reason(error)}. Check the folder's permissions and free space."
        ) from error


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace a file whole or not at all. A link is followed, and an existing mode is kept."""
    path = Path(os.path.realpath(path))
    partial = path.with_name(f".{os.urandom(6).hex()}.part")
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/null, which must not be replaced
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            create(partial, data, mode)
            if path.exists():
                partial.chmod(path.stat().st_mode)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def create(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file that must not exist yet, and leave nothing behind if that fails."""
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
