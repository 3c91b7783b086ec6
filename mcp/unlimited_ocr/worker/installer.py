"""Build the worker's private environment. It counts as built only once `ready` is written."""

import platform
import re
import shutil
import sys
from pathlib import Path

from ..call import Call
from ..config import Settings
from ..errors import OcrError
from ..home import private_folder, writing
from ..processes.children import run
from ..processes.locks import locked
from . import environment, pythons
from .client import needs_setup
from .environment import REQUIREMENTS, environment_folder, is_built, python_in
from .pythons import Python
from .steps import Say, StepError, pip_into_new_venv, run_step

PLATFORMS = (
    "The CPU reader runs on macOS 14 or later, Windows on x64, and Linux with glibc 2.28 or later "
    "on x64 or ARM. The backends llama and tesseract work without it."
)
IMPORT_S = 600  # a virus scanner may first read every library
#: pip's words, or uv's, up to the first pin that they name.
_NO_WHEEL = re.compile(
    r"(?:No matching distribution|No solution found).*?([\w.-]+)(?:\{[^}]*\})?==([\w.]*\w)", re.S
)


class _NoWheelError(OcrError):
    def __init__(self, package: str, python: Python) -> None:
        system = f"{platform.platform(terse=True)} ({platform.machine()})"
        self.fact = f"There is no wheel of {package} for Python {python.version} on {system}."
        super().__init__(f"{self.fact} {PLATFORMS}")


def install(settings: Settings, say: Say, rebuild: bool = False) -> bool:
    """Give the worker its packages. Say whether an environment was built for that."""
    folder = environment_folder(settings)
    with locked(_lock(), lambda: say("Waiting for another setup to finish")):
        if is_built(folder) and not rebuild:
            say(f"The worker's environment is ready: {folder}")
            return False
        shutil.rmtree(folder, ignore_errors=True)
        unsupported = None
        for python in pythons.installed(settings):
            own = "pythonPath" in settings or python.path == sys.executable
            if own and python.has_packages and not rebuild:
                say(f"{python.path} already has the packages, and is used as it is.")
                return False
            if not python.has_venv and not shutil.which("uv"):
                say(f"{python.path} has no venv module: install python3-venv, or uv.")
                continue
            try:
                _build(python, folder, say)
                return True
            except _NoWheelError as error:
                say(error.fact)
                unsupported = unsupported if python.may_be_too_new else error
        if unsupported:
            raise unsupported
        if "pythonPath" in settings:
            raise OcrError(
                f"pythonPath in config.json is {settings['pythonPath']}, which does not fit: the "
                f"worker needs {pythons.WANTED} that can install its packages. Remove the setting, "
                "and setup will find or fetch one."
            )
        _build(pythons.fetch(say), folder, say)
        return True


def import_libraries(settings: Settings) -> None:
    """A library that installs may still not load, and a read imports only those that it needs."""
    python = environment.worker_python(settings) or sys.executable
    try:
        run([*environment.worker_argv(python), *environment.libraries()], Call(), IMPORT_S)
    except OcrError as error:
        raise needs_setup(f"A library of the worker does not load: {error}") from error


def remove_outdated(in_use: list[Settings]) -> None:
    with locked(_lock()):
        for folder in set(private_folder("workers").iterdir()) - {*map(environment_folder, in_use)}:
            if folder.is_dir():
                shutil.rmtree(folder, ignore_errors=True)


def _lock() -> Path:
    return private_folder("workers") / "lock"


def _build(python: Python, folder: Path, say: Say) -> None:
    say(f"Building the worker's environment in {folder}, with {python.path}")
    # The list is complete, so nothing that is not pinned gets in.
    packages = ["--no-deps", "--only-binary", ":all:", "-r", REQUIREMENTS.name]
    try:
        if uv := shutil.which("uv"):
            run_step([uv, "venv", "--no-project", "--python", python.path, str(folder)], say)
            into = ["--compile-bytecode", "--python", str(python_in(folder))]
            run_step([uv, "pip", "install", *into, *packages], say)
        else:
            pip_into_new_venv(python.path, folder, packages, say)
        with writing(folder):
            (folder / "ready").touch()
    except StepError as error:
        unreachable = "(from versions: none)" in error.log and "Retrying" in error.log
        if not unreachable and (missing := _NO_WHEEL.search(error.log)):
            raise _NoWheelError(" ".join(missing.groups()), python) from error
        raise
    finally:
        if not is_built(folder):
            shutil.rmtree(folder, ignore_errors=True)
