"""Real llama-server, with a tiny model that a grammar makes say what the test chooses."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
import urllib.request
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rigs import tiny_model
from rigs.drawing import encoded, picture
from rigs.loopback import free_port
from rigs.product import CLI, ROOT, cli, eventually

REPOSITORY = "sabafallah/Unlimited-OCR-GGUF"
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
    with suppress(OSError), urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)
    return None


@pytest.fixture
def llama(need, weights, home):
    """Start the launcher, or with `bare` llama-server itself. `reply=None` babbles for ever."""
    program, started = need("llama-server"), []
    picture("Item Price\nCafe 3.50").save("a.png")

    def start(*flags, reply=REPLY, loop="", bare=False, download=False, port=None, wait=True):
        port = port or free_port()
        Path("reply.gbnf").write_text(tiny_model.transcript_grammar(reply or "", loop))
        argv = [program, "-m", weights[0]] if bare else [ROOT / "run-ocr-server.sh"]
        argv += [*flags, "--threads", "1", *["--grammar-file", "reply.gbnf"] * (reply is not None)]
        argv += ["--port", str(port)] * (port != 11436)
        env = {
            **os.environ,
            **({} if download else {"OCR_MODEL": weights[0], "OCR_MMPROJ": weights[1]}),
        }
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
    assert get(f"{process.url}/props", (home.path / "api-key").read_text())["ui"] is False
    assert (home.path / "api-key").stat().st_mode & 0o077 == 0
    assert "auto, which now uses llama" in cli("status").stdout


def test_a_flag_turns_the_web_page_on(llama, home):
    assert get(f"{llama('--ui').url}/props", (home.path / "api-key").read_text())["ui"] is True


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
    assert "webui" not in line, "new builds are reported to refuse it"
    assert "--mmproj-url" not in cli("--mmproj", "mine.gguf", program=launcher).stdout


@pytest.fixture
def hub(weights, monkeypatch):
    """A mirror with the files of the model's repository."""
    commit = "1" * 40
    files = {"unlimited-ocr-Q4_K_M.gguf": weights[0]}
    files |= {f"mmproj-unlimited-ocr-{bits}.gguf": weights[1] for bits in ("bf16", "q8_0")}
    listing = [{"type": "file", "path": name, "size": 1} for name in files]
    refs = {"branches": [{"name": "main", "targetCommit": commit}]}
    content = {f"api/models/{REPOSITORY}/refs": json.dumps(refs).encode()}
    content[f"api/models/{REPOSITORY}/tree/{commit}"] = json.dumps(listing).encode()
    for name, source in files.items():
        for version in ("main", commit):
            content[f"{REPOSITORY}/resolve/{version}/{name}"] = Path(source).read_bytes()
    for name, data in content.items():
        Path("hub", name).parent.mkdir(parents=True, exist_ok=True)
        Path("hub", name).write_bytes(data)

    handler = partial(SimpleHTTPRequestHandler, directory="hub")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("MODEL_ENDPOINT", f"http://127.0.0.1:{mirror.server_port}/")
        yield mirror
        mirror.shutdown()


def test_the_download_has_the_bf16_projector_and_serves_again_offline(llama, server, hub):
    llama(download=True)
    assert server.ocr("a.png")[1] == MARKDOWN
    (loaded,) = re.findall(r"loaded multimodal model, '(.*)'", Path("llama.log").read_text())
    assert loaded.endswith("bf16.gguf")
    hub.shutdown()
    hub.server_close()
    llama(download=True)
    assert server.ocr("a.png")[1] == MARKDOWN


@pytest.mark.parametrize("row", ["<tr><td>coffee</td><td>3.50</td></tr>", "coffee 3.50\n"])
def test_the_sampler_lets_a_model_write_identical_rows(llama, server, row):
    """The model prefers a letter to "#", which it writes only if the sampler forbids the letter."""
    start, end = ("<table>", "</table>") if "<tr>" in row else ("", "")
    parts = map(tiny_model.token_sequence, (f"Receipt\n{start}", *row.split("o"), f"{end}Total"))
    Path("rows.gbnf").write_text('root ::= {} ({} ("o" | "#") {}){{35}} {}'.format(*parts))
    llama("--grammar-file", "rows.gbnf", reply=None)
    picture("A receipt", (600, 1400)).save("a.png")
    header, text = server.ocr("a.png")
    assert (header, text.count("coffee")) == ("a.png [600x1400, llama]", 35)
