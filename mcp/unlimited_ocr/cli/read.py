"""Read targets, files and folders."""

import argparse
import glob
import os
import re
from dataclasses import replace
from pathlib import Path

from .. import __version__
from ..call import Call
from ..config import Config, load_config
from ..errors import UsageError
from ..job import Job, Options
from ..pipeline.jobs import Jobs
from ..pipeline.reading import read_inputs, reader_for
from ..pipeline.result import Result
from ..sources.caller import caller_in_shell
from ..sources.finding import find_inputs
from ..sources.kinds import known_extensions
from ..sources.targets import is_path, is_post, is_url, to_path
from .console import progress, say, show
from .output import check_replaceable, file_content, suffix, text_of, write_file

USAGE = """%(prog)s [TARGET [PROMPT [SAVE]]] [options]
       %(prog)s FILE_OR_FOLDER... [-o FOLDER] [options]
       %(prog)s setup [IMAGE] | status | serve [FLAG...] | install HOST | uninstall HOST"""
MAX_PROCESSES = 16
#: It starts as a path does, or ends in a slash or an extension, or is one word with a slash.
_PATH_SHAPE = re.compile(
    r"^(?:[.~]{0,2}|[A-Za-z]:)[/\\]|(?:[/\\]|\.[A-Za-z]\w{1,4})$|^\S*[/\\]\S*$"
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage=USAGE,
        description="Read the text of images and documents. TARGET is a path, a URL, `latest` "
        "(the default: what was last posted in opencode), prt_ID, msg_ID[:N], session:ID, "
        "`clipboard`, or - for standard input.",
    )
    add = parser.add_argument
    add("targets", nargs="*", help=argparse.SUPPRESS)
    add("--backend", help="auto, rapidocr, llama, tesseract or a name in config.json")
    add("--format", choices=("markdown", "json", "layout", "raw"), default="markdown")
    add("--compare", metavar="TARGET", help="an earlier image: give only what differs from it")
    add("--region", type=_region, metavar="X,Y,W,H", help="read only this part, in pixels")
    add("--pages", metavar="1-3,7", help="pages, slides or sheets")
    add("--encoding", help="of a CSV, HTML or subtitle file that is not UTF-8")
    add("--password", help="of an encrypted PDF; - asks for it")
    add("-o", "--output", metavar="PATH", help="a text file for one input, or a folder/")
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
        compare=given.compare,
    )
    if given.compare is not None and not given.compare.strip():
        raise UsageError("--compare is empty. Give it the earlier image.")
    config = load_config()
    output = Path(given.output).expanduser() if given.output not in (None, "", "-") else None
    into_folder = bool(output and (output.is_dir() or given.output.endswith(("/", os.sep))))
    if _is_batch(targets, into_folder, config):
        if options.compare:
            raise UsageError("--compare takes one TARGET and a file for -o, not a batch.")
        from .batch import read_batch

        with Jobs(min(_cores(), MAX_PROCESSES)).start(options, Call()) as job:
            return read_batch(targets, job, output)
    if len(targets) > 3:
        raise UsageError(f"{targets[1]!r} is no file. Quote a prompt of several words.")
    target, prompt, destination = [*targets, "", ""][:3]
    if output and not into_folder:
        if output.exists() and to_path(target).exists() and output.samefile(to_path(target)):
            raise UsageError(f"-o would overwrite the input, {output}. Choose another path.")
        check_replaceable(output, config)
    with Jobs().start(replace(options, prompt=prompt), Call(progress)) as job:
        if len(prompt.split()) == 1 and not _selects_a_task(prompt):
            say(f"There is no file {prompt!r}, so it is taken as the prompt.")
        caller = caller_in_shell()
        sources = find_inputs(target, caller, job)
        results = read_inputs(sources, job, destination, reader_for(caller, job))
        if output and (into_folder or len(results) > 1):
            _write_numbered(results, output, job, is_post(target))
        else:
            _give(results, output, job)
    return int(not all(result.complete for result in results))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_batch(targets: list[str], into_folder: bool, config: Config) -> bool:
    first = targets[0]
    if len(targets) > 1 and _is_meant_as_a_file(targets[1], config):
        return True
    if not is_path(first):
        return False
    path = to_path(first)
    # Windows shells leave patterns to the program.
    pattern = "*" in first and not path.exists() and bool(glob.glob(first))
    return pattern or path.is_dir() or (into_folder and len(targets) == 1)


def _is_meant_as_a_file(text: str, config: Config) -> bool:
    """Tell a file from a prompt. One that is missing must be an error, not a prompt."""
    text = text.strip()
    if not text:
        return False
    if is_url(text) or os.path.exists(to_path(text)):
        return True
    if len(text.split()) == 1 and os.path.splitext(text)[1].lower() in known_extensions(config):
        return True
    return bool(_PATH_SHAPE.search(text)) and not _selects_a_task(text)


def _selects_a_task(prompt: str) -> bool:
    options = Options(prompt)
    return options.describes or options.wants_boxes or bool(options.sought)


def _give(results: list[Result], output: Path | None, job: Job) -> None:
    for number, result in enumerate(results, 1):
        say(result.header())
        if output:
            write_file(result, output, job.config)
        elif text := text_of(result):
            show("\n" * (number > 1) + text)


def _write_numbered(results: list[Result], output: Path, job: Job, posted: bool) -> None:
    """A post can be read again, so its text may be replaced. What the clipboard held cannot."""
    import hashlib

    from .folder import OutputFolder

    folder = OutputFolder(output, suffix(job))
    for number, result in enumerate(results, 1):
        say(result.header())
        if not result.failed:
            digest = hashlib.sha256(file_content(result)).hexdigest()
            folder.claim(source := f"post {number}" if posted else digest, str(number))
            say(folder.write(source, result) or f"Wrote {folder.path_of(source)}")
