"""`get_search_content`: page through or search what a `responseId` stands for."""

from dataclasses import replace
from pathlib import Path

from ..errors import OcrError
from ..pipeline.result import Result, with_offsets
from ..schema import Json
from ..sources.inputs import stamp
from .fitting import MAX_HEADER_BYTES, Budget, cut, pointer, size_of
from .passages import passages
from .store import Store

DEFAULT_LIMIT = 8000


def browse(store: Store, arguments: Json, budget: Budget) -> list[str]:
    identifier = arguments["responseId"].strip()
    if not (results := store.find(identifier)):
        raise OcrError(
            f"The responseId {identifier[:40]!r} has expired or never existed. Documents are kept "
            "for 7 days, images until the server stops. Read the source again."
        )
    chosen = _selected(results, arguments)
    for _, result in chosen:
        if result.stamp and stamp(Path(result.source)) != result.stamp:
            raise OcrError(
                f"{result.source} has changed since it was read. Read it again for a new id."
            )
    offset = arguments.get("offset", 0)
    budget = Budget(budget.size_bytes - MAX_HEADER_BYTES, budget.lines - 4)
    if terms := [term for term in arguments.get("findText", ()) if term.strip()]:
        return _search(chosen, terms, arguments.get("findMode", "case-insensitive"), offset, budget)
    index, result = chosen[0] if len(chosen) == 1 else (None, _joined(chosen))
    if offset and offset >= len(result.text):
        raise OcrError(f"The offset is past the end: the text has {len(result.text)} characters.")
    text, end = cut(result, offset, arguments.get("limit", DEFAULT_LIMIT), budget)
    more = pointer(identifier, index if len(results) > 1 else None, offset, end, len(result.text))
    if index is None and len(chosen) < len(results):
        more += " Keep the same query."
    return [replace(result, facts=[], notes=[]).header(more), text]


def _selected(results: list[Result], arguments: Json) -> list[tuple[int, Result]]:
    chosen = list(enumerate(results))
    queries = list(dict.fromkeys(result.query for result in results if result.query))
    if "query" in arguments or "queryIndex" in arguments:
        query = arguments.get("query") or dict(enumerate(queries)).get(arguments["queryIndex"])
        chosen = [(index, result) for index, result in chosen if result.query == query]
    if url := arguments.get("url"):
        chosen = [
            (index, result) for index, result in chosen if url in (result.source, result.label)
        ]
    if "urlIndex" in arguments:
        chosen = [(index, result) for index, result in chosen if index == arguments["urlIndex"]]
    if not chosen:
        listing = "; ".join(f"{i}: {result.source[:150]}" for i, result in enumerate(results[:30]))
        asked = f" Its queries are: {'; '.join(queries)}." if queries else ""
        raise OcrError(f"No result matches that selection. By urlIndex they are {listing}.{asked}")
    return chosen


def _joined(chosen: list[tuple[int, Result]]) -> Result:
    label = f"{len(chosen)} results"
    if all(result.blocks is not None or result.failed for _, result in chosen):
        text, blocks = with_offsets([block for _, r in chosen for _, block in r.blocks or ()])
        return Result(label, text, blocks=blocks)
    return Result(label, "\n\n".join(f"<!-- {i}: {r.header()} -->\n\n{r.text}" for i, r in chosen))


def _search(
    chosen: list[tuple[int, Result]], terms: list[str], mode: str, offset: int, budget: Budget
) -> list[str]:
    summary, found = passages(chosen, terms, mode, offset)
    if not found:
        looser = "fewer words" if mode == "fuzzy" else 'findMode="fuzzy"'
        unread = "" if all(result.complete for _, result in chosen) else " Not all of it was read."
        raise OcrError(f"{summary}{unread} Try {looser}, or page with offset.")
    while len(found) > 1 and any(a > b for a, b in zip(size_of("\n\n".join(found)), budget)):
        found.pop()
    return [
        f"{summary} Showing {len(found)}; pass offset to skip earlier ones.",
        "\n\n".join(found),
    ]
