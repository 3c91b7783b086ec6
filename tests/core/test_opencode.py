"""Whose post `latest` is."""

import os
import sqlite3
import threading
from pathlib import Path

import pytest

from rigs.database import Writer
from rigs.engine import labelled
from rigs.product import cli
from unlimited_ocr.sources.caller import Caller
from unlimited_ocr.sources.opencode import posts


@pytest.fixture
def db(sample_database, labels):
    writer = Writer(sample_database(1))
    for name in "ab":
        writer.post(writer.session(name), f"image of {name}")
    yield writer
    writer.db.close()


@pytest.fixture
def opencode(connect, db):
    return connect("opencode", "1.19.5")


def test_the_caller_gets_its_own_post_and_not_a_queued_one(db, opencode):
    db.calling("a")
    db.post("a", "still queued")
    assert opencode.call("ocr_image")[1] == "image of a"
    assert opencode.call("ocr_image", session="a")[1] == "image of a"


def test_two_sessions_at_once_are_told_apart_or_refused(db, opencode):
    db.calling("a")
    db.calling("b", prompt="Free OCR.")
    assert opencode.call("ocr_image")[1] == "image of a"
    assert opencode.call("ocr_image", prompt="Free OCR.")[1] == "image of b"
    db.calling("b")
    assert "Several opencode sessions" in opencode.error("ocr_image")


def test_an_unknown_caller_gets_no_guess(opencode):
    assert "Pass the image's path" in opencode.error("ocr_image")


def test_a_subagent_gets_its_parents(db, opencode):
    db.calling(db.session("child", parent="a"))
    assert opencode.call("ocr_image")[1] == "image of a"


def test_ids_and_positions(db, server):
    message = db.post("a", "first", "second")
    assert server.ocr(message)[1::2] == ["first", "second"]
    assert server.ocr(f"{message}:2")[1] == "second"
    assert server.ocr(f"prt_{message[4:]}0")[1] == "first"
    assert "has 2 file(s)" in server.error("ocr_image", target=f"{message}:3")
    server.ocr(message, save="copy.png")
    assert Path("copy-2.png").read_bytes() == labelled("second")


def test_one_bad_file_of_a_post_is_named(db, server):
    header, _, _, text = server.ocr(db.post("a", b"%PDF-1.4 broken", "good"))
    assert ("Not read" in header, text) == (True, "good")


def test_a_shell_gets_the_newest_post_of_its_project(db, tmp_path_factory):
    db.post(db.session("elsewhere", "/another/project"), "foreign")
    Path("src").mkdir()
    done = cli(cwd="src")
    assert done.stdout == "image of b\n"
    assert f'ago in "b", project {os.getcwd()}' in done.stderr
    assert cli(cwd=tmp_path_factory.mktemp("no project")).stdout == "foreign\n"


def test_the_command_line_within_opencode_finds_its_caller(db):
    env = {**os.environ, "OPENCODE": "1"}
    assert "unknown" in cli(env=env, status=1).stderr
    db.calling("a", "bash", command="ocr-posted latest")
    assert cli(env=env).stdout == "image of a\n"


def test_another_client_is_asked_for_a_path(server):
    assert "Pass the image's path" in server.error("ocr_image")


def test_an_absent_locked_or_foreign_database_names_the_remedy(sample_database):
    assert "set OPENCODE_DB" in cli(status=1).stderr
    path = sample_database(1)
    lock = sqlite3.connect(path)
    lock.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    assert "Try again in a moment" in cli(status=1).stderr
    lock.close()
    path.write_text("not a database")
    assert "Check OPENCODE_DB" in cli(status=1).stderr


def test_reading_while_opencode_writes_and_checkpoints(db, server):
    stop = threading.Event()

    def write():
        while not stop.wait(0.001):
            db.db.execute("BEGIN")
            db.post("a", "one", "two")
            db.db.execute("COMMIT")
            db.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    db.post("a", "one", "two")
    (writer := threading.Thread(target=write)).start()
    try:
        assert all(server.ocr("session:a")[1::2] == ["one", "two"] for _ in range(50))
    finally:
        stop.set()
        writer.join()


@pytest.mark.parametrize("major", [1, 2])
def test_no_query_scans_messages_or_parts(sample_database, major):
    db, queries = sqlite3.connect(sample_database(major)), []
    db.set_trace_callback(queries.append)
    posts._Posts(db, Caller("shell")).find("latest")
    posts.storages(db, 1)[0].running_calls()
    db.set_trace_callback(None)
    plans = [row[3] for query in queries for row in db.execute(f"EXPLAIN QUERY PLAN {query}")]
    scanned = {plan.split()[1] for plan in plans if plan.startswith("SCAN")}
    assert scanned <= {"s", "session", "session_v2", "project", "sqlite_master"}
    db.close()
