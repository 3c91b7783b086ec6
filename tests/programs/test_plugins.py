"""Real opencode and Pi, with a scripted model, after nothing but `install`."""

import json
import os
import re
import subprocess
import sys

import pytest
from PIL import ImageDraw

from rigs.drawing import encoded, pdf, picture
from rigs.hosts import text_of
from rigs.loopback import chat_stream
from rigs.product import CLI, eventually
from rigs.terminal import terminal

OPENCODE = ["opencode1", "opencode2"]
PLACEHOLDER = re.compile("ERROR: Cannot read|image omitted|will be omitted")
ALL = [*OPENCODE, "pi"]


@pytest.fixture
def installed(make_host):
    def install(name, *flags):
        host = make_host(name)
        host.run(*CLI, "install", name.rstrip("12"), *flags)
        return host

    return install


def post(host, text, name="a shot.png", **options):
    (host.project / name).write_bytes(encoded(picture(text, **options)))
    return host.project / name


def said(turn):
    return text_of(*(message for message in turn["messages"] if message["role"] != "system"))


@pytest.mark.parametrize("name", ALL)
def test_the_first_request_holds_the_text_and_the_second_is_the_same(installed, name):
    host = installed(name)
    shot = post(host, "TypeError: cart is undefined")
    host.model.script = [("get_search_content", {"responseId": "none"})]
    host.ask("what is this", shot)
    first, *_, last = host.model.turns()
    assert "TypeError: cart is undefined" in said(first)
    assert not PLACEHOLDER.search(said(first))
    assert "image_url" not in json.dumps(first["messages"])
    assert said(last).startswith(said(first))
    assert "ocr-image" in text_of(first["messages"][0]), "the skill is listed"
    assert "never existed" in host.model.results()[0]


@pytest.mark.parametrize("name", ALL)
def test_a_marked_paste_reaches_the_first_request(installed, name):
    host = installed(name)
    image = picture("Subtotal 96.00\n\nShipping 22.00\n\nTotal 118.00", (520, 300), px=20)
    ImageDraw.Draw(image).rectangle((16, 84, 190, 130), outline="#ff2d20", width=4)
    image.save(shot := host.project / "marked.png")
    host.ask("fix what I marked", shot)
    first = said(host.model.turns()[0])
    assert re.search(r'Seen: [^\n]*red box around "Shipping', first)
    assert all(word in first for word in ('after "Seen:"', 'format "layout"', "compare"))


@pytest.mark.parametrize("name", ALL)
def test_a_second_turn_starts_no_ocr(installed, name, home, serve):
    engine = serve(lambda request: chat_stream(["Read once"]) if request.body else {})
    settings = {"url": engine.url, "server": "openai", "prompt": "OCR:"}
    home.configure(backend="llama", backends={"llama": settings})
    host = installed(name)
    with host.kept_running():
        host.ask("what is this", post(host, "Read once"))
        host.ask("and then", resume=True)
    assert "and then" in said(host.model.turns()[-1])
    assert all("Read once" in said(turn) for turn in host.model.turns())
    assert len(engine.posts()) == 1


@pytest.mark.parametrize("name", ALL)
def test_a_vision_model_gets_the_image(installed, name):
    host = installed(name)
    host.ask("what is this", post(host, "Total 118.00"), model="vision")
    assert "data:image/" in json.dumps(host.model.turns()[0]["messages"])
    assert "Total 118.00" not in said(host.model.turns()[0])


@pytest.mark.parametrize("name", ALL)
def test_an_image_that_a_tool_returns_is_read(installed, name):
    host = installed(name)
    shot = str(post(host, "Sales chart Q3"))
    host.model.script = [("read", {"filePath" if name == "opencode1" else "path": shot})]
    host.ask("look at the chart")
    assert "Sales chart Q3" in host.model.results()[0]
    assert not PLACEHOLDER.search(said(host.model.turns()[-1]))


@pytest.mark.parametrize("name", ALL)
def test_a_tall_page_is_read_before_the_host_shrinks_it(installed, name):
    host = installed(name)
    lines = [f"Order {number * 37 + 1000} was shipped" for number in range(280)]
    host.ask("read this", post(host, "\n".join(lines), px=16))
    assert sum(line in said(host.model.turns()[0]) for line in lines) >= 270


def targets_in(text):
    return re.findall(r'with target "([^"]+)"', text)


@pytest.mark.parametrize("name", OPENCODE)
def test_a_closer_look_gets_the_pixels_that_were_first_read(installed, name, home):
    host = installed(name)
    shot = post(host, "First line" + "\n" * 150 + "Last line", px=16)

    def closer(text):
        shot.unlink(missing_ok=True)  # as a pasted image has no file
        return {"target": targets_in(text)[0], "region": [0, 2200, 9000, 9000]}

    host.model.script = [("ocr_image", closer)]
    host.ask("read this", shot)
    size = re.search(r"\[\d+x\d+", said(host.model.turns()[0]))[0]
    assert size in host.model.results()[0]
    assert "Last line" in host.model.results()[0]
    assert all(path.stat().st_size < 200 for path in home.files("lent")), "no pixels on disk"


def test_a_file_that_the_model_is_not_shown_shifts_no_target(installed):
    host = installed("opencode2")
    picture("Hidden 1").save(host.project / "first.bmp")
    host.model.script = [("ocr_image", lambda text: {"target": targets_in(text)[-1]})]
    host.ask("read this", host.project / "first.bmp", post(host, "Invoice 1042"))
    assert "Invoice 1042" in host.model.results()[0]
    assert "Hidden" not in host.model.results()[0]


@pytest.mark.parametrize("name", OPENCODE)
def test_the_user_sees_what_the_model_was_given(installed, name, need):
    host = installed(name)
    with terminal(need("tmux"), host, host.program, *host.place) as screen:
        screen.wait_for("mock")
        screen.paste(str(post(host, "Total 118.00", "shot.png")))
        screen.wait_for("[Image 1]")
        screen.tmux("send-keys", "Enter")
        shown = screen.wait_for("What the model was given")
        assert "Total 118.00" in shown
        assert "shot.png [" in shown
        eventually(host.model.turns)
    assert said(host.model.turns()[0]).count("Total 118.00") == 1


@pytest.mark.parametrize("name", OPENCODE)
def test_a_pdf_is_read_and_each_target_can_be_read_again(installed, name):
    host = installed(name)
    (host.project / "terms.pdf").write_bytes(pdf("Terms page one"))
    host.model.script = [("ocr_image", lambda text: {"target": targets_in(text)[1]})]
    host.ask("compare", host.project / "terms.pdf", post(host, "Invoice 1042"))
    assert "Terms page one" in said(host.model.turns()[0])
    assert "Invoice 1042" in host.model.results()[0]
    assert "Terms" not in host.model.results()[0]


@pytest.mark.parametrize("name", ALL)
def test_two_conversations_at_once_get_their_own_image(installed, name):
    host = installed(name)
    host.ask("create the database")
    host.model.seen.clear()
    host.model.script = [("ocr_image", {})] * (name != "pi")
    words = {"first": "Apples 111", "second": "Pears 222"}
    shots = {word: post(host, text, f"{word}.png") for word, text in words.items()}
    for process in [host.start(host.argv(f"the {word} one", shots[word])) for word in words]:
        host.finish(process)
    for word, other in (("first", "second"), ("second", "first")):
        last = [said(turn) for turn in host.model.turns() if f"the {word} one" in said(turn)][-1]
        assert last.count(words[word]) == 1 + len(host.model.script)
        assert words[other] not in last


@pytest.mark.parametrize("name", OPENCODE)
def test_after_a_restart_only_the_last_posts_are_read_again(installed, name):
    host = installed(name, "--project")
    for number in range(4):
        host.ask("next", post(host, f"Ticket {number + 501}", f"{number}.png"), resume=number > 0)
    text = said(host.model.turns()[-1])
    assert [f"Ticket {number}" in text for number in range(501, 505)] == [False, True, True, True]
    assert "An earlier attachment" in text


@pytest.mark.parametrize("name", ALL)
def test_a_global_and_a_project_install_can_stand_together(installed, name):
    host = installed(name)
    host.run(*CLI, "install", name.rstrip("12"), "--project")
    trust = ["--approve"] * (name == "pi")
    host.finish(host.start([*host.argv("what is this", post(host, "Invoice 1042")), *trust]))
    assert said(host.model.turns()[0]).count("Invoice 1042") == 1


@pytest.mark.parametrize("name", ALL)
def test_the_prompt_goes_out_when_ocr_fails(installed, name, home):
    host = installed(name)
    home.configure(backend="llama")
    host.ask("what is this", post(host, "Anything"))
    assert "OCR failed" in said(host.model.turns()[0])
    assert "No server answers" in said(host.model.turns()[0])


@pytest.mark.parametrize("name", OPENCODE)
def test_the_command_in_the_skill_reads_the_callers_post(installed, name):
    host = installed(name)
    skill = (host.folder / "skills/ocr-image/SKILL.md").read_text()
    command = next(line for line in skill.splitlines() if line.endswith(" latest"))
    tool = "bash" if name == "opencode1" else "shell"
    host.model.script = [(tool, {"command": command, "description": "Read it"})]
    host.ask("what is this", post(host, "Receipt 77"))
    assert "Receipt 77" in host.model.results()[0]


def test_pi_reads_a_pasted_path_and_has_direct_tools(installed):
    host = installed("pi")
    pasted = host.home / "pi-clipboard-0b9d6f6e-1c1f.png"
    pasted.write_bytes(encoded(picture("Coffee 3.50")))
    host.model.script = [("ocr_image", {"target": str(pasted), "format": "json"})]
    host.ask(f"what is{pasted}?")
    assert "Coffee 3.50" in said(host.model.turns()[0])
    assert json.loads(host.model.results()[0].split("\n", 1)[1])["blocks"][0]["box"]


class Rpc:
    """Pi's RPC mode, in which dialogs are messages."""

    def __init__(self, host):
        argv = [host.program, "--mode", "rpc", "--no-session"]
        self.host, self.process = host, host.start(argv, stdin=subprocess.PIPE)

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def until(self, method):
        events = (json.loads(line) for line in self.process.stdout if line.startswith("{"))
        return next(event for event in events if event.get("method") == method)

    def command(self, text, method):
        self.send(type="prompt", message=text)
        return self.until(method)


def test_pi_commands(installed):
    host = installed("pi")
    rpc = Rpc(host)
    assert (
        rpc.command(f"/ocr {post(host, 'Invoice 1042')}", "set_editor_text")["text"]
        == "Invoice 1042"
    )
    assert "rapidocr" in rpc.until("notify")["message"]
    assert "No such file" in rpc.command("/ocr absent.png", "notify")["message"]
    assert f"installed in {host.folder}" in rpc.command("/ocr-status", "notify")["message"]
    assert "off. To turn it on" in rpc.command("/web-status", "notify")["message"]
    question = rpc.command("/ocr-setup", "confirm")
    rpc.send(type="extension_ui_response", id=question["id"], confirmed=True)
    assert "environment is ready" in rpc.until("setStatus")["statusText"]
    assert rpc.until("notify")["message"] == "OCR is ready."
    host.finish(rpc.process)


def test_a_bare_ocr_in_pi_reads_the_clipboard(installed, x11):
    host = installed("pi")
    host.env["DISPLAY"] = x11.display
    rpc = Rpc(host)
    assert "may be empty" in rpc.command("/ocr", "notify")["message"]
    x11.copy(encoded(picture("Invoice 1042")), "image/png")
    assert rpc.command("/ocr", "set_editor_text")["text"] == "Invoice 1042"
    assert rpc.until("notify")["message"].startswith("clipboard [")
    host.finish(rpc.process)


def test_pi_setup_can_be_cancelled(installed, home, need):
    host = installed("pi")
    slow = host.home / "python"
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *"-m venv"*) exec sleep 600;; esac\n'
        f'{sys._base_executable} "$@" | sed "2s|.*|$0|"\n'
    )
    slow.chmod(0o755)
    os.unlink(home.path / "workers")
    home.configure(backends={"rapidocr": {"pythonPath": str(slow)}})
    host.env["PATH"] = os.pathsep.join([os.path.dirname(need("node")), "/usr/bin", "/bin"])
    rpc = Rpc(host)
    rpc.send(
        type="extension_ui_response", id=rpc.command("/ocr-setup", "confirm")["id"], confirmed=True
    )
    dialog = rpc.until("select")
    assert "Building" in rpc.until("setStatus")["statusText"]
    rpc.send(type="extension_ui_response", id=dialog["id"], value="Cancel")
    assert rpc.until("notify")["message"] == "Setup was cancelled."
    eventually(lambda: [path.name for path in home.files("workers")] == ["lock"])
    host.finish(rpc.process)
