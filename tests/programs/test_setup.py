"""A new user's first steps, with real pip: from a copy of the checkout, a wheel and a git URL."""

import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rigs.drawing import picture
from rigs.hosts import text_of
from rigs.product import CLI, ROOT, children, cli, eventually, processes

SAMPLE = "Unlimited OCR is ready"
PYTHON = sys._base_executable


@pytest.fixture
def env(real_environment, home):
    return {**real_environment, "OCR_HOME": str(home.path)}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a clone") / "the code"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "bench"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return folder


def test_setup_survives_an_interrupt_a_twin_and_an_old_environment(clone, env, home):
    program = [PYTHON, "-S", clone / "ocr_posted.py"]
    (home.path / "workers/outdated").mkdir(parents=True)
    (home.path / "workers/outdated/ready").touch()
    assert cli(ROOT / "mcp/unlimited_ocr/sample.png", program=program, status=1).stderr.endswith(
        " setup\n"
    )
    first = subprocess.Popen([*program, "setup"], env=env, stderr=subprocess.DEVNULL)
    steps = eventually(lambda: children(first.pid, " venv "))
    first.send_signal(signal.SIGKILL)
    first.wait()
    eventually(lambda: set(steps).isdisjoint(processes()))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    twins = [subprocess.Popen([*program, "setup"], env=env, **pipes) for _ in range(2)]
    said = [twin.communicate(timeout=600)[0] for twin in twins]
    assert all(SAMPLE in text for text in said), said
    assert sum("Building" in text for text in said) == 1
    assert len(home.files("workers")) == 2, "one environment, and the lock"


def test_a_full_disk_during_setup_leaves_nothing_half_built(env, home):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "run setup again" in cli("setup", env=env, preexec_fn=cap, status=1).stderr
    assert [path.name for path in home.files("workers")] == ["lock"]


def test_an_interpreter_that_has_the_packages_is_used_as_it_is(home):
    home.configure(backends={"rapidocr": {"pythonPath": sys.executable}})
    done = cli("setup")
    assert SAMPLE in done.stdout
    assert "used as it is" in done.stderr


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory, real_environment):
    folder = tmp_path_factory.mktemp("a wheel")
    argv = ["-m", "pip", "wheel", "--no-deps", "-w", folder, f"git+{clone.as_uri()}"]
    cli(*argv, program=[sys.executable], env=real_environment)
    return pip_install(next(folder.glob("*.whl")), folder / "a venv", real_environment)


def pip_install(what, folder, env):
    cli("-m", "venv", "--without-pip", folder, program=[PYTHON])
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    cli("install", what, program=pip, env=env)
    return folder / "bin"


def test_an_install_from_a_git_url(clone, env, worker, connect):
    folder = pip_install(f"git+{clone.as_uri()}", Path("venv").absolute(), env)
    assert SAMPLE in cli("setup", program=[folder / "ocr-posted"]).stdout
    picture("Invoice 1042").save("a.png")
    assert connect(program=[folder / "unlimited-ocr-mcp"]).ocr("a.png")[1] == "Invoice 1042"


@pytest.mark.parametrize("name", ["opencode1", "opencode2", "pi"])
def test_the_wheel_serves_a_host_and_leaves_it_as_it_was(wheel, make_host, name):
    host, program = make_host(name), wheel / "ocr-posted"
    if name != "pi":
        config = host.folder / "opencode.json"
        config.write_text(
            '// mine\n{"$schema": "https://opencode.ai/config.json",' + config.read_text()[1:]
        )
    before = {path: path.read_bytes() for path in host.folder.iterdir()}
    assert SAMPLE in host.run(program, "setup")
    host.run(program, "install", name.rstrip("12"), "--web")
    picture("Invoice 1042").save(host.project / "a.png")
    host.model.script = [("web_search", {"query": "x"})]
    host.ask("what is this", host.project / "a.png")
    assert "Invoice 1042" in text_of(*host.model.turns()[0]["messages"])
    assert "There is no key" in host.model.results()[0]
    host.run(program, "uninstall", name.rstrip("12"))
    assert {path: path.read_bytes() for path in before} == before
    assert not [
        path for path in host.folder.rglob("*") if "ocr" in path.name and "session" not in str(path)
    ]


def test_the_commands_in_the_readme(clone, worker):
    """Those that need the network or a GPU, and the tests themselves, have tests of their own."""
    readme = (ROOT / "README.md").read_text("utf-8")
    lines = "".join(re.findall(r"```sh\n(.*?)```", readme, re.S)).splitlines()
    commands = [shlex.split(line, comments=True) for line in lines]
    ours = [words[2:] for words in commands if words[:2] == ["python3", "ocr_posted.py"]]
    printed = "".join(
        cli(*words, cwd=clone, program=[*CLI[:2], "ocr_posted.py"]).stdout for words in ours
    )
    assert len(ours) >= 4
    assert re.search(r"````text\n(.*?)````", readme, re.S)[1] in printed
