"""Fetching pages on loopback. The guard's decisions are tested as a pure function."""

import gzip
import ipaddress
import itertools
import socket
import threading
import time
from pathlib import Path

import pytest

from rigs.engine import labelled
from unlimited_ocr.call import Call
from unlimited_ocr.errors import OcrError
from unlimited_ocr.job import Options
from unlimited_ocr.pipeline import fetching
from unlimited_ocr.pipeline.jobs import Jobs
from unlimited_ocr.web import downloading, guard

PAGE = "<title>Guide</title><nav>Menu</nav><main><h1>Café</h1><a href=/b>next</a></main>"
ALLOWED = {"enabled": True, "ssrf": {"allowRanges": ["127.0.0.1/32"]}}
PRIVATE = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.0.9 172.16.0.1 192.168.1.1 198.18.0.1
224.0.0.1 255.255.255.255 :: ::1 fc00::1 fe80::1%eth0 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1
2002:a00:1::"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_refuses_a_host(address):
    with pytest.raises(guard.RefusedError, match="allowRanges"):
        guard.judge("a.test", ["93.184.216.34", address], [])


def test_public_names_ranges_and_unresolved_names():
    assert guard.judge("fda.gov", ["93.184.216.34", "2606:2800::1"], []).public
    fake = guard.judge("a.test", ["198.18.0.7"], [ipaddress.ip_network("198.18.0.0/15")])
    assert fake == (["198.18.0.7"], False)
    assert guard.judge("a.test", [], []) == ([], False)
    for name in ("localhost", "wiki", "db.internal.", "nas.local"):
        with pytest.raises(guard.RefusedError):
            guard.judge(name, [], [])


@pytest.mark.parametrize(
    "url",
    ["ftp://a.test", "http://u:p@a.test", "http://a.test:x", "http://[", "http://a/" + "x" * 8192],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(guard.RefusedError, match="plain web address"):
        guard.split(url)


@pytest.fixture
def site(serve, home):
    home.configure(web=ALLOWED)
    return serve(lambda request: PAGE)


def test_loopback_is_refused_unless_allowed(server, site, home):
    header, text = server.fetch(site.url)
    assert (header, text) == (f"{site.url} [Guide]", f"# Café\n\n[next]({site.url}/b)")
    home.configure(web={"enabled": True})
    for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
        assert "private" in server.error("fetch_content", url=f"http://{host}:{site.server_port}")
    assert len(site.seen) == 1


def test_each_redirect_is_checked_and_counted(server, site):
    places = {
        "/out": f"http://127.0.0.2:{site.server_port}/",
        "/loop": "/loop",
        "/file": "file:///a",
    }
    places["/moved"] = "/page"
    site.answer = lambda r: (302, b"", {"Location": places[r.path]}) if r.path in places else PAGE
    texts = server.call("fetch_content", urls=[site.url + path for path in places])
    for header, words in zip(texts[::2], ("private", "more than 5", "only http", "Redirected to")):
        assert words in header


def test_types_and_encodings(server, site, labels):
    answers = {
        "/zipped": (200, gzip.compress(PAGE.encode()), {"Content-Encoding": "gzip"}),
        "/latin": (200, PAGE.encode("cp1252"), {"Content-Type": "text/html; charset=ISO-8859-1"}),
        "/plain": (200, b"a <b> c", {"Content-Type": "text/plain"}),
        "/table": (200, b"a,b\n1,2", {"Content-Type": "text/csv"}),
        "/image": (200, labelled("seen"), {"Content-Type": "application/octet-stream"}),
    }
    site.answer = lambda request: answers[request.path]
    texts = server.call("fetch_content", urls=[site.url + path for path in answers])[1::2]
    assert [text[:7] for text in texts] == ["# Café\n", "# Café\n", "a <b> c", "| a | b", "seen"]
    assert server.ocr(f"{site.url}/image")[1] == "seen"


def test_three_urls_are_fetched_at_once_and_no_more(server, site):
    meeting, inside = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def answer(request):
        assert inside.acquire(blocking=False)
        meeting.wait()
        inside.release()
        return f"<p>{request.path}"

    site.answer = answer
    paths = [f"/{number}" for number in range(6)]
    assert server.call("fetch_content", urls=[site.url + path for path in paths])[1::2] == paths
    assert "at most 10" in server.error("fetch_content", urls=list("abcdefghijk"))


def test_starts_are_paced(monkeypatch):
    waits, pace, call = [], downloading.RateLimiter(), Call()
    monkeypatch.setattr(time, "monotonic", lambda: 100.0)
    call.sleep = waits.append
    for _ in range(3):
        pace.wait(0.25, call)
    assert waits == [0, 0.25, 0.5]


def test_a_passing_fault_is_retried_and_a_missing_page_is_not(server, site):
    answers = [(429, b"", {"Retry-After": "0"}), (503, b"", {"Retry-After": "0"}), PAGE, (404, b"")]
    site.answer = lambda request: answers.pop(0)
    assert "Café" in server.fetch(site.url, maxChars=200)[1]
    assert "404" in server.error("fetch_content", url=site.url)
    assert len(site.seen) == 4


def test_size_and_time_are_bounded(server, site, home):
    site.answer = lambda r: (200, gzip.compress(bytes(60 * 2**20), 1), {"Content-Encoding": "gzip"})
    assert "over 50 MB" in server.error("fetch_content", url=site.url)
    home.configure(web={**ALLOWED, "fetch": {"timeout": 0.3, "gapMs": 0}})
    site.answer = lambda request: (time.sleep(0.05) or b"x" for _ in itertools.count())
    assert "timed out" in server.error("fetch_content", url=site.url)


@pytest.fixture
def resolving(monkeypatch):
    """Answer lookups of `.test` names in this process, each address once."""
    real, answers = socket.getaddrinfo, []

    def lookup(host, port, *more, **options):
        if not host.endswith(".test"):
            return real(host, port, *more, **options)
        if not answers:
            raise socket.gaierror("unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (answers.pop(), port))]

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return answers


def fetch(url):
    with Jobs().start(Options(), Call()) as job:
        return fetching.fetch_url(url, job)


def test_the_address_that_was_checked_is_the_one_used(site, resolving):
    resolving.append("127.0.0.1")
    assert "Café" in fetch(f"http://site.test:{site.server_port}/").text
    assert site.seen[0].headers["Host"] == f"site.test:{site.server_port}"


@pytest.fixture
def proxied(site, serve, home, monkeypatch, resolving):
    """`site` is the proxy, so a name may resolve to a public address that is never contacted."""
    monkeypatch.setenv("HTTP_PROXY", site.url)
    deepseek = serve(lambda request: {"title": "T", "content": r"v1\.2 `a\.b`"})
    home.configure(web={**ALLOWED, "deepseekApiKey": "k", "deepseekUrl": deepseek.url})
    return deepseek


def test_a_proxy_gets_the_name_after_it_is_checked(site, proxied, resolving):
    assert "Café" in fetch("http://site.test/a b").text
    assert site.seen[0].path == "http://site.test/a%20b"
    resolving.append("10.0.0.1")
    with pytest.raises(OcrError, match="private"):
        fetch("http://site.test/")
    assert (len(site.seen), proxied.seen) == (1, [])


@pytest.mark.parametrize(
    "wall", [(403, b""), "<div id=app></div>", "Just a moment<script></script>"]
)
def test_only_a_public_page_with_no_query_goes_to_deepseek(site, proxied, resolving, wall):
    site.answer = lambda request: wall
    for url, address in (("http://a.test/?t=1", "93.184.216.34"), ("http://a.test/", "127.0.0.1")):
        resolving.append(address)
        with pytest.raises(OcrError):
            fetch(url)
    assert not proxied.seen
    resolving.append("93.184.216.34")
    assert fetch("http://a.test/p#token").text == r"v1.2 `a\.b`"
    assert [(r.path, r.body) for r in proxied.seen] == [
        ("/v1/tools/fetch", {"url": "http://a.test/p"})
    ]


def test_a_real_page_keeps_its_code_and_tables(server, site, need):
    page = Path("/usr/share/doc/python3/html/library/struct.html")
    if not page.exists():
        need("python3-doc")
    site.answer = lambda request: page.read_bytes()
    text = server.fetch(site.url)[1]
    assert "| `<` | little-endian | standard | none |" in text
    assert '>>> from struct import *\n>>> pack(">bhl", 1, 2, 3)\n' in text
    assert not any(words in text for words in ("Previous topic", "Navigation", "¶", "Report a Bug"))
