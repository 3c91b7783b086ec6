"""What the worker does for the model: prepare its images, and check and replace its text."""

import base64
import io
import json
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rigs.drawing import picture
from rigs.loopback import chat_stream
from rigs.product import DATA

FIRST, SECOND = "Prices rose in March", "Shipping costs fell sharply"
REPLY = f"<|det|>text [0, 0, 500, 500]<|/det|>{FIRST}"


def sent(stand_in):
    urls = (body["messages"][0]["content"][0]["image_url"]["url"] for body in stand_in.posts())
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def test_the_image_is_flattened_converted_and_padded_and_boxes_map_back(model, server):
    stand_in = model(REPLY)
    picture(FIRST, (1920, 1080), paper=(0, 0, 0, 0), mode="RGBA").save("a.webp", lossless=True)
    (block,) = json.loads(server.ocr("a.webp", format="json")[1])["blocks"]
    (image,) = sent(stand_in)
    assert (image.format, image.size, image.getpixel((5, 5))) == ("PNG", (1920, 1280), (255,) * 3)
    assert block["box"] == [0, 0, 960, 640]


def test_a_tall_page_is_cut_between_lines(model, server):
    stand_in = model(REPLY)
    picture(f"{FIRST}\n" * 150, (1280, 6000)).save("a.png")
    blocks = json.loads(server.ocr("a.png", format="json")[1])["blocks"]
    tops = [block["box"][1] for block in blocks[: len(sent(stand_in))]]
    assert len(set(tops)) == len(sent(stand_in)) > 2
    assert np.asarray(Image.open("a.png"))[tops].min() == 255


def test_lines_that_the_model_left_out_are_added_and_marked(model, server):
    model(REPLY)
    picture(f"{FIRST}\n{SECOND}").save("a.png")
    header, text = server.ocr("a.png")
    assert "left out 1 line" in header
    assert text == f"{FIRST}\n\n[Left out by the model; read by the CPU backend:]\n\n{SECOND}"


def test_identical_rows_are_counted(model, server):
    stand_in = model(f"{REPLY}\n{FIRST}")
    picture(f"{FIRST}\n" * 5).save("a.png")
    header, text = server.ocr("a.png")
    assert ("left out 3 line" in header, text.count(FIRST)) == (True, 5)
    stand_in.replies = [REPLY + f"\n{FIRST.replace('March', 'Marsh')}" * 4]
    assert server.ocr("a.png")[0].endswith("llama]")
    stand_in.replies = [REPLY + f"\n{FIRST}" * 19]
    assert "20 times; the CPU sees 5" in server.ocr("a.png")[0]


@pytest.mark.parametrize("ruled", [False, True])
def test_text_invented_for_an_image_with_none_is_dropped(model, server, home, ruled):
    model("<|det|>text [0, 0, 9, 9]<|/det|>2017年1月1日")
    home.configure(backend="llama")
    image = Image.new("RGB", (800, 600), "white")
    image.paste("black", (100, 300, 100 + 600 * ruled, 303))
    image.save("a.png")
    header, text = server.ocr("a.png")
    assert ("No text found" in header, text) == (True, "")


def test_only_auto_hands_a_failed_page_or_code_to_the_cpu(model, server):
    stand_in = model("")
    picture(FIRST).save("a.png")
    header, text = server.ocr("a.png")
    assert ("because the model failed" in header, text) == (True, FIRST)
    assert "returned no text" in server.error("ocr_image", target="a.png", backend="llama")
    stand_in.replies = [REPLY]
    code = DATA / "screens/code-05-go.png"
    assert server.ocr(code) == server.ocr(code, backend="rapidocr")
    assert FIRST in server.ocr(code, backend="llama")[1]


def test_a_plugin_does_not_wait_for_a_slow_model(model, server):
    released = threading.Event()
    model(lambda request: released.wait(60) and chat_stream([REPLY]))
    picture(SECOND).save("a.png")
    hints = {"unlimited-ocr/hints": {"name": "pasted", "patienceMs": 200}}
    header, text = server.ocr(Path("a.png"), meta=hints)
    released.set()
    assert ("took over 0.2 s" in header, text) == (True, SECOND)
