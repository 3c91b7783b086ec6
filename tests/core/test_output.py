"""`-o` loses nothing, and what is only partly read says so."""

import json
import os
from pathlib import Path

import pytest

from rigs.loopback import chat_stream
from rigs.product import cli
from unlimited_ocr.sources.inputs import stamp


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_pattern_after_o_replaces_no_image(labels, count):
    images = [labels("text", f"{number}.png") for number in range(count)]
    before = images[0].read_bytes()
    assert "-o out/" in cli("-o", *images, status=2).stderr
    assert images[0].read_bytes() == before


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("report.md", b"%PDF-1.7"),
        ("table.csv", b"a,b"),
        ("logo.svg", b"<svg/>"),
        ("data.db", b"SQLite\0"),
    ],
)
def test_o_replaces_no_document_even_through_a_link(labels, name, data):
    Path(name).write_bytes(data)
    Path("link.txt").symlink_to(name)
    for output in (name, "link.txt"):
        cli(labels("text"), "-o", output, status=2)
    assert Path(name).read_bytes() == data


def test_o_replaces_a_text_file_and_not_the_copy_just_saved(labels):
    Path("a.md").write_text("old", "utf-16")
    cli(labels("new"), "-o", "a.md")
    assert Path("a.md").read_text() == "new\n"
    cli("a.png", "", "copy.png", "-o", "copy.png", status=2)


def test_a_slash_makes_a_folder(labels):
    cli(labels("text"), "-o", "new/")
    assert Path("new/a.png.md").read_text() == "text\n"


def test_piped_images_do_not_replace_each_other_in_a_folder(labels):
    for label in ("one", "two", "two"):
        with labels(label).open("rb") as image:
            cli("-", "-o", "out/", stdin=image)
    assert sorted(path.read_text() for path in Path("out").glob("*.md")) == ["one\n", "two\n"]


def test_a_rerun_keeps_an_edit_and_says_so(labels):
    cli(labels("old", "in/a.png").parent, "-o", "out")
    Path("out/a.png.md").write_text("corrected")
    assert "Kept out/a.png.md" in cli(labels("new", "in/a.png").parent, "-o", "out").stderr
    assert "Kept" not in cli(labels("newer", "in/a.png").parent, "-o", "out").stderr
    texts = {path.name: path.read_text() for path in Path("out").glob("*.md")}
    assert texts == {"a.png.md": "corrected", "a.png-2.md": "newer\n"}


def test_a_journal_without_digests_resumes_and_loses_nothing(labels):
    recipe = (
        "Options(prompt='', format='markdown', region=None, pages=None, backend='labels', "
        "encoding=None, password=None, until=None, patience_s=None)"
    )
    Path("out").mkdir()
    with open("out/.ocr-posted.jsonl", "w") as journal:
        for name in ("a.png", "b.png"):
            path = labels("old", f"in/{name}")
            entry = [f"{os.path.realpath(path)}.md", f"{name}.md", [recipe, *stamp(path)]]
            print(json.dumps(entry), file=journal)
            Path(f"out/{name}.md").write_text("perhaps edited")
    labels("changed", "in/b.png")
    assert "1 read, 0 failed, 1 already done" in cli("in", "-o", "out").stderr
    assert Path("out/b.png.md").read_text() == "perhaps edited"
    assert Path("out/b.png-2.md").read_text() == "changed\n"


def test_a_journal_cannot_lead_out_of_its_folder(labels):
    entry = [f"{os.path.realpath(labels('text'))}.md", "../elsewhere.md", None]
    Path("out").mkdir()
    Path("out/.ocr-posted.jsonl").write_text(json.dumps(entry))
    cli("a.png", "-o", "out")
    assert [str(path) for path in Path().rglob("*.md")] == ["out/a.png.md"]


def cut_short(request):
    return chat_stream(["Coffee 3.50"], "length")


def test_a_cut_result_fails_says_so_in_its_file_and_is_tried_again(labels, model):
    folder, server = labels("", "in/a.png").parent, model(cut_short)
    arguments = folder, "--backend", "llama", "-o", "out"
    assert "1 only partly read" in cli(*arguments, status=1).stderr
    warning, text = Path("out/a.png.md").read_text().split("\n\n")
    assert warning.startswith("<!-- Incomplete: The model ran out of tokens")
    assert text == "Coffee 3.50\n"
    server.replies = ["Coffee 3.50, total 3.50"]
    assert "1 read" in cli(*arguments).stderr
    assert Path("out/a.png.md").read_text() == "Coffee 3.50, total 3.50\n"


def test_cut_json_says_so_in_a_member(labels, model):
    model(cut_short)
    cli(labels(""), "--backend", "llama", "--format", "json", "-o", "a.json", status=1)
    assert "ran out of tokens" in json.loads(Path("a.json").read_text())["incomplete"][0]


def test_lines_that_could_not_be_read_make_a_result_incomplete(labels):
    image = labels(json.dumps({"ok": True, "result": {"text": "Hi", "unread": [[0, 0, 9, 9]]}}))
    cli(image, "-o", "a.md", status=1)
    assert "could not be read" in Path("a.md").read_text()
