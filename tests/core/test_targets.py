"""Targets, `save`, prompts and formats, through the server."""

import base64
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigs.engine import labelled
from unlimited_ocr import ranges
from unlimited_ocr.errors import OcrError
from unlimited_ocr.sources import targets


def test_every_spelling_of_a_path_is_read(server, labels):
    path = labels("found", "my shots/é #1.png")
    Path(os.environ["HOME"], "b.png").write_bytes(labelled("found"))
    labels("found", "Shot 9.41\u202fPM.png")
    data = "data:image/png;base64," + base64.b64encode(labelled("found")).decode()
    escaped = str(path).replace(" ", "\\ ")
    spellings = (path, "my shots/é #1.png", f"'{path}'", f'"{path}"', path.as_uri(), escaped)
    for target in (*spellings, "~/b.png", "Shot 9.41 PM.png", data):
        assert server.ocr(target)[1] == "found", target


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("absent.png", None, "Check the path"),
        ("empty.png", b"", "Save it again"),
        ("text.png", b"hello", "not really a .png"),
        (".env", b"SECRET=1", "not an image or a document"),
        ("notes.txt", b"SECRET=1", "not an image or a document"),
    ],
)
@pytest.mark.parametrize(("tool", "argument"), [("ocr_image", "target"), ("fetch_content", "url")])
def test_what_is_no_image_is_refused(server, labels, name, content, words, tool, argument):
    if content is not None:
        Path(name).write_bytes(content)
    message = server.error(tool, **{argument: name})
    assert words in message
    assert name in message
    assert "SECRET" not in message


def test_a_link_is_judged_by_where_it_leads(server):
    Path(".env").write_text("SECRET,1\n")
    Path("data.csv").symlink_to(".env")
    os.mkfifo("pipe.png")
    assert "not an image or a document" in server.error("fetch_content", url="data.csv")
    assert "not a regular file" in server.error("ocr_image", target="pipe.png")
    assert "a folder" in server.error("ocr_image", target=".")


def test_a_file_past_the_size_limit_is_refused(server):
    with open("huge.png", "wb") as file:
        file.write(labelled("x"))
        file.truncate(2**31)
    assert "the limit is 200 MB" in server.error("ocr_image", target="huge.png")


def test_before_setup_a_read_names_the_command(server):
    Path("a.png").write_bytes(labelled("x"))
    assert server.error("ocr_image", target="a.png").endswith("ocr_posted.py setup")


def test_save_fits_the_extension_and_never_overwrites(server, labels):
    source = labels("text")
    assert "Saved to" in server.ocr(source, save="out/copy.jpg")[0]
    assert Path("out/copy.png").read_bytes() == source.read_bytes()
    header, text = server.ocr(labels("other", "b.png"), save="out/copy.png")
    assert ("exists" in header, text) == (True, "other")
    assert Path("out/copy.png").read_bytes() == source.read_bytes()
    server.ocr(source, save=".bashrc")
    assert not Path(".bashrc").exists()


def boxed(*lines):
    blocks = [
        {"text": text, "confidence": 0.98, "polygon": [[x, y], [x + 90, y], [x + 90, y + 12]]}
        for text, x, y in lines
    ]
    return json.dumps({"ok": True, "result": {"text": "unordered", "blocks": blocks}})


def test_prompts_select_a_task(server, labels):
    image = labels(boxed(("Total 118", 10, 90), ("Invoice", 10, 10)))
    plain = "Invoice\n\nTotal 118"
    for prompt in ("Free OCR.", "Extract the text"):
        assert server.ocr(image, prompt=prompt)[1] == plain
    header, text = server.ocr(image, prompt="Describe this")
    assert ("cannot describe" in header, text) == (True, plain)
    locate = "<|grounding|>Locate <|ref|>{}<|/ref|> in the image."
    assert (
        server.ocr(image, prompt=locate.format("total"))[1]
        == "<!-- [10, 90, 90, 12] -->\nTotal 118"
    )
    assert "was not found" in server.ocr(image, prompt=locate.format("absent"))[0]
    grounded = server.ocr(image, prompt="<|grounding|>Convert the document to markdown.")[1]
    assert grounded.startswith("<!-- [10, 10, 90, 12] -->\nInvoice")


def test_json_and_raw(server, labels):
    image = labels(boxed(("Invoice", 10, 10)))
    page = json.loads(server.ocr(image, format="json")[1])
    assert (page["width"], page["height"]) == (40, 20)
    assert (page["blocks"][0]["box"], page["blocks"][0]["confidence"]) == ([10, 10, 90, 12], 0.98)
    assert json.loads(server.ocr(image, format="raw")[1])["text"] == "unordered"


def test_no_text_is_said(server, labels):
    assert server.ocr(labels("")) == [
        f"{Path('a.png').absolute()} [40x20, labels]: No text found.",
        "",
    ]


@given(st.sets(st.integers(1, 60), min_size=1))
def test_page_ranges_round_trip(numbers):
    assert ranges.select_pages(ranges.write_ranges(sorted(numbers)), 60) == (sorted(numbers), [])


@given(st.text("0123456789-–, x٣", max_size=12))
def test_any_page_range_selects_real_pages_or_is_refused(text):
    try:
        numbers, _ = ranges.select_pages(text, 30)
    except OcrError as error:
        assert "pages" in str(error)
    else:
        assert numbers == sorted(set(numbers) & set(range(1, 31)))


@given(
    st.lists(st.sampled_from(["file:", "//", "~", "'", "\\", "%", "[", "\0"]) | st.text(max_size=3))
)
def test_any_target_gives_a_path(pieces):
    assert isinstance(targets.to_path("".join(pieces)), Path)
