"""`setup` where no Python fits, or where the wheels or their libraries are lacking."""

import io
import json
import os
import platform
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

from rigs.platforms import REQUIREMENTS, copy_product, pins_for
from rigs.product import DATA, ROOT, cli

RELEASES = "https://github.com/astral-sh/python-build-standalone/releases/download"
UV = Path(sys.executable).with_name("uv")


@pytest.fixture
def mirror(serve):
    """Stands for the place that uv fetches Pythons from. It has only its `archive`."""
    server = serve(lambda request: server.archive or (404, b""))
    server.archive = None
    entry = {
        "name": "cpython",
        "arch": {"family": platform.machine(), "variant": None},
        "os": "linux",
        "libc": "gnu",
        "major": 3,
        "patch": 0,
        "prerelease": "",
        "url": f"{RELEASES}/1/python.tar.gz",
        "sha256": None,
        "variant": None,
    }
    listing = {str(minor): entry | {"minor": minor} for minor in (13, 14)}
    Path("listing.json").write_text(json.dumps(listing))
    server.env = {
        "UV_PYTHON_INSTALL_MIRROR": server.url,
        "UV_PYTHON_DOWNLOADS_JSON_URL": os.path.abspath("listing.json"),
    }
    return server


@pytest.fixture
def bare(mirror):
    """A machine with only the programs that a test puts in `bin`, and an index with no wheels."""
    Path("bin").mkdir()
    Path("index").mkdir()
    index = Path("index").absolute().as_uri()
    nothing = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": index, "UV_DEFAULT_INDEX": index}
    own = {name: os.environ[name] for name in ("HOME", "OCR_HOME")}
    return {**own, **nothing, **mirror.env, "PATH": os.path.abspath("bin")}


def archive_of(python):
    def needed(member):
        return None if Path(member.name).name in ("__pycache__", "include", "share") else member

    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=0) as archive:
        archive.add(Path(python).parents[1], "python", filter=needed)
    return data.getvalue()


def pretend(name, version, has_venv=True):
    """Put a Python in `bin` that is the real one, but for what it tells `setup` of itself."""
    answer = json.dumps([sys._base_executable, version, False, has_venv])
    Path("bin", name).write_text(f"#!/bin/sh\necho '{answer}'")
    Path("bin", name).chmod(0o755)


def setup_with(python, env, status=1, checkout=ROOT):
    return cli("setup", program=[python, checkout / "ocr_posted.py"], env=env, status=status)


def test_a_python_that_is_too_old_says_so(python313, bare):
    assert "older than Python 3.14" in setup_with(python313, bare).stderr


def test_a_new_intel_mac(python315, python313, mirror, home, real_environment):
    """It has Python 3.15 alone, and gets its own pins, which are run here in their Linux builds."""
    checkout, user = Path("checkout").absolute(), Path("user").absolute()
    copy_product(checkout)
    pins = pins_for("darwin", "x86_64")
    (checkout / REQUIREMENTS.relative_to(ROOT)).write_text("\n".join(pins))
    finding = checkout / "mcp/unlimited_ocr/worker/pythons.py"
    finding.write_text(finding.read_text().replace("_IS_INTEL_MAC = ", "_IS_INTEL_MAC = True or "))
    mirror.archive = archive_of(python313)
    pip_cache = cli("-m", "pip", "cache", "dir", program=[sys.executable], env=real_environment)
    env = {**real_environment, **mirror.env, "OCR_HOME": str(home.path), "PATH": ""}
    env |= {f"XDG_{kind}_HOME": str(user) for kind in ("DATA", "BIN", "CACHE")}
    env["PIP_CACHE_DIR"] = pip_cache.stdout.strip()

    done = setup_with(python315, env, 0, checkout)
    assert "Unlimited OCR is ready" in done.stdout
    assert f"uv will fetch Python 3.13 into {home.path / 'python'}" in done.stderr
    assert len(home.files("workers")) == 2, "the environment and the lock, without uv"
    assert not user.exists()
    program = [python315, checkout / "ocr_posted.py"]
    assert "onnxruntime 1.23.2" in cli("status", program=program, env=env).stdout
    assert "shipped on Monday" in cli(DATA / "files/shipped.heic", program=program, env=env).stdout

    # An upgrade that changes the pins builds on the same Python.
    (checkout / REQUIREMENTS.relative_to(ROOT)).write_text("absent==1")
    env |= {"PIP_NO_INDEX": "1"}
    assert "absent 1 for Python 3.13" in setup_with(python315, env, 1, checkout).stderr
    assert [request.path for request in mirror.seen] == ["/1/python.tar.gz"]


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_a_missing_wheel_is_named_with_the_platform_and_no_python_is_blamed(bare, mirror, tool):
    if tool == "uv":
        Path("bin/uv").symlink_to(UV)
    error = setup_with(sys._base_executable, bare).stderr.splitlines()[-1]
    named = [pin for pin in pins_for("linux", "") if " ".join(pin.split()[0].split("==")) in error]
    assert len(named) == 1, error
    assert f"with-glibc{platform.libc_ver()[1]} ({platform.machine()})" in error
    assert "macOS 14" in error
    assert ("3.13 or later" in error, mirror.seen) == (False, [])


@pytest.mark.parametrize(("version", "has_venv"), [("3.16", True), ("3.14", False)])
def test_a_python_that_is_too_new_or_has_no_venv_is_passed_over(python315, bare, version, has_venv):
    pretend("python3", version, has_venv)
    said = setup_with(python315, bare).stderr
    assert ("for Python 3.16" if has_venv else "install python3-venv") in said
    assert "uv will fetch Python" in said


def test_a_python_that_cannot_be_fetched_leaves_nothing_and_says_what_to_do(
    python315, bare, mirror, home
):
    Path("bin/uv").symlink_to(UV)
    assert "install Python 3.14 yourself" in setup_with(python315, bare).stderr.splitlines()[-1]
    assert mirror.seen
    assert (home.files("workers"), list(home.path.glob("python/cpython*"))) == (
        [home.path / "workers/lock"],
        [],
    )


def test_without_venv_or_uv_nothing_can_be_fetched(python315, bare):
    as_on_debian = "import runpy, sys; sys.modules['ensurepip'] = None; del sys.argv[0]; "
    program = [python315, "-c", as_on_debian + "runpy.run_path(sys.argv[0], run_name='__main__')"]
    said = cli(ROOT / "ocr_posted.py", "setup", program=program, env=bare, status=1).stderr
    assert "Install python3-venv, or uv" in said.splitlines()[-1]


def test_a_chosen_python_that_does_not_fit_is_not_replaced(python315, bare, mirror, home):
    home.configure(backends={"rapidocr": {"pythonPath": python315}})
    error = setup_with(sys.executable, bare).stderr
    assert (python315 in error, "3.13 or later" in error, mirror.seen) == (True, True, [])


@pytest.mark.parametrize("library", ["anydoc", "pypdfium2", "_pillow_heif"])
def test_a_library_that_the_sample_does_not_need_must_still_load(bare, home, library):
    cli("-m", "venv", "--without-pip", "venv", program=[sys._base_executable])
    (packages,) = Path("venv/lib").glob("*/site-packages")
    (packages / "the rest.pth").write_text(sysconfig.get_path("purelib"))
    (packages / f"{library}.py").write_text("raise OSError('its file is damaged')")
    home.configure(backends={"rapidocr": {"pythonPath": os.path.abspath("venv/bin/python")}})
    Path("bin/uv").symlink_to(UV)  # quick to find that there is nothing to build it anew from
    done = setup_with(sys._base_executable, bare)
    assert (f"import {library}: its file is damaged" in done.stderr, done.stdout) == (True, "")
