"""A post is read from the pixels that the plugin's server was first given."""

import base64
import hashlib
import json
import socket

import pytest

from rigs.database import Writer
from rigs.engine import labelled
from rigs.product import cli
from unlimited_ocr.sources import lending


@pytest.fixture
def registered(sample_database, labels, connect):
    db = Writer(sample_database(1))
    message = db.post(db.session("mine"), "other", "shrunk")
    db.db.close()
    plugin = connect("opencode-plugin", "1.0")
    (target,) = plugin.call(
        "register_attachment",
        message=message,
        digest=hashlib.sha256(labelled("shrunk")).hexdigest(),
        original="data:;base64," + base64.b64encode(labelled("original")).decode(),
    )
    return plugin, target


def test_other_processes_read_the_original_while_the_plugin_runs(registered, server, home):
    plugin, target = registered
    assert server.ocr(target)[1] == "original"
    assert cli("session:mine").stdout.split() == ["other", "original"]
    plugin.close()
    assert not home.files("lent")
    assert server.ocr(target)[1] == "shrunk"


def test_a_killed_plugin_leaves_the_stored_copy(registered, server):
    plugin, target = registered
    plugin.process.kill()
    plugin.close()
    assert server.ocr(target)[1] == "shrunk"


def test_nothing_is_lent_without_the_token_or_taken_without_the_digest(registered, home):
    (ticket,) = home.files("lent")
    port, token, _ = json.loads(ticket.read_text())
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(bytes(lending.TOKEN_BYTES))
        assert connection.recv(1) == b""
    ticket.write_text(json.dumps([port, token, "another image's digest"]))
    assert lending.borrow(labelled("shrunk")) is None


def test_the_oldest_are_dropped_past_the_limit(monkeypatch):
    monkeypatch.setattr(lending, "MAX_LENT_BYTES", 8)
    lender = lending.Lender()
    for copy in (b"a", b"b", b"c"):
        lender.lend(copy, copy * 4)
    assert list(map(lending.borrow, (b"a", b"b", b"c"))) == [None, b"bbbb", b"cccc"]
