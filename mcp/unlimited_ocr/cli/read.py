"""Read targets, files and folders."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from .. import __version__
from ..call import Call
from ..errors import UsageError
from ..job import Job, Options
from ..pipeline.jobs import Jobs
from ..pipeline.reading import read_inputs
from ..sources.caller import caller_in_shell
from ..sources.finding import find_inputs
from ..sources.kinds import known_extensions
from ..sources.targets import is_url, to_path
from .console import progress, say, show
from .output import suffix, text_of, write_result

USAGE = """%(prog)s [TARGET [PROMPT [SAVE]]] [options]
       %(prog)s FILE_OR_FOLDER... [-o FOLDER] [options]
       %(prog)s setup [IMAGE] | status | serve [FLAG...] | install HOST | uninstall HOST"""
MAX_PROCESSES = 16


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage=USAGE,
        description="Read the text of images and documents. TARGET is a path, a URL, `latest` "
        "(the default: what was last posted in opencode), prt_ID, msg_ID[:N] or session:ID.",
    )
    add = parser.add_argument
    add("targets", nargs="*", help=argparse.SUPPRESS)
    add("--backend", help="auto, rapidocr, llama, tesseract or a name in config.json")
    add("--format", choices=("markdown", "json", "raw"), default="markdown")
    add("--region", type=_region, metavar="X,Y,W,H", help="read only this part, in pixels")
    add("--pages", metavar="1-3,7", help="pages, slides or sheets")
    add("--encoding", help="of a CSV, HTML or subtitle file that is not UTF-8")
    add("--password", help="of an encrypted PDF; - asks for it")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="a file for one input, a folder for several",
    )
    add("--debug", type=Path, metavar="FOLDER", help="write what each stage of the CPU reader saw")
    add("--version", action="version", version=__version__)
    return parser


def _region(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.strip("[]").split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError("write it as four whole numbers: X,Y,W,H") from None


def read(arguments: list[str]) -> int:
    # argparse loses `--` when options and names are mixed.
    split = arguments.index("--") if "--" in arguments else len(arguments)
    given = _parser().parse_intermixed_args(arguments[:split])
    targets = [*given.targets, *arguments[split + 1 :]] or ["latest"]
    if given.password == "-":
        import getpass

        given.password = getpass.getpass()
    options = Options(
        "",
        given.format,
        given.region,
        given.pages,
        given.backend,
        given.encoding,
        given.password,
        debug=given.debug and given.debug.expanduser().absolute(),
    )
    jobs = Jobs()
    with jobs.start(options, Call(progress)) as job:
        several = len(targets) > 1 and _looks_like_a_file(targets[1], job)
        into_folder = given.output and given.output.is_dir() and to_path(targets[0]).is_file()
        if not (several or into_folder or os.path.isdir(to_path(targets[0]))):
            return _read_one(targets, job, given.output)
    from .batch import read_batch

    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with Jobs(min(cores, MAX_PROCESSES)).start(options, Call()) as job:
        return read_batch(targets, job, given.output)


def _looks_like_a_file(text: str, job: Job) -> bool:
    one_word = len(text.split()) == 1 and os.path.splitext(text)[1].lower() in known_extensions(
        job.config
    )
    return bool(text.strip()) and (one_word or is_url(text) or os.path.exists(to_path(text)))


def _read_one(arguments: list[str], job: Job, output: Path | None) -> int:
    if len(arguments) > 3:
        raise UsageError(f"{arguments[1]!r} is no file. Quote a prompt of several words.")
    target, prompt, destination = [*arguments, "", ""][:3]
    if output and output.exists() and to_path(target).exists() and output.samefile(to_path(target)):
        raise UsageError(f"-o would overwrite the input, {output}. Choose another path.")
    job = job.with_options(prompt=prompt)
    results = read_inputs(find_inputs(target, caller_in_shell(), job), job, destination)
    for number, result in enumerate(results, 1):
        say(result.header())
        if output and not result.failed:
            several = len(results) > 1 or output.is_dir()
            write_result(result, output / f"{number}{suffix(job)}" if several else output)
        elif text := text_of(result):
            show("\n" * (number > 1) + text)
    return int(not all(result.complete for result in results))
