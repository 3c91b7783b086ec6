"""Pages and searches at once, and the HTML reader's time for real pages of any size."""

import time
from pathlib import Path

from rigs.loopback import Loopback

from .measuring import configure, medians, server, table

MANUAL = Path("/usr/share/doc/python3/html")


def _answer(request):
    if request.path.endswith(".html"):
        return (MANUAL / request.path[1:]).read_bytes()
    time.sleep(1)
    return (
        {"results": [{"url": "https://a.test/", "content": "text"}]} if request.body else "<p>Text"
    )


def run(options):
    site = Loopback(_answer)
    web = {"enabled": True, "deepseekApiKey": "unused", "deepseekUrl": site.url}
    configure(web=web | {"ssrf": {"allowRanges": ["127.0.0.1/32"]}})
    with server() as client:
        works = {
            "one URL": lambda: client.fetch(site.url),
            "three URLs": lambda: client.call(
                "fetch_content", urls=[f"{site.url}/{n}" for n in "abc"]
            ),
            "one query": lambda: client.call("web_search", query="a", provider="deepseek"),
            "three queries": lambda: client.call(
                "web_search", queries=[*"abc"], provider="deepseek"
            ),
        }
        table(("At 1 s each", "seconds"), *zip(works, medians(*works.values(), rounds=3)))
        rows = []
        for name in ("library/struct", "library/re", "library/os", "genindex-all", "contents"):
            size_kb = (MANUAL / f"{name}.html").stat().st_size / 1000
            # The pause, which is not counted, lets the pacing of requests run out.
            (seconds,) = medians(
                lambda n=name: (time.sleep(0.3), client.fetch(f"{site.url}/{n}.html"))
            )
            rows.append((name, size_kb, (seconds - 0.3) * 1000, (seconds - 0.3) * 1000 / size_kb))
        table(("Python's manual", "KB", "ms", "ms a KB"), *rows)
    site.close()
