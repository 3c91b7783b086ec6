"""Every test gets an empty home and its own folder, and reaches only servers that it started."""

import gzip
import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rigs import engine
from rigs.loopback import Loopback
from rigs.model_server import ModelServer
from rigs.product import DATA, OUTSIDE, ROOT, Client

#: Where `tests/run` has had `setup` build the worker's environment.
BUILT_HOME = ROOT / ".cache/home"
_FOREIGN = ("OCR_", "OPENCODE", "XDG_", "PI_", "LLAMA_", "DEEPSEEK_", "EXA_", "PYTHONPATH")
_FOREIGN += ("DISPLAY", "WAYLAND_DISPLAY", "WSL_")  # no test may read the real clipboard
STRICT = bool(os.environ.get("OCR_TEST_STRICT"))
PROGRAMS = {name: os.environ.get(f"OCR_TEST_{name.upper()}") for name in ("opencode1", "opencode2")}
REAL_ENVIRONMENT = dict(os.environ)

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for tests that import the worker's code

_unchecked = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=150, **_unchecked)
settings.register_profile("fuzz", max_examples=20_000, **_unchecked)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def dead_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class Home:
    def __init__(self, path, dead_url):
        self.path = path
        self.config = {"backend": "auto", "backends": {"llama": {"url": dead_url}}}
        path.mkdir()
        self.configure()

    def configure(self, backends=(), **more):
        self.config |= more
        for name, values in dict(backends).items():
            self.config["backends"].setdefault(name, {}).update(values)
        (self.path / "config.json").write_text(json.dumps(self.config))

    def files(self, folder):
        return sorted((self.path / folder).glob("*"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tmp_path, monkeypatch, dead_url):
    for name in list(os.environ):
        if name.startswith(_FOREIGN) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    user = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("OCR_HOME", str(user / "ocr"))
    monkeypatch.chdir(tmp_path)
    return Home(user / "ocr", dead_url)


@pytest.fixture(scope="session")
def real_environment():
    """For pip, whose settings are the developer's."""
    return {k: v for k, v in REAL_ENVIRONMENT.items() if not k.startswith(("OCR_", "PYTHONPATH"))}


@pytest.fixture
def worker(home):
    assert (BUILT_HOME / "workers").exists(), "run the tests with tests/run"
    for name in ("workers", "models"):
        (home.path / name).symlink_to(BUILT_HOME / name)


@pytest.fixture
def labels(home):
    """Select the stand-in backend. Returns a function that writes an image with a label."""
    backend = {"type": "command", "command": sys.executable, "args": ["-S", engine.__file__]}
    home.configure(backend="labels", backends={"labels": backend})

    def write(label, name="a.png"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(engine.labelled(label))
        return Path(name).absolute()

    return write


@pytest.fixture
def connect():
    clients = []
    yield lambda *a, **k: clients.append(Client(*a, **k)) or clients[-1]
    for client in clients:
        if client.process.poll() is None:
            assert client.close() == b""


@pytest.fixture
def server(connect):
    return connect()


@pytest.fixture
def serve():
    servers = []
    yield lambda answer: servers.append(Loopback(answer)) or servers[-1]
    for one in servers:
        one.close()


@pytest.fixture
def need():
    """Return an outside program's path. Without it a test is skipped, or fails in CI."""

    def find(name):
        if path := PROGRAMS.get(name) or shutil.which(name):
            return path
        return (pytest.fail if STRICT else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture
def outside():
    if not OUTSIDE.exists():
        pytest.skip("the third-party samples are absent (OCR_TEST_DATA)")
    return OUTSIDE


@pytest.fixture
def sample_database(tmp_path, monkeypatch):
    def unpack(major):
        name = f"opencode{'2' * (major == 2)}-sample.db"
        (tmp_path / name).write_bytes(gzip.decompress((DATA / f"opencode/{name}.gz").read_bytes()))
        monkeypatch.setenv("OPENCODE_DB", str(tmp_path / name))
        return tmp_path / name

    return unpack


@pytest.fixture
def model(home):
    """Returns a function that starts a stand-in model server, which `auto` then finds."""
    servers = []

    def start(*replies, **options):
        servers.append(ModelServer(*replies, **options))
        home.configure(backends={"llama": {"url": servers[-1].url}})
        return servers[-1]

    yield start
    for one in servers:
        one.close()
