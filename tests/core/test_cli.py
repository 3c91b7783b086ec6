"""The command line: single reads, batches and `status`."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from rigs.product import CLI, cli
from unlimited_ocr.config import load_config


def test_text_goes_to_stdout_whole_and_the_header_to_stderr(labels):
    text = "\n".join(f"línea {number}" for number in range(9000))
    done = cli(labels(text), env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert done.stdout == text + "\n"
    assert done.stderr.endswith("a.png [40x20, labels]\n")


def test_prompt_and_save_are_positional(labels):
    assert cli(labels("text"), "Free OCR.", "copy").stdout == "text\n"
    assert Path("copy.png").read_bytes() == Path("a.png").read_bytes()


def test_further_files_are_never_prompt_and_save(labels):
    done = cli(*(labels(name, f"{name}.png") for name in ("one", "two", "three")))
    assert [line for line in done.stdout.split("\n") if line[:1].isalpha()] == [
        "one",
        "two",
        "three",
    ]


def test_a_pattern_that_the_shell_left_is_expanded(labels):
    labels("one", "a1.png")
    assert "one" in cli("*.png").stdout
    assert "No such file" in cli("a[1].png", status=1).stderr


def test_exit_statuses(labels):
    Path("folder").mkdir()
    assert "Check the path" in cli("absent.png", status=1).stderr
    assert "holds no images" in cli("folder", status=1).stderr
    assert "X,Y,W,H" in cli("a.png", "--region", "wide", status=2).stderr
    assert "overwrite the input" in cli(labels("x"), "-o", "a.png", status=2).stderr


def test_a_name_may_start_with_a_dash(labels):
    labels("dashed", "-o.png")
    assert cli("--", "-o.png").stdout == "dashed\n"


def test_escape_codes_do_not_reach_a_terminal(labels):
    reader, writer = pty.openpty()
    subprocess.run([*CLI, labels("\x1b[2Jtext", "\x1b]0;.png")], stdout=writer, stderr=writer)
    shown = os.read(reader, 9000)
    assert b"\\x1b[2Jtext" in shown
    assert b"\x1b" not in shown


def test_a_batch_survives_a_bad_file_keeps_names_apart_and_resumes(labels):
    for label, name in (("one", "x/a.png"), ("two", "y/a.png"), ("crash", "y/b.png")):
        labels(label, name)
    Path("out").mkdir()
    Path("out/a.png.md").write_text("mine")
    assert "2 read, 1 failed" in cli("x", "y", "-o", "out", status=1).stderr

    def outputs():
        return {path.name: path.read_text().strip() for path in Path("out").glob("*.md")}

    assert outputs() == {"a.png.md": "mine", "a.png-2.md": "one", "a.png-3.md": "two"}
    labels("three", "y/b.png")
    labels("changed", "x/a.png")
    assert "2 read, 0 failed, 1 already done" in cli("y", "x", "-o", "out").stderr
    assert sorted(outputs().values()) == ["changed", "mine", "three", "two"]


def test_a_batch_shows_a_bar_on_a_terminal(labels):
    reader, writer = pty.openpty()
    subprocess.run([*CLI, labels("1"), labels("2", "b.png"), "-o", "out"], stderr=writer)
    assert b"------] 1/2" in os.read(reader, 9000)


def test_status_gives_the_fix_for_what_is_wrong(home, sample_database):
    sample_database(2)
    rows = dict(line.split(None, 1) for line in cli("status", status=1).stdout.splitlines())
    assert rows["config"] == str(home.path / "config.json")
    assert "opencode 2 and opencode 1 tables" in rows["database"]
    assert rows["reading"].startswith("does not work")
    assert rows["reading"].endswith("ocr_posted.py setup")
    assert rows["llama"].endswith("ocr_posted.py serve")
    assert rows["pi"].endswith("install pi")


def test_status_leads_with_whether_reading_works_and_calls_the_rest_optional(labels):
    shown = cli("status").stdout
    rows = dict(line.split(None, 1) for line in shown.splitlines())
    assert shown.split("\n")[0].split(None, 1) == ["reading", "works, with labels"]
    assert all(rows[name].startswith("optional") for name in ("llama", "database", "pi", "web"))
    assert "not ready" not in shown


@pytest.mark.parametrize("name", ["my missing.png", "my notes.txt", "scans/", "./x", "a/b"])
def test_a_missing_file_is_not_taken_for_a_prompt(labels, name):
    done = cli(labels("one"), name, status=1)
    assert "one" in done.stdout
    assert "No such file" in done.stderr


@pytest.mark.parametrize("prompt", ["Describe a.png", "Is it and/or?", "Read it all."])
def test_a_prompt_is_not_taken_for_a_file(labels, prompt):
    assert cli(labels("one"), prompt).stdout == "one\n"


def test_escape_codes_in_a_file_are_made_visible_on_every_way_out(server):
    Path("a.csv").write_text("a,b\n\x1b[2Jx,\x9b1m\n", "utf-8")
    cli("a.csv", "-o", "a.md")
    for text in (cli("a.csv").stdout, Path("a.md").read_text(), server.fetch("a.csv")[1]):
        assert "| \\x1b[2Jx | \\x9b1m |" in text
    as_json = cli("a.csv", "--format", "json").stdout
    assert as_json.isascii()
    assert "\x1b[2Jx | \x9b1m" in json.loads(as_json)["blocks"][0]["text"]


def test_a_dash_reads_standard_input(labels):
    with labels("piped").open("rb") as image:
        assert cli("-", stdin=image).stdout == "piped\n"
    assert "is empty" in cli("-", input="", status=1).stderr
    assert "not an image" in cli("-", input="KEY=secret", status=1).stderr
    assert "nothing is piped in" in cli("-", stdin=pty.openpty()[1], status=1).stderr


@pytest.mark.parametrize("target", ["-", "clipboard", " clipboard "])
def test_a_model_reads_neither_standard_input_nor_the_clipboard(server, target):
    assert "Only the command line" in server.error("ocr_image", target=target)


@pytest.mark.parametrize("text", ["// none yet", '{\n  // mine\n  "backend": "tesseract", /**/\n}'])
def test_the_config_takes_comments(home, text):
    (home.path / "config.json").write_text(text)
    assert load_config().backend == ("tesseract" if "mine" in text else "auto")
