"""`web_search`: route each query to a provider, and merge what comes back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from ..call import Call, in_order
from ..config import Config
from ..controls import one_line
from ..errors import OcrError, UsageError
from ..pipeline.result import Result
from ..replies.fitting import Budget, cut, shortened, size_of
from ..schema import Json
from . import MAX_QUERIES
from .providers import MAX_QUERY_CHARS, NAMES, Hit, Provider, Query
from .settings import find_key, require_web

_MORE_BYTES = 40  # the line that says how much of a page is not shown
_BLIND_SPOTS = re.compile(
    r"(?i)weixin\.qq\.com|公众号|xiaohongshu|小红书|youtube|youtu\.be|v2ex|wechat"
)
_HOST = re.compile(r"(-?)(?:https?://)?(?:\*\.)?([\w-]+(?:\.[\w-]+)*)(?:/\S*)?")


def route(query: Query, forced: str, keys: set[str]) -> list[str]:
    """Return the providers to try, in order."""
    fits = len(query.compiled) <= MAX_QUERY_CHARS
    if forced != "auto":
        wanted = [forced]
    elif query.category or _BLIND_SPOTS.search(" ".join([query.text, *query.include])):
        wanted = ["exa", "deepseek"]
    else:
        wanted = ["deepseek", "exa"]
    if not (held := [name for name in wanted if name in keys]):
        ways = ", or ".join(
            f"{name.upper()}_API_KEY or web.{name}ApiKey in config.json" for name in wanted
        )
        raise OcrError(f"There is no key for searching. Set {ways}.")
    if not (usable := [name for name in held if fits or name == "exa"]):
        raise OcrError(
            f"DeepSeek takes {MAX_QUERY_CHARS} characters, filters included, and this has "
            f"{len(query.compiled)}: {query.compiled[:400]!r}. Shorten it, or use Exa."
        )
    return usable


def search(
    arguments: Json,
    config: Config,
    call: Call,
    keep: Callable[[list[Result]], str],
    budget: Budget,
) -> list[str]:
    require_web(config)
    queries = _queries(arguments)
    keys = {name: key for name in NAMES if (key := find_key(name, config, call))}

    def run(query: Query, call: Call) -> tuple[list[Hit] | None, str]:
        """Return the hits, or None if no provider answered, and what the header should say."""
        said, hits = [], None
        try:
            names = route(query, arguments.get("provider", "auto"), set(keys))
        except OcrError as error:
            return None, str(error)
        for name in names:
            try:
                found = Provider(name, keys[name], config).search(query, call)
            except OcrError as error:
                said.append(str(error))
                continue
            if hits := [hit for hit in found if _passes(hit, query)]:
                return hits, " ".join([f"From {NAMES[name]}.", *said, *_ignored(query, name)])
            said.append(f"{NAMES[name]} found nothing.")
        return hits, " ".join(said)

    answers = list(in_order(run, queries, MAX_QUERIES, call))
    if all(hits is None for hits, _ in answers):
        raise OcrError(" ".join(dict.fromkeys(said for _, said in answers)))
    results = _merged(queries, [hits or [] for hits, _ in answers])
    stored = (
        f' Full text: get_search_content with responseId="{keep(results)}" and urlIndex.'
        if results
        else ""
    )
    shown_chars = arguments.get("contentChars", 1200)
    share = Budget(
        (budget.size_bytes - 1500 * len(queries)) // (len(results) or 1),
        budget.lines // (len(results) + 1),
    )
    blocks = []
    for query, (hits, said) in zip(queries, answers):
        own = [
            _entry(i, r, shown_chars, share) for i, r in enumerate(results) if r.query == query.text
        ]
        count = "Failed." if hits is None else f"{len(own)} {'new ' * (len(queries) > 1)}result(s)."
        blocks += [
            one_line(f"Search {query.text[:200]!r}: {count} {said}{stored * bool(own)}"),
            "\n\n".join(own),
        ]
    return blocks


def _ignored(query: Query, provider: str) -> Iterator[str]:
    if query.category and provider != "exa":
        yield "`category` was ignored: it needs Exa."
    if query.recency and query.of_entities and provider == "exa":
        yield "`recencyFilter` was ignored: Exa has no dates in this category."


def _queries(arguments: Json) -> list[Query]:
    given = [arguments.get("query", ""), *arguments.get("queries", ())]
    texts = list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in given))))
    if not 1 <= len(texts) <= MAX_QUERIES:
        raise UsageError(f"Pass `query`, or `queries` with up to {MAX_QUERIES} in all.")
    hosts: dict[str, list[str]] = {"": [], "-": []}
    for entry in arguments.get("domainFilter", ()):
        if not (found := _HOST.fullmatch(entry.strip().lower())):
            raise UsageError(
                f"{entry[:80]!r} in domainFilter is not a host, such as python.org or -x.com."
            )
        hosts[found[1]].append(found[2])
    common = Query(
        "",
        arguments.get("numResults", 5),
        tuple(hosts[""]),
        tuple(hosts["-"]),
        arguments.get("recencyFilter"),
        arguments.get("category"),
        arguments.get("includeContent", True),
    )
    return [replace(common, text=text) for text in texts]


def _passes(hit: Hit, query: Query) -> bool:
    try:
        host = f".{urlsplit(hit.url).hostname}"
    except ValueError:
        return False
    return not host.endswith(tuple(f".{name}" for name in query.exclude))


def _merged(queries: list[Query], found: list[list[Hit]]) -> list[Result]:
    """Keep each page once, with the longest text that any copy of it had."""
    pages: dict[str, Result] = {}
    for query, hits in zip(queries, found):
        before = len(pages)
        for hit in hits:
            url = hit.url.partition("#")[0]
            identity = re.sub(r"^https?://(www\.)?", "", url).rstrip("/")
            if known := pages.get(identity):
                known.text = max(known.text, hit.text, key=len)
            elif len(pages) - before < query.count:
                facts = list(filter(None, (url[:400], hit.day)))
                pages[identity] = Result(
                    hit.title[:150] or url,
                    hit.text,
                    facts,
                    storable=True,
                    source=url,
                    query=query.text,
                )
    return list(pages.values())


def _entry(index: int, result: Result, shown_chars: int, budget: Budget) -> str:
    head = shortened(f"[{index}] {result.header()}", budget.size_bytes - _MORE_BYTES)
    left = Budget(budget.size_bytes - size_of(head).size_bytes - _MORE_BYTES, budget.lines - 4)
    text, end = cut(result, 0, shown_chars, left) if shown_chars else ("", 0)
    more = f"[{len(result.text) - end} more characters]" if end < len(result.text) else ""
    return "\n".join(filter(None, (head, text.strip(), more)))
