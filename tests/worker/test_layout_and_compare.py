"""`layout` and `compare` through MCP and the command line."""

import json
from pathlib import Path

import pytest

from rigs.drawing import pdf
from rigs.product import cli
from rigs.scenes import Sketch

BUTTON = "panel [40, 90, 160, 44] #2563eb"
RECOLOURED = "changed panel at [40, 90, 160, 44]: colour #2563eb -> #dc2626"


@pytest.fixture(autouse=True)
def captures(home):
    for name, fill in (("old.png", "#2563eb"), ("new.png", "#dc2626")):
        sketch = Sketch(400, 180)
        sketch.text(40, 56, "Choose your plan", px=22)
        sketch.panel(40, 90, 160, 44, fill)
        sketch.text(120, 119, "Continue", "#ffffff", px=20, centred=True)
        sketch.image.save(name)


def test_layout_is_the_same_by_every_way_in(server):
    header, text = server.ocr("old.png", format="layout")
    assert "[x, y, width, height]" in header
    assert f"\n  {BUTTON}\n" in text
    assert cli("old.png", "--format", "layout").stdout.rstrip() == text
    assert server.ocr("old.png", prompt="Describe this")[1] == text
    assert BUTTON in server.ocr("old.png", format="layout", region=[20, 70, 300, 100])[1]


def test_a_pdf_is_measured_as_it_is_drawn(server):
    Path("a.pdf").write_bytes(pdf("A text layer"))
    assert server.ocr("a.pdf", format="layout")[1].startswith("page [0, 0, ")


def test_compare_gives_the_other_images_state_first(server):
    header, text = server.ocr("new.png", compare="old.png")
    assert "Compared with old.png [400x180]" in header
    assert RECOLOURED in text and "Choose" not in text
    assert cli("new.png", "--compare", "old.png").stdout.rstrip() == text
    blocks = json.loads(server.ocr("new.png", compare="old.png", format="json")[1])["blocks"]
    assert {"text": RECOLOURED, "kind": "change", "box": [40, 90, 160, 44]} in blocks
    assert server.ocr("old.png", compare="old.png")[1] == "The images are identical."
    top = server.ocr("new.png", compare="old.png", region=[0, 0, 400, 80])
    assert top[1] == "The regions are identical."


@pytest.mark.parametrize("backend", ["auto", "llama"])
def test_a_model_server_is_not_asked(server, model, home, backend):
    stand_in = model("Anything")
    home.configure(backend=backend, backends={"llama": {"url": stand_in.url}})
    assert BUTTON in server.ocr("old.png", format="layout")[1]
    assert RECOLOURED in server.ocr("new.png", compare="old.png")[1]
    assert not stand_in.posts()


def test_bad_arguments_are_refused_with_the_remedy(server):
    Path("a.csv").write_text("a,b\n1,2\n")
    Path("cut.png").write_bytes(Path("old.png").read_bytes()[:200])
    for arguments, message in (
        ({"compare": "gone.png"}, "Cannot read gone.png"),
        ({"compare": "cut.png"}, "in the image to compare it with, the image is damaged"),
        ({"compare": "a.csv"}, "a.csv is not one"),
        ({"compare": "old.png", "target": "a.csv"}, "a.csv is not one"),
        ({"compare": "clipboard"}, "Only the command line"),
        ({"compare": "old.png", "format": "layout"}, "Omit one"),
        ({"compare": "old.png", "prompt": "Describe it"}, "no prompt or pages"),
        ({"compare": "old.png", "backend": "tesseract"}, "Omit the backend"),
        ({"format": "layout", "backend": "llama"}, "Omit the backend"),
        ({"format": "layout", "target": "a.csv"}, "for images and PDFs"),
    ):
        assert message in server.error("ocr_image", **{"target": "new.png", **arguments})
    assert "not a batch" in cli("new.png", "old.png", "--compare", "old.png", status=2).stderr
    assert "is empty" in cli("new.png", "--compare", "", status=2).stderr
