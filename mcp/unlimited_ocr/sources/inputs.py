"""One file to be read, wherever it came from."""

import binascii
import os
import stat
import sys
from dataclasses import dataclass
from pathlib import Path

from ..errors import OcrError, reason
from .kinds import HEAD_BYTES, IMAGES, sniff

MAX_IMAGE_BYTES = 200 * 2**20
MAX_FILE_BYTES = 2**30


@dataclass(frozen=True)
class Input:
    label: str
    #: A file that is not an image stays on disk, since it may be large.
    content: bytes | Path
    #: What the first bytes show, as `kinds.sniff` names it.
    kind: str | None
    #: Decides how a text or audio file is read. It is that of the path after links.
    extension: str = ""
    #: For a post, the file that the host made it from.
    original: str | None = None
    posted: bool = False
    notes: tuple[str, ...] = ()

    def read(self, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
        content = self.content
        try:
            _check_size(
                len(content) if isinstance(content, bytes) else content.stat().st_size, limit_bytes
            )
            return content if isinstance(content, bytes) else content.read_bytes()
        except OSError as error:
            raise OcrError(f"{reason(error)}. Check the file and try again.") from error


def from_path(path: Path) -> Input:
    try:
        real = Path(os.path.realpath(path))
        status = real.stat()
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if real.is_dir() else "not a regular file"
            raise OcrError(f"it is {what}. Pass the path of an image or a document.")
        if not status.st_size:
            raise OcrError("the file is empty. Save it again.")
        with real.open("rb") as file:
            kind = sniff(file.read(HEAD_BYTES))
        _check_size(status.st_size, MAX_IMAGE_BYTES if kind in IMAGES else MAX_FILE_BYTES)
        content = real.read_bytes() if kind in IMAGES else real
    except (OSError, ValueError) as error:
        base = "" if path.is_absolute() else f"; a relative one starts from {os.getcwd()}"
        raise OcrError(f"{reason(error)}. Check the path{base}.") from error
    return Input(str(path), content, kind, real.suffix.lower())


def from_standard_input() -> Input:
    if not sys.stdin or sys.stdin.isatty():
        raise OcrError("nothing is piped in. Use it as in: ocr-posted - < shot.png")
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if not data:
        raise OcrError("it is empty. Check the command that writes to it.")
    if len(data) > MAX_FILE_BYTES:
        raise OcrError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
    if not (kind := sniff(data)):
        raise OcrError(
            "it is not an image, a PDF or an Office file. Other formats go by their extension: "
            "pass the file's path."
        )
    return Input("standard input", data, kind)


def decode_data_url(url: str) -> bytes:
    """Return the bytes of a `data:` URL."""
    head, _, body = url.partition(",")
    try:
        if head.lower().endswith(";base64") and body:
            return binascii.a2b_base64(body + "==")
    except ValueError:
        pass
    raise OcrError("The data: URL is malformed. Its form is data:image/png;base64,DATA.")


def stamp(path: Path) -> list[int]:
    """Return what changes when a file does."""
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _check_size(size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise OcrError(
            f"it has {size_bytes >> 20} MB; the limit is {limit_bytes >> 20} MB. Split it."
        )
