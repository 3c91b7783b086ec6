"""A result as the command line prints or writes it."""

from __future__ import annotations

from pathlib import Path

from ..home import write_atomically
from ..job import Job
from ..pipeline.rendering import wrap_json
from ..pipeline.result import Result


def text_of(result: Result) -> str:
    return result.text if result.frame is None else wrap_json(result.frame, result.text)


def suffix(job: Job) -> str:
    return {"markdown": ".md", "json": ".json", "raw": ".txt"}[job.options.format]


def write_result(result: Result, path: Path) -> None:
    write_atomically(path, f"{text_of(result)}\n".encode(errors="replace"))
