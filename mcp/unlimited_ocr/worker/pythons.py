"""Find the Pythons that could run the worker, or fetch one."""

import importlib.util
import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..config import Settings
from ..errors import OcrError
from ..home import home, private_folder
from .environment import MIN_PYTHON, python_in, top_level_modules
from .steps import Say, StepError, pip_into_new_venv, run_step

_IS_INTEL_MAC = sys.platform == "darwin" and platform.machine() == "x86_64"
#: The newest release that onnxruntime has a wheel for.
FETCHED_VERSION = "3.13" if _IS_INTEL_MAC else "3.14"
UV = "uv==0.14.1"
WANTED = "a 64-bit Python {}.{} or later".format(*MIN_PYTHON)
_MINORS = (14, 13, 15)  # the newest releases are the last to get wheels
#: It answers in JSON, which is ASCII: a path would otherwise come in Windows' code page.
_PROBE = f"""
import importlib.util as u, json, sys, sysconfig
assert sys.version_info >= {MIN_PYTHON} and sys.maxsize > 2**32
assert not sysconfig.get_config_var("Py_GIL_DISABLED")
found = [all(map(u.find_spec, names)) for names in (sys.argv[1:], ["ensurepip"])]
print(json.dumps([sys.executable, "%d.%d" % sys.version_info[:2], *found]))
"""


@dataclass(frozen=True)
class Python:
    path: str
    version: str
    has_packages: bool
    has_venv: bool

    @property
    def may_be_too_new(self) -> bool:
        """If it is not, a wheel that it lacks is one that the whole platform lacks."""
        return [*map(int, self.version.split("."))] > [*map(int, FETCHED_VERSION.split("."))]


def installed(settings: Settings) -> Iterator[Python]:
    """Yield each suitable Python once, the likeliest first."""
    seen = set()
    for argv in _candidates(settings):
        if (python := _probe(argv)) and os.path.realpath(python.path) not in seen:
            seen.add(os.path.realpath(python.path))
            yield python


def _candidates(settings: Settings) -> Iterator[list[str]]:
    if "pythonPath" in settings:
        yield [os.path.expanduser(settings["pythonPath"])]
        return
    yield [sys.executable]
    yield from ([path] for path in _fetched())
    yield from (
        [name] for name in (*(f"python3.{minor}" for minor in _MINORS), "python3", "python")
    )
    yield from (["py", version] for version in (*(f"-3.{minor}" for minor in _MINORS), "-3"))
    for minor in _MINORS:
        if found := _last_line(["uv", "python", "find", "--no-project", "--system", f"3.{minor}"]):
            yield [found]


def _probe(argv: list[str]) -> Python | None:
    with suppress(ValueError, TypeError):
        return Python(*json.loads(_last_line([*argv, "-I", "-c", _PROBE, *top_level_modules()])))
    return None


def _last_line(argv: list[str]) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        output = subprocess.check_output(
            argv, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=30
        )
        return output.decode(errors="surrogateescape").strip().rpartition("\n")[2]
    return ""


def fetched_folder() -> Path:
    return home() / "python"


def _fetched() -> list[str]:
    program = "python.exe" if os.name == "nt" else "bin/python3"
    return sorted(map(str, fetched_folder().glob(f"cpython-*/{program}")))


def fetch(say: Say) -> Python:
    """Have uv put a Python in the state folder, and nowhere else. The caller holds the lock."""
    say(f"No Python here fits, so uv will fetch Python {FETCHED_VERSION} into {fetched_folder()}")
    scratch = private_folder("workers") / "uv"
    only_here = {
        "UV_PYTHON_INSTALL_DIR": str(fetched_folder()),
        "UV_PYTHON_INSTALL_BIN": "0",
        "UV_PYTHON_INSTALL_REGISTRY": "0",
        "UV_CACHE_DIR": str(scratch / "cache"),
    }
    try:
        uv = shutil.which("uv") or _borrow_uv(scratch, say)
        run_step([uv, "python", "install", "--reinstall", FETCHED_VERSION], say, only_here)
    except StepError as error:
        raise OcrError(
            f"Python {FETCHED_VERSION} could not be fetched, as shown above. Check the network and "
            f"the disk, or install Python {FETCHED_VERSION} yourself; then run setup again."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for path in _fetched():
        if python := _probe([path]):
            return python
    raise OcrError(f"The Python that uv fetched does not fit this machine. Install {WANTED}.")


def _borrow_uv(folder: Path, say: Say) -> str:
    if not importlib.util.find_spec("ensurepip"):
        raise OcrError(
            f"{sys.executable} has no venv module, so uv cannot be installed. Install "
            "python3-venv, or uv; then run setup again."
        )
    shutil.rmtree(folder, ignore_errors=True)
    pip_into_new_venv(sys.executable, folder, ["--only-binary", ":all:", UV], say)
    return str(python_in(folder).with_stem("uv"))
