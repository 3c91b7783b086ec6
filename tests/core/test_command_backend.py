"""A user's own engine, well and badly behaved, and the config that names it."""

import json

import pytest

from rigs.product import eventually, processes


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("crash", "out of ideas"),
        ('{"ok": false, "error": {"message": "no licence"}}', "no licence"),
        ('{"ok": true, "result": {}}', "malformed result"),
        ('{"ok": true, "result": {"blocks": [7]}}', "malformed result"),
        ('{"ok": true}', "neither"),
    ],
)
def test_a_fault_costs_one_call(server, labels, label, words):
    assert words in server.error("ocr_image", target=labels(label))
    assert server.ocr(labels("fine"))[1] == "fine"


def test_chatter_is_passed_over(server, labels):
    assert server.ocr(labels("noise"))[1] == "noise"


def test_a_hung_engine_is_replaced(server, labels, home):
    home.configure(timeoutMs=300)
    assert "raise timeoutMs" in server.error("ocr_image", target=labels("sleep 600"))
    home.configure(timeoutMs=60_000)
    assert server.ocr(labels("fine"))[1] == "fine"


def test_bystanders_of_a_crash_are_answered(server, labels):
    names = ["sleep 0.2", "crash", "one", "two"]
    calls = [server.start("ocr_image", target=labels(n, f"{i}.png")) for i, n in enumerate(names)]
    for name, call in zip(names, calls):
        texts = server.texts(call, fails=name == "crash")
        assert name == "crash" or texts[1] == name


def test_the_engine_is_kept_until_its_settings_change_or_it_idles(server, labels, home):
    first = int(server.ocr(labels("pid"))[1])
    assert int(server.ocr("a.png")[1]) == first
    home.configure(backends={"labels": {"idleTimeoutMs": 0}})
    second = int(server.ocr("a.png")[1])
    assert first not in processes()
    eventually(lambda: second not in processes())


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('{"backend": ', "line 1"),
        ('{"timeout": 5}', '"timeout" is unknown'),
        ('{"backends": {"rapidocr": {"threads": "2"}}}', '"backends.rapidocr.threads" must be'),
        ('{"backends": {"mine": {"type": "command"}}}', '"backends.mine.command" is missing'),
        ('{"backend": "mine"}', "Set it to one of"),
    ],
)
def test_a_bad_config_names_the_place(server, home, config, words):
    (home.path / "config.json").write_text(config)
    message = server.error("ocr_image", target="a.png")
    assert words in message
    assert "config.json" in message
    assert len(server.request("tools/list")["tools"]) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_as_notepad_saves_it_is_read(server, labels, home, encoding):
    (home.path / "config.json").write_text(json.dumps(home.config), encoding)
    assert server.ocr(labels("fine"))[1] == "fine"


def test_the_environment_wins_and_a_chosen_backend_never_falls_back(connect, labels, monkeypatch):
    monkeypatch.setenv("OCR_BACKEND", "llama")
    message = connect().error("ocr_image", target=labels("x"))
    assert "No server answers" in message
    assert "ocr_posted.py serve" in message
