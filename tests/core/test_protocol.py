"""The server over its pipes: revisions, concurrency, cancellation and bad input."""

import json
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigs.product import children, eventually, processes
from unlimited_ocr.call import Call
from unlimited_ocr.server import protocol, stdio
from unlimited_ocr.server.tools import Tools

META = "io.modelcontextprotocol/"
MODERN = {META + "protocolVersion": "2026-07-28", META + "clientCapabilities": {}}


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_handshake_revision_is_agreed(server, version):
    result = server.request("initialize", protocolVersion=version)
    assert result["protocolVersion"] == version
    assert "does not support image input" in result["instructions"]


def test_an_unknown_revision_gets_the_newest(server):
    assert server.request("initialize", protocolVersion="1999")["protocolVersion"] == "2025-11-25"


def test_the_reply_shape_follows_each_request(server):
    assert "2026-07-28" in server.request("server/discover", _meta=MODERN)["supportedVersions"]
    assert server.request("tools/list", _meta=MODERN)["resultType"] == "complete"
    assert set(server.request("tools/list")) == {"tools"}
    future = server.begin("tools/list", _meta=MODERN | {META + "protocolVersion": "2099-01-01"})
    assert server.reply(future)["error"]["code"] == -32022


def test_the_tool_list_is_small_and_follows_the_web_switch(server, home):
    listed = server.request("tools/list")
    names = ["ocr_image", "fetch_content", "get_search_content"]
    assert [tool["name"] for tool in listed["tools"]] == names
    assert len(json.dumps(listed)) < 4000
    home.configure(web={"enabled": True})
    assert [t["name"] for t in server.request("tools/list")["tools"]] == [*names, "web_search"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        pytest.param(b"{", -32700, id="cut"),
        pytest.param(b"\xff\xfe\xfd", -32700, id="binary"),
        pytest.param(b"[" * 100_000, -32700, id="deep"),
        pytest.param(b"7", -32600, id="number"),
        pytest.param(b"[]", -32600, id="empty batch"),
        pytest.param(b'{"id": null, "method": "ping"}', -32600, id="null id"),
    ],
)
def test_a_bad_line_is_answered_and_the_server_goes_on(server, line, code):
    server.send(line)
    assert server.reply(None)["error"]["code"] == code
    assert server.request("ping") == {}


def test_id_zero_and_batches_are_answered(server):
    server.send({"id": 0, "method": "ping"})
    assert server.reply(0)["result"] == {}
    server.send([{"id": "a", "method": "ping"}, {"method": "x"}, {"id": "b", "method": "absent"}])
    assert [("result" in r, r["id"]) for r in server.reply(None)] == [(True, "a"), (False, "b")]


def test_a_request_past_the_limit_is_refused_under_its_id(server):
    server.send(b'{"id": 77, "method": "ping", "x": "' + b"a" * stdio.MAX_REQUEST_BYTES + b'"}')
    assert "Pass the file's path" in server.reply(77)["error"]["message"]
    assert server.request("ping") == {}


def test_calls_past_the_limit_are_refused_and_the_others_can_be_cancelled(server, labels):
    slow = labels("sleep 600")
    waiting = [server.start("ocr_image", target=slow) for _ in range(stdio.MAX_OPEN_CALLS)]
    refusal = server.reply(server.start("ocr_image", target=slow))
    assert "already waiting" in refusal["error"]["message"]
    for identifier in waiting:
        server.cancel(identifier)
    quick = labels("quick", "b.png")
    reply = eventually(lambda: server.reply(server.start("ocr_image", target=quick)).get("result"))
    assert reply["content"][1]["text"] == "quick"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"format": "xml"}, "one of: markdown, json, layout, raw"),
        ({"region": [1, 2]}, "4 items"),
        ({"region": [0, 0, 0, 5]}, "width and height"),
        ({"path": "a.png"}, "is unknown (known: target"),
        ({"backend": "magic"}, "Use one of: auto"),
        ({"pages": "3-1"}, '"1-3,7"'),
    ],
)
def test_a_bad_argument_is_named(server, arguments, words):
    assert words in server.error("ocr_image", **arguments)


def test_cancelling_stops_the_work_and_sends_no_reply(server, labels, home):
    slow = server.start("ocr_image", target=labels("sleep 600"))
    (engine,) = eventually(lambda: children(server.process.pid, "engine.py"))
    assert server.request("ping") == {}, "input is read while a call runs"
    server.cancel(slow)
    eventually(lambda: engine not in processes() and not home.files("tmp"))
    assert server.ocr(labels("next"))[1] == "next"
    assert all(message.get("id") != slow for message in server.messages)


def test_a_long_call_sends_rising_progress(server, labels):
    server.start("ocr_image", meta={"progressToken": "t"}, target=labels("sleep 600"))
    eventually(server.progress)
    assert server.messages[-1]["params"] == {
        "progressToken": "t",
        "progress": 1,
        "message": "Working",
    }


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_child_or_temporary_file_outlives_the_server(server, labels, home, ending):
    server.start("ocr_image", target=labels("sleep 600"))
    eventually(lambda: children(server.process.pid, "engine.py"))
    started = set(children(server.process.pid))
    (temporary,) = home.files("tmp")
    assert temporary.stat().st_mode & 0o077 == 0
    if ending:
        server.process.send_signal(ending)
    assert server.close() == b""
    eventually(lambda: started.isdisjoint(processes()) and not home.files("tmp"))


_WORDS = st.sampled_from(
    [
        *MODERN,
        "_meta",
        "name",
        "arguments",
        "ocr_image",
        "get_search_content",
        "responseId",
        "pages",
    ]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=4),
    max_leaves=10,
)
_METHODS = st.sampled_from(["initialize", "ping", "tools/list", "tools/call", "server/discover"])


@given(
    st.fixed_dictionaries({}, optional={"id": _JSON, "method": _METHODS | _JSON, "params": _JSON})
)
def test_every_request_gets_a_result_or_an_error(message):
    reply = protocol.Dispatcher(Tools()).answer(message, Call())
    if isinstance(message.get("method"), str) and "id" not in message:
        assert reply is None
    else:
        assert ("result" in reply) != ("error" in reply)
        assert reply["id"] in (None, message.get("id"))
