"""A result as the command line prints it, or writes it to the file that `-o` names."""

import codecs
import os
from dataclasses import replace
from pathlib import Path

from ..config import Config
from ..controls import one_line
from ..errors import UsageError
from ..home import write_atomically, writing
from ..job import Job
from ..pipeline.result import Result, json_document, json_line
from ..sources.kinds import EXTENSIONS, HEAD_BYTES, OFFICE, known_extensions, sniff

#: Images that are text, and so show no sign of it in their bytes.
_DRAWINGS = (".svg", ".eps", ".xpm", ".xbm")


def suffix(job: Job) -> str:
    return {"json": ".json", "layout": ".txt", "raw": ".txt"}.get(job.options.format, ".md")


def text_of(result: Result) -> str:
    if result.blocks is None:
        return result.text
    return json_document(result.members, (json_line(block) for _, block in result.blocks))


def standing_alone(result: Result) -> str:
    """Return the text for where no header goes with it. If it is not whole, it says so itself."""
    if result.complete:
        return text_of(result)
    if result.blocks is None:
        return f"{comment(' '.join(['Incomplete:', *result.notes]))}\n\n{result.text}"
    return text_of(replace(result, members={"incomplete": result.notes, **result.members}))


def comment(text: str) -> str:
    return f"<!-- {one_line(text).replace('-->', '-- >')} -->"


def file_content(result: Result) -> bytes:
    return f"{standing_alone(result)}\n".encode(errors="replace")


def write_file(result: Result, path: Path, config: Config) -> None:
    check_replaceable(path, config)
    write_atomically(path, file_content(result))


def check_replaceable(path: Path, config: Config) -> None:
    """Only a text file is replaced. With `-o *.png`, the shell makes an image the output."""
    extension = Path(os.path.realpath(path)).suffix.lower()
    if path.is_file():
        with writing(path), path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        binary = b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if binary or sniff(head) or extension in {*known_extensions(config), *_DRAWINGS}:
            raise UsageError(
                f"-o would overwrite {path}, which is an image, a document or other data. Give -o "
                "a text file or a folder, as in: -o out/"
            )
    elif any(extension in group for group in (*EXTENSIONS.values(), OFFICE)):
        raise UsageError(f"-o writes text, so {path} is no name for it. Name it .md, or a folder.")
