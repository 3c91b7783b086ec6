"""The `llama` backend with no worker, against a stand-in server."""

import itertools
import threading
from pathlib import Path

import pytest

from rigs.engine import labelled
from rigs.loopback import chat_stream, event
from rigs.product import cli
from unlimited_ocr.backends.model.server import Server

TEXT = "<|det|>text [0, 0, 500, 500]<|/det|>Good text\n"


@pytest.fixture(autouse=True)
def image():
    Path("a.png").write_bytes(labelled("x"))


def endless(request):
    return chat_stream(itertools.chain([TEXT], itertools.repeat("again and ")))


def test_an_empty_reply_is_retried_with_the_other_prompt(model, server):
    stand_in = model("<｜end▁of▁sentence｜>", TEXT)
    assert server.ocr("a.png", prompt="Extract the text")[1] == "Good text"
    assert stand_in.prompts() == ["document parsing.", "Free OCR."]


def test_two_empty_replies_are_an_error(model, server):
    model("")
    assert "returned no text" in server.error("ocr_image", target="a.png")
    Path("a.png").write_bytes(labelled("x", alpha=True))
    assert server.error("ocr_image", target="a.png").endswith(" setup")


def test_a_loop_is_retried_with_another_sampler(model, server):
    stand_in = model(endless, TEXT)
    assert server.ocr("a.png") == ["a.png [40x20, llama]", "Good text"]
    assert [body["repeat_penalty"] for body in stand_in.posts()] == [1.0, 1.05]


def test_two_loops_give_the_good_part_and_say_so(model, server):
    model(endless)
    header, text = server.ocr("a.png")
    assert "repeats are dropped" in header
    assert text.startswith("Good text")
    assert text.count("again") <= 2


ROW = "<tr><td>Coffee, large</td><td>3.50</td></tr>"


def test_a_receipt_keeps_its_identical_rows_and_its_total(model):
    model(f"<table><tr><td>Item</td><td>Price</td></tr>{ROW * 35}</table>Total 122.50")
    Path("a.png").write_bytes(labelled("x", (400, 1200)))
    text = cli("a.png").stdout
    assert (text.count("| Coffee, large | 3.50 |"), text.endswith("Total 122.50\n")) == (35, True)


@pytest.mark.parametrize(("rows", "ending"), [(200, "stop"), (100, "length")])
def test_rows_past_the_room_or_the_tokens_are_a_loop_and_the_read_is_partial(model, rows, ending):
    model(lambda request: chat_stream([f"{TEXT}<table>", *[ROW] * rows], ending))
    Path("a.png").write_bytes(labelled("x", (400, 1200)))
    done = cli("a.png", status=1)
    assert ("repeats are dropped" in done.stderr, done.stdout.count("Coffee")) == (True, 1)


def test_a_cut_reply_is_never_a_success(model, server):
    model(
        lambda request: chat_stream([TEXT], "length"),
        lambda request: chat_stream([TEXT], None),
        lambda request: [
            *chat_stream([TEXT], None),
            event({"error": {"message": "boom"}}),
        ].__iter__(),
    )
    assert "ran out of tokens: the text is incomplete" in server.ocr("a.png")[0]
    assert "stopped in mid-reply" in server.error("ocr_image", target="a.png")
    assert "boom" in server.error("ocr_image", target="a.png")


@pytest.mark.parametrize(
    ("message", "remedy"),
    [
        ("Failed to parse input at pos 0: x", "try a region"),
        ("Invalid url format: x", "Check its log"),
        ("[json.exception.parse_error.101]", "Check its log"),
    ],
)
def test_errors_that_our_requests_cannot_provoke(model, server, message, remedy):
    stand_in = model(lambda request: (500, {"error": {"message": message}}))
    assert remedy in server.error("ocr_image", target="a.png")
    assert len(stand_in.posts()) == 1


def test_loading_is_waited_through_with_progress(model, server):
    model(lambda request: (503, {"error": {"message": "Loading model"}}), TEXT)
    assert server.ocr("a.png", meta={"progressToken": 1})[1] == "Good text"
    assert "Waiting for the model to load" in server.progress()


def test_raw_sends_the_prompt_and_returns_the_reply_untouched(model, server):
    stand_in = model(TEXT)
    assert server.ocr("a.png", format="raw", prompt="My words")[1] == TEXT
    assert "not a checked transcription" in server.ocr("a.png", prompt="describe it")[0]
    assert stand_in.prompts() == ["My words", "Describe this image in detail."]


def test_what_needs_the_worker_says_so(model, server):
    model(TEXT)
    Path("a.webp").write_bytes(b"RIFF0000WEBP")
    assert server.error("ocr_image", target="a.webp").endswith(" setup")
    assert server.error("ocr_image", target="a.png", region=[0, 0, 5, 5]).endswith(" setup")


def test_vllm_gets_its_own_fields(model, server, home):
    stand_in = model(TEXT)
    stand_in.props = {"data": [{"owned_by": "vllm"}]}
    assert server.ocr("a.png")[1] == "Good text"
    (body,) = stand_in.posts()
    assert stand_in.prompts() == ["<image>document parsing."]
    assert body["skip_special_tokens"] is False
    assert body["vllm_xargs"] == {"ngram_size": 35, "window_size": 128}


def test_a_general_model_gets_the_prompt_as_written(model, server, home):
    stand_in = model("A cat")
    home.configure(backends={"llama": {"general": True, "model": "qwen", "prompt": "OCR:"}})
    assert server.ocr("a.png", prompt="What animal?")[1] == "A cat"
    server.ocr("a.png")
    assert stand_in.prompts() == ["What animal?", "OCR:"]
    assert [(body["model"], "dry_base" in body) for body in stand_in.posts()] == [
        ("qwen", False)
    ] * 2


@pytest.mark.parametrize(("slots", "settings"), [(3, {}), (1, {"concurrency": 3})])
def test_images_go_out_together_up_to_the_slots(model, home, slots, settings):
    meeting, inside = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def reply(request):
        assert inside.acquire(blocking=False)
        meeting.wait()
        inside.release()
        return chat_stream([TEXT])

    model(reply, slots=slots)
    home.configure(backends={"llama": settings})
    for number in range(5):
        Path(f"{number}.png").write_bytes(labelled("x"))
    assert "6 read" in cli(".").stderr


def test_loopback_ignores_the_proxy_and_gets_the_generated_key(model, home, monkeypatch, dead_url):
    stand_in = model(TEXT)
    (home.path / "api-key").write_text("generated")
    monkeypatch.setenv("HTTP_PROXY", dead_url)
    assert cli("a.png").stdout == "Good text\n"
    assert stand_in.seen[-1].headers["Authorization"] == "Bearer generated"


def test_the_generated_key_never_goes_to_another_host(model, home, monkeypatch):
    proxy = model(TEXT)
    (home.path / "api-key").write_text("generated")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("OCR_URL", "http://gpu.test:8000")
    assert cli("a.png").stdout == "Good text\n"
    assert all("Authorization" not in request.headers for request in proxy.seen)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_url_may_be_a_base_or_the_endpoint(ending):
    assert (
        Server({"url": f"http://h:1/ocr{ending}"}).chat_url == "http://h:1/ocr/v1/chat/completions"
    )
