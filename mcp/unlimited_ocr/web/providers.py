"""The wire contracts of DeepSeek and Exa. A key goes to its own provider, and no further."""

import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from ..call import Call
from ..config import Config
from ..connections import Deadline
from ..controls import visible
from ..errors import OcrError
from ..schema import Json
from .settings import EXA_S, SEARCH_S, Key, fetch_timeout_s
from .transfer import transfer

MAX_QUERY_CHARS = 128
RECENCY_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
NAMES = {"deepseek": "DeepSeek", "exa": "Exa"}
_URLS = {"deepseek": "https://api.deepseek.com", "exa": "https://api.exa.ai"}
_REMEDIES = {
    **dict.fromkeys((400, 413, 422), "Change the request."),
    401: "Check the key from {origin}.",
    402: "Top up the account's balance.",
    403: "It refuses this request.",
    404: "It found nothing usable there.",
    429: "It limits the rate: wait a little.",
}


@dataclass(frozen=True)
class Query:
    text: str
    count: int = 5
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    recency: str | None = None
    category: str | None = None
    content: bool = True

    @property
    def since(self) -> date | None:
        days = RECENCY_DAYS.get(self.recency or "")
        return datetime.now(UTC).date() - timedelta(days) if days else None

    @property
    def of_entities(self) -> bool:
        """In these categories, Exa refuses a request that has a date or hosts to exclude."""
        return (self.category or "").strip().lower() in ("company", "people")

    @property
    def compiled(self) -> str:
        """The query with DeepSeek's operators. Parentheses would make it find nothing."""
        sites = " OR ".join(f"site:{host}" for host in self.include)
        after = f"after:{self.since}" if self.since else ""
        return " ".join(
            filter(None, (self.text, sites, *(f"-site:{h}" for h in self.exclude), after))
        )


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    text: str
    day: str


@dataclass(frozen=True)
class Provider:
    name: str
    key: Key
    config: Config

    def _post(self, path: str, body: Json, call: Call, until: float) -> Json:
        url = self.config.web.get(f"{self.name}Url", _URLS[self.name]).rstrip("/") + path
        secret = self.key.value
        login = (
            {"x-api-key": secret} if self.name == "exa" else {"Authorization": f"Bearer {secret}"}
        )
        headers = {"Content-Type": "application/json", **login}
        try:
            response = transfer(url, Deadline(call, until), headers, json.dumps(body).encode())
        except OcrError as error:
            raise OcrError(f"{NAMES[self.name]}: {error}".replace(secret, "[key]")) from None
        try:  # a server may echo the key in its error
            answer = json.loads(response.body.replace(secret.encode(), b"[key]"))
        except ValueError, RecursionError:
            answer = None
        if response.status == 200 and isinstance(answer, dict):
            return answer
        said = answer.get("error", "") if isinstance(answer, dict) else "no JSON"
        said = said.get("message", "") if isinstance(said, dict) else said
        remedy = _REMEDIES.get(response.status, "Try again later.").format(origin=self.key.origin)
        raise OcrError(f"{NAMES[self.name]} answered {response.status} ({said!s:.200}). {remedy}")

    def search(self, query: Query, call: Call) -> list[Hit]:
        if self.name == "exa":
            answer = self._post("/search", _exa_request(query), call, time.monotonic() + EXA_S)
        else:
            # Some are lost as duplicates, and the price does not depend on the count.
            body = {
                "query": query.compiled,
                "count": 2 * query.count,
                "need_content": query.content,
            }
            answer = self._post("/v1/tools/search", body, call, time.monotonic() + SEARCH_S)
        results = answer.get("results")
        if not isinstance(results, list):
            raise OcrError(f"{NAMES[self.name]} gave no list of results. Try again later.")
        return [
            _hit(result) for result in results if isinstance(result, dict) and result.get("url")
        ]

    def fetch(self, url: str, call: Call) -> tuple[str, str]:
        until = time.monotonic() + fetch_timeout_s(self.config)
        answer = self._post("/v1/tools/fetch", {"url": url}, call, until)
        return str(answer.get("title") or ""), _unescaped(str(answer.get("content") or ""))


def _exa_request(query: Query) -> Json:
    body = {
        "query": query.text,
        "numResults": query.count,
        "type": "auto",
        "contents": {"text": {"maxCharacters": 8000 if query.content else 500}},
        # Exa takes one list or the other. Excluded hosts are filtered out afterwards as well.
        "includeDomains": query.include,
        "excludeDomains": () if query.include or query.of_entities else query.exclude,
        "category": query.category,
        "startPublishedDate": None
        if query.of_entities
        else query.since and f"{query.since}T00:00:00.000Z",
    }
    return {name: value for name, value in body.items() if value}


def _hit(result: Json) -> Hit:
    text = next((result[k] for k in ("content", "text", "summary", "snippet") if result.get(k)), "")
    day = str(result.get("publishedDate") or "")[:10]
    if found := re.match(r"\d{4}-\d\d-\d\d(T\d\d:\d\d)?", str(result.get("date"))):
        try:  # DeepSeek writes Beijing's midnight in UTC
            day = str((datetime.fromisoformat(found[0]) + timedelta(hours=8)).date())
        except ValueError, OverflowError:
            day = ""
    return Hit(str(result.get("title") or ""), str(result["url"]), visible(str(text)), day)


def _unescaped(text: str) -> str:
    """DeepSeek puts a backslash before punctuation. Code keeps its own, and tables their pipes."""
    pattern = r"(?s)(?<!\\)(`+).*?\1|\\([!-/:-@\[-`{}~])"
    return re.sub(pattern, lambda found: found[2] or found[0], text)
