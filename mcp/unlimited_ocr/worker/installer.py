"""Build the worker's private environment. It counts as built only once `ready` is written."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..config import Settings
from ..errors import OcrError
from ..home import private_folder, writing
from ..processes.children import Child
from .environment import MIN_PYTHON, MODULES, REQUIREMENTS, environment_folder, is_built, python_in

Say = Callable[[str], None]
_MINORS = (13, 12, 11, 14, 15)  # the newest releases are the last to get wheels
_PROBE = f"""
import importlib.util as u, sys, sysconfig
fits = sys.version_info >= {MIN_PYTHON} and sys.maxsize > 2**32
fits = fits and not sysconfig.get_config_var("Py_GIL_DISABLED")
print(int(fits), int(all(map(u.find_spec, {MODULES}))), int(bool(u.find_spec("ensurepip"))))
print(sys.executable)
"""


def install(settings: Settings, say: Say, rebuild: bool = False) -> None:
    folder = environment_folder(settings)
    with _locked(private_folder("workers") / "lock", say):
        if is_built(folder) and not rebuild:
            say(f"The worker's environment is ready: {folder}")
            return
        shutil.rmtree(folder, ignore_errors=True)
        problems = []
        for python, has_packages, has_venv in _interpreters(settings):
            own = "pythonPath" in settings or python == sys.executable
            if own and has_packages and not rebuild:
                say(f"{python} already has the packages, and is used as it is.")
                return
            if not has_venv and not shutil.which("uv"):
                problems.append(f"{python} has no venv module: install python3-venv, or uv.")
            elif _build(python, folder, say):
                return
            else:
                problems.append(f"The packages have no wheels for {python}.")
        wanted = "The worker needs a 64-bit Python 3.11 or later"
        if "pythonPath" in settings:
            wanted += f", and pythonPath in config.json is {settings['pythonPath']}"
        fix = "Install one (for example `uv python install 3.13`), then run setup again."
        raise OcrError(" ".join([*problems, f"{wanted}.", fix]))


def remove_outdated(in_use: list[Settings]) -> None:
    with _locked(private_folder("workers") / "lock", lambda message: None):
        for folder in set(private_folder("workers").iterdir()) - {*map(environment_folder, in_use)}:
            if folder.is_dir():
                shutil.rmtree(folder, ignore_errors=True)


def _candidates(settings: Settings) -> Iterator[list[str]]:
    if "pythonPath" in settings:
        yield [os.path.expanduser(settings["pythonPath"])]
        return
    yield [sys.executable]
    yield from (
        [name] for name in (*(f"python3.{minor}" for minor in _MINORS), "python3", "python")
    )
    yield from (["py", version] for version in (*(f"-3.{minor}" for minor in _MINORS), "-3"))
    for minor in _MINORS:
        if found := _output(["uv", "python", "find", "--no-project", "--system", f"3.{minor}"]):
            yield [found[0]]


def _interpreters(settings: Settings) -> Iterator[tuple[str, bool, bool]]:
    """Yield each suitable Python, whether it has the packages, and whether it can make a venv."""
    seen = set()
    for argv in _candidates(settings):
        answer = _output([*argv, "-I", "-c", _PROBE])
        if len(answer) == 2 and answer[0][0] == "1" and os.path.realpath(answer[1]) not in seen:
            seen.add(os.path.realpath(answer[1]))
            yield answer[1], answer[0][2] == "1", answer[0][4] == "1"


def _output(argv: list[str]) -> list[str]:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        return [] if done.returncode else os.fsdecode(done.stdout).splitlines()
    return []


def _build(python: str, folder: Path, say: Say) -> bool:
    """Return False if this Python has no wheels, so that another is worth trying."""
    inner = str(python_in(folder))
    # The list is complete, so nothing that is not pinned gets in.
    packages = ["--no-deps", "--only-binary", ":all:", "-r", REQUIREMENTS.name]
    if shutil.which("uv"):
        steps = [
            ["uv", "venv", "--no-project", "--python", python, str(folder)],
            ["uv", "pip", "install", "--compile-bytecode", "--python", inner, *packages],
        ]
    else:
        pip = [inner, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
        # A relocated Python, such as uv's, cannot find its library from a venv made through a link.
        venv = [os.path.realpath(python), "-I", "-m", "venv", str(folder)]
        steps = [venv, [*pip, "--no-user", *packages]]
    say(f"Building the worker's environment in {folder}, with {python}")
    try:
        for step in steps:
            if log := _failure(step, say):
                if "No space left" in log or "quota" in log:
                    raise OcrError(f"The disk is full. Free 1 GB for {folder} and run setup again.")
                unreachable = "(from versions: none)" in log and "Retrying" in log
                if not unreachable and ("No matching distribution" in log or "No solution" in log):
                    return False
                raise OcrError(
                    "The installation failed, as shown above. Check the network and pip's "
                    "settings, then run setup again."
                )
        with writing(folder):
            (folder / "ready").touch()
        return True
    finally:
        if not is_built(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _failure(argv: list[str], say: Say) -> str:
    """Run a step, showing its output. Return that output if it fails."""
    child = Child(argv, cwd=REQUIREMENTS.parent, stderr=subprocess.STDOUT)
    lines = ["failed"]
    try:
        for line in child.output:
            lines.append(line.decode(errors="replace").rstrip())
            say(f"  {lines[-1]}")
    except BaseException:
        child.end()
        raise
    return "\n".join(lines) if child.end(grace_s=30) else ""


@contextmanager
def _locked(path: Path, say: Say) -> Iterator[None]:
    """Hold a lock that the system releases if this process dies."""
    with writing(path):
        file = path.open("ab")
    with file:
        if not _try_lock(file.fileno()):
            say("Waiting for another setup to finish")
            while not _try_lock(file.fileno()):
                time.sleep(0.2)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
