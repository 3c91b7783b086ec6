"""`setup`: build the worker's environment, and prove it by reading an image."""

import argparse
import compileall
from dataclasses import replace

from ..call import Call
from ..config import Settings, load_config
from ..errors import UnavailableError
from ..job import Image, Options
from ..launch import PACKAGE
from ..pipeline.jobs import Jobs
from ..pipeline.reading import read_inputs
from ..sources.caller import caller_in_shell
from ..sources.finding import find_inputs
from ..worker import installer
from .console import say, show

SAMPLE = PACKAGE / "sample.png"


def setup(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="setup", description="Install the CPU reader.")
    parser.add_argument("image", nargs="?", default=str(SAMPLE), help="to read at the end")
    image = parser.parse_args(arguments).image
    install_workers()
    with Jobs().start(Options(backend="rapidocr"), Call()) as job:
        for result in read_inputs(find_inputs(image, caller_in_shell(), job), job):
            say(replace(result, label=f"Read {result.label}").header())
            show(result.text)
    return 0


def install_workers() -> None:
    workers = {name: s for name, s in load_config().backends.items() if s["type"] == "rapidocr"}
    for name, settings in workers.items():
        is_new = installer.install(settings, say)
        try:
            _prove(name, settings)
        except UnavailableError as error:
            if is_new:
                raise
            say(f"The environment is broken, and will be built again. ({error})")
            installer.install(settings, say, rebuild=True)
            _prove(name, settings)
    # Where Python does not cache bytecode by itself, compiling would double every start.
    compileall.compile_dir(PACKAGE, quiet=2)
    installer.remove_outdated(list(workers.values()))


def _prove(backend: str, settings: Settings) -> None:
    """Load every library, then fetch and run the models."""
    installer.import_libraries(settings)
    with Jobs().start(Options(backend=backend), Call()) as job:
        try:
            job.ask.download(b"", model=job.worker.settings["model"])
            job.ask.versions(b"")
            job.backend.read(Image(SAMPLE, "png"), job)
        finally:
            job.backend.close()
