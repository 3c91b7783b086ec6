"""`web_search` and its keys, against loopback servers that follow the providers' contracts."""

import json
import os
import re
import sqlite3
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from rigs.product import cli

KEYS = {"deepseekApiKey": "sk-deep-secret", "exaApiKey": "exa-secret"}


def hit(url, text="page text", **more):
    return {"title": "Title", "url": url, "content": text, "snippet": "snip", **more}


@pytest.fixture
def providers(serve, home):
    deepseek = serve(
        lambda request: {"results": [hit("https://d.test/", date="2026-10-17T16:00:00Z")]}
    )
    exa = serve(lambda request: {"results": [{"url": "https://e.test/", "text": "exa text"}]})
    urls = {"deepseekUrl": deepseek.url, "exaUrl": exa.url}

    def with_keys(**keys):
        home.configure(web={"enabled": True, **urls, **keys})

    with_keys(**KEYS)
    return deepseek, exa, with_keys


def test_the_web_is_off_by_default_and_no_key_is_read(server, home):
    home.configure(web={"deepseekApiKey": "!touch ran"})
    calls = (("web_search", "query"), ("fetch_content", "url"), ("ocr_image", "target"))
    for tool, argument in calls:
        assert '"enabled": true' in server.error(tool, **{argument: "https://a.test/"})
    cli("status", "--web")
    assert not Path("ran").exists()


def test_deepseek_gets_operators_and_gives_beijing_dates(server, providers):
    filters = ["a.org", "https://b.org/x", "-c.org"]
    header, text = server.call("web_search", query="rust", numResults=3, domainFilter=filters)
    (request,) = providers[0].seen
    assert request.path == "/v1/tools/search"
    assert request.headers["Authorization"] == "Bearer sk-deep-secret"
    query = "rust site:a.org OR site:b.org -site:c.org"
    assert request.body == {"query": query, "count": 6, "need_content": True}
    assert "From DeepSeek" in header
    assert text == "[0] Title [https://d.test/, 2026-10-18]\npage text"


@pytest.mark.parametrize(("name", "days"), [("day", 1), ("week", 7), ("month", 30), ("year", 365)])
def test_recency(server, providers, name, days):
    for provider in ("deepseek", "exa"):
        server.call("web_search", query="q", recencyFilter=name, provider=provider)
    day = datetime.now(UTC).date() - timedelta(days)
    assert providers[0].posts()[0]["query"] == f"q after:{day}"
    assert providers[1].posts()[0]["startPublishedDate"].startswith(str(day))


def test_exa_gets_its_own_fields_and_never_both_lists(server, providers):
    server.call("web_search", query="q", category="news", domainFilter=["e.test", "-b.org"])
    server.call("web_search", query="q", provider="exa", domainFilter=["-b.org"])
    first, second = providers[1].seen
    assert (first.path, first.headers["x-api-key"]) == ("/search", "exa-secret")
    common = {"query": "q", "numResults": 5, "type": "auto"}
    common["contents"] = {"text": {"maxCharacters": 8000}}
    assert first.body == {**common, "category": "news", "includeDomains": ["e.test"]}
    assert second.body == {**common, "excludeDomains": ["b.org"]}


@pytest.mark.parametrize("category", ["company", "people"])
def test_exa_is_not_sent_the_filters_that_a_category_refuses(server, providers, category):
    filters = {"recencyFilter": "year", "domainFilter": ["-b.org"]}
    header, _ = server.call("web_search", query="q", category=category, **filters)
    assert providers[1].seen[0].body.keys().isdisjoint({"startPublishedDate", "excludeDomains"})
    assert "`recencyFilter` was ignored" in header


@pytest.mark.parametrize(
    ("arguments", "provider"),
    [
        *(({"query": f"x {word}"}, "Exa") for word in ("mp.weixin.qq.com", "公众号", "小红书")),
        *(({"query": word}, "Exa") for word in ("xiaohongshu.com", "youtu.be", "V2EX.com")),
        ({"query": "x", "domainFilter": ["youtube.com"]}, "Exa"),
        ({"query": "x", "domainFilter": ["-youtube.com"]}, "DeepSeek"),
        ({"query": "youtube", "provider": "deepseek"}, "DeepSeek"),
        ({"query": "字" * 128}, "DeepSeek"),
        ({"query": "字" * 129}, "Exa"),
        ({"query": "x" * 120, "domainFilter": ["a.org"]}, "Exa"),
    ],
)
def test_routing(server, providers, arguments, provider):
    assert f"From {provider}" in server.call("web_search", **arguments)[0]


def test_routing_without_keys(server, providers):
    providers[2](deepseekApiKey="k")
    assert "From DeepSeek" in server.call("web_search", query="youtube")[0]
    assert "was ignored" in server.call("web_search", query="q", category="news")[0]
    assert "EXA_API_KEY" in server.error("web_search", query="q", provider="exa")
    assert "site:a.org" in server.error("web_search", query="x" * 120, domainFilter=["a.org"])
    providers[2]()
    assert "DEEPSEEK_API_KEY" in server.error("web_search", query="q")


def test_exa_takes_failures_and_empty_answers_unless_a_provider_is_forced(server, providers):
    deepseek, exa, _ = providers
    for answer in ({"results": []}, b"<html>", (402, {"error": {"message": "broke"}})):
        deepseek.answer = lambda request, answer=answer: answer
        assert "exa text" in server.call("web_search", query="q")[1]
    assert "broke" in server.error("web_search", query="q", provider="deepseek")
    exa.answer = lambda request: (401, {"error": "bad key"})
    assert re.search("broke.*bad key", server.error("web_search", query="q"))


@pytest.mark.parametrize("provider", ["deepseek", "exa"])
def test_each_status_is_retried_or_not_and_gives_a_remedy(server, providers, provider):
    remedies = {400: "Change", 413: "Change", 422: "Change", 401: "Check the key", 402: "Top up"}
    remedies |= {403: "refuses", 404: "nothing usable", 429: "wait"}
    remedies |= dict.fromkeys((408, 500, 502, 503, 504), "Try again")
    stand_in = providers[provider == "exa"]
    said = f"echo {KEYS[provider + 'ApiKey']}"
    error = {"error": said if provider == "exa" else {"message": said}}
    stand_in.answer = lambda request: (int(request.body["query"]), error)
    calls = {s: server.start("web_search", query=str(s), provider=provider) for s in remedies}
    for status, call in calls.items():
        (message,) = server.texts(call, fails=True)
        assert remedies[status] in message
        assert "echo [key]" in message
        attempts = sum(body["query"] == str(status) for body in stand_in.posts())
        assert attempts == (3 if status in (408, 429) or status >= 500 else 1)


def test_a_key_never_follows_a_redirect(server, providers):
    providers[0].answer = lambda request: (307, b"", {"Location": providers[1].url})
    assert "307" in server.error("web_search", query="q", provider="deepseek")
    assert not providers[1].seen


def test_three_queries_run_at_once_merge_and_survive_a_failure(server, providers, home):
    meeting = threading.Barrier(3, timeout=30)
    found = {
        "a": {"results": [hit("https://x.test/p#1", "short"), hit("https://x.test/p#2")]},
        "b": {
            "results": [hit("http://www.x.test/p/", "long " * 500), hit("https://y.test/", "why")]
        },
        "c": (400, {"error": {"message": "no"}}),
    }
    providers[0].answer = lambda request: (meeting.wait(), found[request.body["query"]])[1]
    texts = server.call("web_search", query="a", queries=["b", "c"], provider="deepseek")
    assert [re.findall(r"https://\S+?(?=\])", text) for text in texts[1::2]] == [
        ["https://x.test/p"],
        ["https://y.test/"],
        [],
    ]
    assert "[1300 more characters]" in texts[1]
    assert "Failed" in texts[4]
    stored = {"responseId": re.search(r'responseId="(\w+)"', texts[0])[1]}
    for selector in (
        {"query": "b"},
        {"queryIndex": 1},
        {"url": "https://y.test/"},
        {"urlIndex": 1},
    ):
        assert server.call("get_search_content", **stored, **selector)[1] == "why"
    assert server.call("get_search_content", **stored, urlIndex=0, offset=5, limit=4)[1] == "long"
    assert re.search("(?s)long.*why", server.call("get_search_content", **stored)[1])
    assert "secret" not in home.files("store")[0].read_text()


def test_content_can_be_shortened_or_left_out(server, providers):
    assert "\npage\n[5 more" in server.call("web_search", query="q", contentChars=4)[1]
    assert "page" not in server.call("web_search", query="q", contentChars=0)[1]
    server.call("web_search", query="q", includeContent=False)
    assert providers[0].posts()[-1]["need_content"] is False


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": " "},
        {"queries": ["a", "b", "c"]},
        {"numResults": 11},
        {"contentChars": 8001},
        {"domainFilter": ["a b"]},
        {"domainFilter": list("abcde")},
        {"recencyFilter": "hour"},
        {"provider": "bing"},
    ],
)
def test_a_bad_argument_sends_nothing(server, providers, arguments):
    assert next(iter(arguments)) in server.error("web_search", **{"query": "q", **arguments})
    assert not providers[0].seen


def test_keys_are_found_in_order_and_never_shown(providers, monkeypatch, sample_database):
    def store(name, entry):
        path = Path(os.environ["HOME"], name)
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"deepseek": entry}))

    def check(origin):
        shown = cli("status", "--web").stdout
        assert re.search(f"deepseek +key from {origin}", shown)
        assert "secret" not in shown

    providers[2](deepseekApiKey="!exit 1")
    store(".local/share/opencode/auth.json", {"type": "api", "key": "secret"})
    check("opencode's auth.json")
    with sqlite3.connect(sample_database(2)) as db:
        row = ("c", "deepseek", "x", '{"type": "key", "key": "secret"}', None, None, 1, 0, 0)
        db.execute("INSERT INTO credential VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    db.close()
    check("opencode's database")
    store(".pi/agent/auth.json", {"type": "api_key", "key": "secret"})
    check("Pi's auth.json")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "secret")
    check("DEEPSEEK_API_KEY")
    providers[2](deepseekApiKey="!echo secret")
    check("web.deepseekApiKey")


def test_a_keys_command_is_run_once(server, providers):
    providers[2](deepseekApiKey="!echo x >> runs; echo from-command")
    for _ in range(2):
        server.call("web_search", query="q")
    assert providers[0].seen[1].headers["Authorization"] == "Bearer from-command"
    assert Path("runs").read_text() == "x\n"
