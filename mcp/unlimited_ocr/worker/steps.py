"""Run pip, uv and venv for `setup`, showing what they print."""

import os
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import OcrError
from ..home import home
from ..processes.children import Child
from .environment import REQUIREMENTS, python_in

Say = Callable[[str], None]


class StepError(OcrError):
    def __init__(self, log: str) -> None:
        super().__init__(
            f"The disk is full. Free 1 GB for {home()} and run setup again."
            if "No space left" in log or "not enough space" in log or "quota" in log
            else "The installation failed, as shown above. Check the network and pip's settings, "
            "then run setup again."
        )
        self.log = log


def run_step(argv: list[str], say: Say, env: Mapping[str, str] | None = None) -> None:
    env = {**os.environ, **(env or {})}
    child = Child(argv, cwd=REQUIREMENTS.parent, env=env, stderr=subprocess.STDOUT)
    lines = []
    try:
        for line in child.output:
            lines.append(line.decode(errors="replace").rstrip())
            say(f"  {lines[-1]}")
    except BaseException:
        child.end()
        raise
    if child.end(grace_s=30):
        raise StepError("\n".join(lines))


def pip_into_new_venv(python: str, folder: Path, packages: list[str], say: Say) -> None:
    # Without UTF-8 mode, Windows cannot print a path that is outside its code page.
    module = ["-I", "-X", "utf8", "-m"]
    # A relocated Python, such as uv's, cannot find its library from a venv made through a link.
    run_step([os.path.realpath(python), *module, "venv", str(folder)], say)
    pip = [str(python_in(folder)), *module, "pip", "install", "--disable-pip-version-check"]
    run_step([*pip, "--no-input", "--no-user", *packages], say)
