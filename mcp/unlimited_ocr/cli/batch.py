"""Read many files at once. With an output folder, a rerun skips what is already done."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from ..call import Call, in_order
from ..errors import OcrError
from ..job import Job
from ..pipeline.reading import read_inputs
from ..pipeline.result import Result, failure
from ..sources.caller import caller_in_shell
from ..sources.finding import find_inputs
from ..sources.inputs import stamp
from ..sources.kinds import known_extensions
from ..sources.targets import is_url, to_path
from .console import progress, say, show
from .folder import OutputFolder
from .output import comment, standing_alone, suffix

BAR_CHARS = 24


def read_batch(targets: list[str], job: Job, output: Path | None) -> int:
    names = dict(_expand(targets, job))
    folder = OutputFolder(output, suffix(job)) if output else None
    pending = []
    for target, name in names.items():
        if folder:
            folder.claim(_source(target), name)
        if not (folder and folder.is_done(_source(target), _state(target, job))):
            pending.append(target)
    debug_names = {target: f"{n}-{Path(names[target]).name}" for n, target in enumerate(names, 1)}
    finished: list[bool] = []

    def read(target: str, call: Call) -> Result:
        state = _state(target, job)
        own = job.with_call(call).for_input(debug_names[target])
        try:
            result = read_inputs(find_inputs(target, caller_in_shell(), own), own)[0]
            if folder:
                if note := folder.write(_source(target), result, state):
                    result.call_notes.append(note)
                result.text, result.blocks = "", None
        except OcrError as error:
            result = failure(target, OcrError(str(error).removeprefix(f"Cannot read {target}: ")))
        finished.append(result.complete)
        bar = "#" * (BAR_CHARS * len(finished) // len(pending))
        progress(f"[{bar:-<{BAR_CHARS}}] {len(finished)}/{len(pending)}")
        return result

    failed = 0
    for result in in_order(read, pending, job.backend.concurrency(job), job.call):
        failed += result.failed
        if not folder or result.notes or result.call_notes:
            say(result.header())
        if not folder and not result.failed:
            text = standing_alone(result)
            show(f"{comment(result.label)}\n\n{text}\n" if result.blocks is None else text)
    partly, done = finished.count(False) - failed, len(names) - len(pending)
    counts = [f"{finished.count(True)} read", f"{failed} failed"]
    counts += [f"{partly} only partly read"] * bool(partly) + [f"{done} already done"] * bool(done)
    say(f"{', '.join(counts)}.")
    return int(not all(finished))


def _source(target: str) -> str:
    return target if is_url(target) else os.path.realpath(target)


def _state(target: str, job: Job) -> object:
    """Return what must be unchanged for an output to be up to date. Journals hold this form."""
    options = job.options
    recipe = (
        f"Options(prompt='', format={options.format!r}, region={options.region}, "
        f"pages={options.pages!r}, backend={options.backend or job.config.backend!r}, "
        f"encoding={options.encoding!r}, password=None, until=None, patience_s=None)"
    )
    return [recipe, *stamp(Path(target))]


def _expand(targets: list[str], job: Job) -> Iterator[tuple[str, str]]:
    """Yield each input, and the name that its output should have."""
    extensions = known_extensions(job.config)
    for target in targets:
        path = to_path(target)
        if is_url(target):
            yield (
                target,
                "".join(c if c.isalnum() or c in ".-" else "_" for c in target.split("//")[1])[
                    :100
                ],
            )
        elif path.is_dir():
            found = sorted(file for file in _walk(path) if file.suffix.lower() in extensions)
            if not found:
                raise OcrError(
                    f"{path} holds no images or documents. Pass a folder that does, or a file."
                )
            yield from ((_unmistakable(file), str(file.relative_to(path))) for file in found)
        else:  # Windows shells leave patterns to the program
            matches = [] if path.exists() else sorted(map(Path, glob.glob(target)))
            yield from ((_unmistakable(file), file.name) for file in matches or [path])


def _unmistakable(path: Path) -> str:
    return str(path) if path.suffix or path.is_absolute() else os.path.join(".", path)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Office keeps `~$name` beside an open file, and macOS `._name` beside a copied one.
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))
