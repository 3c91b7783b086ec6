"""Read the formats that go by their extension: text formats, audio, and a user's own."""

import os
import shutil
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..config import Settings, config_path
from ..errors import OcrError
from ..job import Job
from ..page import Block, Page
from ..processes.children import run, temporary_file
from ..sources.inputs import Input
from ..sources.kinds import AUDIO, HTML
from .decoding import declared_encoding, decode
from .delimited import delimited_to_markdown
from .document import Document
from .html import HIDDEN, read_whole
from .subtitles import subtitles_to_markdown

MAX_TEXT_BYTES = 50 * 2**20


_READERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys((".csv", ".tsv"), delimited_to_markdown),
    **dict.fromkeys((".srt", ".vtt"), subtitles_to_markdown),
}


def open_text(source: Input, job: Job) -> Document:
    data = source.read(MAX_TEXT_BYTES)
    if source.extension not in HTML:
        return _single(_READERS[source.extension](decode(data, job.options.encoding)))
    title, text, hidden = read_whole(decode(data, job.options.encoding or declared_encoding(data)))
    titled = f"# {title}\n\n{text}" if title and not text.startswith("# ") else text
    return replace(_single(titled), notes=(HIDDEN,) * hidden)


def open_converted(source: Input, job: Job) -> Document:
    """The converter gets the file's path, in place of `{}` or else last, and prints the text."""
    converter = job.config.converters.get(source.extension) or _for_audio(source, job)
    content = source.content
    file = (
        nullcontext(content)
        if isinstance(content, Path)
        else temporary_file(content, source.extension)
    )
    with file as path:
        arguments = converter.get("args", [])
        filled = [str(path) if argument == "{}" else argument for argument in arguments]
        argv = [
            os.path.expanduser(converter["command"]),
            *filled,
            *[str(path)] * ("{}" not in arguments),
        ]
        job.call.progress(f"Running {os.path.basename(argv[0])}")
        output = run(argv, job.call, job.config.timeout_s, env=converter.get("env"))
    return _single(decode(output, job.options.encoding).strip(), os.path.basename(argv[0]))


def _for_audio(source: Input, job: Job) -> Settings:
    assert source.extension in AUDIO
    if converter := job.config.converters.get(".audio"):
        return converter
    if program := shutil.which("anymd"):
        return {"command": program}
    raise OcrError(
        f'audio needs a converter. Install anymd, or set "converters.audio" in {config_path()}.'
    )


def _single(text: str, backend: str = "") -> Document:
    page = Page((Block(text, kind="text"),), backend=backend)
    return Document(1, lambda number, job: page)
