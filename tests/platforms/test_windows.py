"""Windows Python, under Wine."""

import json
import re
import shlex
import socket
import sys
from pathlib import Path

import docx
import pytest

from rigs.drawing import picture
from rigs.engine import labelled
from rigs.platforms import pins_for
from rigs.product import DATA, PATIENCE_S, ROOT, Client, cli, eventually
from rigs.wine import OVERRIDES, PYTHON, Wine

SAMPLE = ROOT / "mcp/unlimited_ocr/sample.png"
#: An engine that answers once, then hangs with its image open. Its child holds a connection for as
#: long as it lives.
HANGING = """
import json, subprocess, sys, time
hold = f"import socket; socket.create_connection(('127.0.0.1', {sys.argv[1]})).recv(1)"
subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
first = json.loads(input())
print(json.dumps({"id": first["id"], "ok": True, "result": {"text": "x"}}), flush=True)
image = open(json.loads(input())["imagePath"])
open("hanging", "w").close()
time.sleep(3000)
"""


@pytest.fixture(scope="module")
def machines():
    started = []
    yield started
    for machine in started:
        machine.close()


@pytest.fixture
def wine(machines, need, tmp_path_factory):
    for program in ("wine", "ld", str(PYTHON)):
        need(program)
    if not machines:
        machines.append(Wine(tmp_path_factory.mktemp("wine")))
    return machines[0]


@pytest.fixture
def env(wine, home):
    Path("a.png").write_bytes(labelled("x"))
    return {**wine.env, "OCR_HOME": wine.path(home.path)}


@pytest.fixture
def start():
    clients = []
    yield lambda argv, env: clients.append(Client(program=argv, env=env)) or clients[-1]
    for client in clients:
        client.process.kill()
        client.close()


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.settimeout(PATIENCE_S)
        yield listening


def wait_for_hang_up(connection):
    connection.settimeout(PATIENCE_S)
    with connection, pytest.raises(ConnectionResetError):
        while connection.recv(65536):
            pass
        raise ConnectionResetError


def test_a_new_user(wine, start, real_environment):
    """One test, so that the environment, which is slow to build there, is built once."""
    pip = ["-m", "pip", "download", "--no-deps", "--only-binary", ":all:", "--dest", "wheels"]
    pins = [line.split()[0] for line in pins_for("win32", "AMD64")]
    where = ["--platform", "win_amd64", "--python-version", "3.14"]
    cli(*pip, *where, *pins, program=[sys.executable], env=real_environment)
    env = {**wine.env, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wine.path("wheels")}
    env |= {"OCR_BACKEND": "rapidocr", "PIP_NO_COMPILE": "0"}  # to pip, 0 means not to compile
    set_up_without_and_with_the_redistributable(wine, env, start)
    read_each_kind_of_file(wine, start(wine.server, env))
    run_what_install_writes(wine, env, start)


def set_up_without_and_with_the_redistributable(wine, env, start):
    lacking = {**env, "WINEDLLOVERRIDES": f"{OVERRIDES};msvcp140=d"}
    error = cli("setup", program=wine.cli, env=lacking, status=1).stderr.splitlines()[-1]
    assert "Visual C++ Redistributable" in error
    error = start(wine.server, lacking).error("ocr_image", target=wine.path(SAMPLE))
    assert "Visual C++ Redistributable" in error
    done = cli("setup", program=wine.cli, env=env)
    assert ("Unlimited OCR is ready" in done.stdout, "Building" in done.stderr) == (True, False)
    assert (wine.profile / "AppData/Local/unlimited-ocr/workers").exists()


def read_each_kind_of_file(wine, server):
    name = wine.profile / "reçu 收据"
    picture("Invoice 1042").save(f"{name}.png")
    picture("Invoice 1043").save(f"{name}.pdf")
    assert server.ocr(wine.path(f"{name}.png"))[1] == "Invoice 1042"
    assert "Invoice 1043" in server.ocr(wine.path(f"{name}.pdf"))[1]
    assert "shipped on Monday" in server.ocr(wine.path(DATA / "files/shipped.heic"))[1]
    document = docx.Document()
    document.add_paragraph("Invoice 1044")
    document.save(f"{name}.docx")
    assert "Invoice 1044" in server.ocr(wine.path(f"{name}.docx"))[1]


def run_what_install_writes(wine, env, start):
    cli("install", "opencode", program=wine.cli, env=env)
    folder = wine.profile / ".config/opencode"
    entry = json.loads((folder / "opencode.json").read_text("utf-8"))["mcp"]["ocr"]
    tools = start(["wine", *entry["command"]], env).request("tools/list")["tools"]
    assert "ocr_image" in [tool["name"] for tool in tools]
    (skill,) = folder.rglob("SKILL.md")
    line = re.search(r"(?m)^\s*(\S.*ocr_posted\.py\S*)", skill.read_text("utf-8"))[1]
    assert "\\" not in line, "Git Bash would strip it"
    assert "usage" in cli("--help", program=["wine", *shlex.split(line)], env=env).stdout.lower()
    cli("uninstall", "opencode", program=wine.cli, env=env)
    assert not list(folder.rglob("*ocr*"))


@pytest.mark.parametrize("ending", ["deadline", "cancel"])
def test_a_silent_model_server_is_hung_up_on(wine, env, home, start, listener, ending):
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    home.configure(backend="llama", backends={"llama": {"url": url, "server": "openai"}})
    home.configure(timeoutMs=3000 if ending == "deadline" else 3_000_000)
    server = start(wine.server, env)
    call = server.start("ocr_image", target="a.png")
    connection = listener.accept()[0]
    if ending == "cancel":
        server.cancel(call)
        server.start("ocr_image", target="a.png")
        listener.accept()[0].close()  # it would wait for the one slot, were that still taken
    else:
        assert "took too long" in server.texts(call, fails=True)[0]
    wait_for_hang_up(connection)


@pytest.mark.parametrize("ending", ["deadline", "cancel", "kill"])
def test_a_hung_engine_ends_with_its_child_and_its_image(wine, env, home, start, listener, ending):
    args = ["-c", HANGING, str(listener.getsockname()[1])]
    engine = {"type": "command", "command": wine.python, "args": args, "idleTimeoutMs": 600_000}
    home.configure(backend="hanging", backends={"hanging": engine})
    server = start(wine.server, env)
    server.ocr("a.png")
    connection = listener.accept()[0]
    home.configure(timeoutMs=1000 if ending == "deadline" else 3_000_000)
    Path("b.png").write_bytes(labelled("y"))
    call = server.start("ocr_image", target="b.png")
    if ending == "deadline":
        assert "did not answer" in server.texts(call, fails=True)[0]
    else:
        eventually(lambda: Path("hanging").exists() and home.files("tmp"))
        server.cancel(call) if ending == "cancel" else server.process.kill()
    wait_for_hang_up(connection)
    eventually(lambda: not home.files("tmp"))


def test_a_key_command_keeps_its_quotes(wine, env, home):
    Path("my key.txt").write_text("a key")
    home.configure(web={"enabled": True, "exaApiKey": '!type "my key.txt"'})
    assert "key from web.exaApiKey" in cli("status", "--web", program=wine.cli, env=env).stdout
