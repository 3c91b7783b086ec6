"""Real llama-server, with a tiny model that a grammar makes say what the test chooses."""

import json
import os
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from rigs import tiny_model
from rigs.drawing import encoded, picture
from rigs.loopback import free_port
from rigs.product import CLI, ROOT, cli, eventually

TABLE = "<table><tr><td>Item</td><td>Price</td></tr><tr><td>Café</td><td>3.50</td></tr></table>"
REPLY = f"<|det|>table [10, 10, 990, 990]<|/det|>{TABLE}"
MARKDOWN = "| Item | Price |\n| --- | --- |\n| Café | 3.50 |"
ORIGINAL_RECIPE = """--alias Unlimited-OCR --host 127.0.0.1 --temp 0 --repeat-penalty 1.2
--ctx-size 32768 --n-gpu-layers 99 --flash-attn on --cont-batching --parallel 1
--cache-type-k q4_0 --cache-type-v q4_0"""


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return [str(path) for path in tiny_model.write_models(tmp_path_factory.mktemp("model"))]


def get(url, key=""):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {key}"})
    with suppress(OSError), urllib.request.urlopen(request, timeout=5) as response:
        return json.load(response)
    return None


@pytest.fixture
def llama(need, weights, home):
    """Start the launcher, or with `bare` llama-server itself. `reply=None` babbles for ever."""
    program, started = need("llama-server"), []
    picture("Item Price\nCafe 3.50").save("a.png")

    def start(*flags, reply=REPLY, loop="", bare=False, port=None, wait=True):
        port = port or free_port()
        Path("reply.gbnf").write_text(tiny_model.transcript_grammar(reply or "", loop))
        argv = [program, "-m", weights[0]] if bare else [ROOT / "run-ocr-server.sh"]
        argv += [*flags, "--threads", "1", *["--grammar-file", "reply.gbnf"] * (reply is not None)]
        argv += ["--port", str(port)] * (port != 11436)
        env = {**os.environ, "OCR_MODEL": weights[0], "OCR_MMPROJ": weights[1]}
        with open("llama.log", "ab") as log:
            started.append(process := subprocess.Popen(argv, env=env, stdout=log, stderr=log))
        process.url = f"http://127.0.0.1:{port}"
        home.configure(backend="llama", backends={"llama": {"url": process.url}})
        eventually(lambda: not wait or process.poll() is not None or get(f"{process.url}/health"))
        assert process.poll() is None, Path("llama.log").read_text()
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


def is_busy(process, home):
    return get(f"{process.url}/slots", (home.path / "api-key").read_text())[0]["is_processing"]


def test_the_launcher_needs_no_config_and_no_setup(llama, server, home):
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", 11436))
        except OSError:
            pytest.skip("another program has the default port")
    process = llama(port=11436)
    (home.path / "config.json").unlink()
    header, text = server.ocr("a.png")
    assert (header.endswith(", llama]"), text) == (True, MARKDOWN)
    assert get(f"{process.url}/props") is None, "it has a key"
    assert (home.path / "api-key").stat().st_mode & 0o077 == 0
    assert "auto, which now uses llama" in cli("status").stdout


def test_with_the_worker_and_after_idle_sleep(llama, server, worker, home):
    process = llama("--sleep-idle-seconds", "1")
    key = (home.path / "api-key").read_text()
    eventually(lambda: get(f"{process.url}/props", key)["is_sleeping"])
    assert server.ocr("a.png", meta={"progressToken": 1})[1] == MARKDOWN
    assert "Waking the model" in server.progress()


def test_the_original_recipe_keeps_cells_apart(llama, server, weights):
    llama(*ORIGINAL_RECIPE.split(), "--mmproj", weights[1], bare=True)
    assert server.ocr("a.png")[1] == MARKDOWN


def test_loading_is_waited_through(llama, server):
    os.mkfifo("slow.gguf")
    process = llama("--mmproj", "slow.gguf", wait=False)
    eventually(
        lambda: (
            ", loading," in subprocess.run([*CLI, "status"], capture_output=True, text=True).stdout
        )
    )
    call = server.start("ocr_image", target="a.png", meta={"progressToken": 1})
    eventually(lambda: "Waiting for the model to load" in server.progress())
    process.kill()
    assert "ocr_posted.py serve" in server.texts(call, fails=True)[0]


def test_a_loop_is_hung_up_on(llama, server, home):
    process = llama(loop="<|det|>text [1, 2, 3, 4]<|/det|>Once more.\n")
    header, text = server.ocr("a.png")
    assert "repeats are dropped" in header
    assert text.startswith(MARKDOWN)
    assert text.count("Once more.") == 1
    eventually(lambda: not is_busy(process, home))


def test_an_empty_reply_and_a_cut_one(llama, server, home):
    llama(reply="")
    assert "returned no text" in server.error("ocr_image", target="a.png")
    llama()
    home.configure(backends={"llama": {"maxTokens": 60}})
    assert "ran out of tokens" in server.ocr("a.png")[0]


def test_an_undecodable_image_and_a_wrong_key(llama, server, home):
    llama()
    Path("cut.png").write_bytes(encoded(picture("Some text"))[:200])
    assert "save it as PNG" in server.error("ocr_image", target="cut.png")
    home.configure(backends={"llama": {"apiKey": "wrong"}})
    assert "Set OCR_API_KEY" in server.error("ocr_image", target="a.png")


def test_no_projector_and_too_small_a_context(llama, server, home):
    llama("--ctx-size", "128")
    assert "larger --ctx-size" in server.error("ocr_image", target="a.png")
    llama(bare=True)
    assert "OCR_MMPROJ" in server.error("ocr_image", target="a.png")
    home.configure(backends={"llama": {"server": "openai"}})
    assert "image input is not supported" in server.error("ocr_image", target="a.png")


def test_cancelling_frees_the_slot_and_a_kill_is_an_error(llama, server, home):
    process = llama(reply=" ".join(str(number * number) for number in range(1000)))
    call = server.start("ocr_image", target="a.png")
    eventually(lambda: is_busy(process, home))
    server.cancel(call)
    eventually(lambda: not is_busy(process, home))
    assert "cancel task" in Path("llama.log").read_text()
    call = server.start("ocr_image", target="a.png")
    eventually(lambda: is_busy(process, home))
    process.send_signal(signal.SIGKILL)
    assert process.url in server.texts(call, fails=True)[0]
    llama()
    assert server.ocr("a.png")[1] == MARKDOWN


def test_the_launcher_downloads_when_no_model_is_named_and_passes_the_rest_on(monkeypatch):
    Path("fake").write_text('#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES $*"')
    Path("fake").chmod(0o755)
    launcher = [ROOT / "run-ocr-server.sh"]
    monkeypatch.setenv("LLAMA_SERVER_BIN", "./absent")
    assert "set LLAMA_SERVER_BIN" in cli(program=launcher, status=1).stderr
    monkeypatch.setenv("LLAMA_SERVER_BIN", "./fake")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    line = cli("--parallel", "2", program=launcher).stdout
    assert line.startswith("1 -hf sabafallah/Unlimited-OCR-GGUF")
    assert "--ctx-size 32768" in line
    assert line.endswith("--n-gpu-layers 99 --parallel 2\n")
