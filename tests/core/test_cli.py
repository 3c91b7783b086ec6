"""The command line: single reads, batches and `status`."""

import os
import pty
import subprocess
from pathlib import Path

from rigs.product import CLI, cli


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
    assert rows["rapidocr"].endswith("ocr_posted.py setup")
    assert rows["llama"].endswith("ocr_posted.py serve")
    assert rows["pi"].endswith("install pi")
