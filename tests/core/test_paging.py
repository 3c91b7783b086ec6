"""Long results: fitting a reply, paging, searching, and the store."""

import json
import os
import re
import time
from pathlib import Path

import pytest

from unlimited_ocr.pipeline.result import Result
from unlimited_ocr.replies import fitting, store

LIMITS = {"opencode": 45_000, "pi": 18_000, "codex-mcp-client": 10_000}


def identifier_in(header):
    return re.search(r'responseId="(\w+)"', header)[1]


def pages(server, header, text, **arguments):
    yield text
    while more := re.search(r"offset=(\d+)", header):
        where = {"responseId": identifier_in(header), "offset": int(more[1]), "limit": 30_000}
        header, text = server.call("get_search_content", **where, **arguments)
        yield text


@pytest.mark.parametrize(("client", "most_bytes"), LIMITS.items())
@pytest.mark.parametrize("unit", ["line\n", "一二三", "word "])
def test_a_long_image_comes_whole_in_replies_that_fit(
    connect, labels, home, client, most_bytes, unit
):
    server, whole = connect(client), (unit * 20_000).strip()
    parts = list(pages(server, *server.ocr(labels(whole))))
    assert "".join(parts) == whole
    for message in server.messages[1:]:
        text = "\n".join(block["text"] for block in message["result"]["content"])
        assert len(json.dumps(text, ensure_ascii=False).encode()) < most_bytes
        assert text.count("\n") < 1900
    assert not home.files("store"), "an image's text is never written to disk"


def test_json_is_cut_between_blocks(server, labels):
    blocks = [
        {"text": f"row {y}", "polygon": [[0, y * 20], [50, y * 20 + 12]]} for y in range(1500)
    ]
    image = labels(json.dumps({"ok": True, "result": {"blocks": blocks}}))
    parts = [json.loads(part) for part in pages(server, *server.ocr(image, format="json"))]
    assert len(parts) > 1
    assert [b["text"] for part in parts for b in part["blocks"]] == [b["text"] for b in blocks]


@pytest.fixture
def document(server):
    sections = (
        f"<h2>Part {n}</h2><p>{'filler ' * 200} Needle-{n} lies here.</p>" for n in range(20)
    )
    Path("a.html").write_text("".join(sections))
    return server.fetch("a.html", maxChars=500)


def test_a_long_document_starts_with_an_outline_and_serves_other_servers(document, connect, home):
    header, text = document
    offset = int(re.search(r"- ## Part 7 \(offset (\d+)\)", text)[1])
    other = connect().call("get_search_content", responseId=identifier_in(header), offset=offset)
    assert other[1].startswith("## Part 7\n")
    assert [path.stat().st_mode & 0o077 for path in home.files("store")] == [0]


@pytest.mark.parametrize(
    ("mode", "found", "missed"),
    [
        ("exact", "Needle-12", "needle-12"),
        ("case-insensitive", "needle-12", "needle 12"),
        ("fuzzy", "needle 12", "haystack"),
        ("fuzzy", "Neadle-12 lies hare", "(.*)"),
    ],
)
def test_find_modes(server, document, mode, found, missed):
    where = {"responseId": identifier_in(document[0]), "findMode": mode}
    assert "Needle-12 lies" in server.call("get_search_content", findText=found, **where)[1]
    assert "0 hit(s)" in server.error("get_search_content", findText=[missed], **where)


def test_an_expired_id_says_so(server, document, home):
    os.utime(home.files("store")[0], (0, time.time() - 8 * 86_400))
    for identifier in (identifier_in(document[0]), "../config"):
        assert "has expired" in server.error("get_search_content", responseId=identifier)


def test_a_changed_file_is_read_again(server, document):
    Path("a.html").write_text("<p>New text</p>")
    assert "has changed" in server.error(
        "get_search_content", responseId=identifier_in(document[0])
    )
    assert server.fetch("a.html")[1] == "New text"


@pytest.mark.parametrize(("count", "chars", "kept"), [(205, 1, 200), (5, 20 * 2**20, 3)])
def test_the_store_is_pruned_oldest_first(home, count, chars, kept):
    keeper = store.Store()
    identifiers = []
    for number in range(count):
        identifiers.append(keeper.keep([Result("a", "x" * chars, storable=True)]))
        os.utime(home.path / f"store/{identifiers[-1]}.json", (0, time.time() - 1000 + number))
    assert {path.stem for path in home.files("store")} == set(identifiers[-kept:])


def test_format_1_opens(server, home):
    entry = {"label": "a.pdf", "text": "one two", "marks": [[0, "Page 1"], [4, "Page 2"]]}
    (home.path / "store").mkdir()
    (home.path / f"store/{'0' * 16}.json").write_text(
        json.dumps({"version": 1, "results": [entry]})
    )
    assert "Page 2" in server.call("get_search_content", responseId="0" * 16, findText="two")[1]


def test_json_in_format_1_opens_and_its_offsets_hold(server, home):
    blocks = [{"text": "one", "kind": "text"}, {"text": "two", "kind": "text", "page": 2}]
    text = "\n".join(map(json.dumps, blocks))
    entry = {"label": "a.pdf", "text": text, "frame": {"width": 9}, "remarks": [], "marks": []}
    (home.path / "store").mkdir()
    (home.path / f"store/{'0' * 16}.json").write_text(
        json.dumps({"version": 1, "results": [entry]})
    )
    for offset, rest in ((0, blocks), (text.index("\n") + 1, blocks[1:])):
        _, shown = server.call("get_search_content", responseId="0" * 16, offset=offset)
        assert json.loads(shown) == {"width": 9, "blocks": rest}


def test_a_search_of_json_finds_the_text_and_not_the_syntax(server, labels):
    header, _ = server.ocr(labels("filler " * 9000 + 'say "hi"'), format="json")
    where = {"responseId": identifier_in(header)}
    assert "1 hit(s)" in server.call("get_search_content", findText='say "hi"', **where)[0]
    assert "0 hit(s)" in server.error("get_search_content", findText="kind", **where)


@pytest.mark.parametrize("client", LIMITS)
def test_warnings_and_paging_notes_survive_a_long_seen(client):
    seen = "Seen: " + "; ".join(f'red box around "第{number}行"' for number in range(400))
    later = ["Warning: page 9 was not read.", 'Call again with pages="4-9".']
    result = Result("a.png", "text\n" * 20_000, notes=[seen, *later], call_notes=["Saved b.png."])
    header, _ = fitting.reply([result], fitting.budget_for(client), lambda: "abc")
    kept = (*later, "Saved b.png.", '"第0行"', "format json has all", 'responseId="abc"')
    assert all(part in header for part in kept)
    assert len(header.encode()) < fitting.MAX_HEADER_BYTES + 220
