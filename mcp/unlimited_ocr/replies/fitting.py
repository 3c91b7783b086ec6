"""Fit results into one reply that no host will cut, and say how to get the rest."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

from ..pipeline.rendering import wrap_json
from ..pipeline.result import Result

MAX_OUTLINE_ENTRIES = 30
MAX_HEADER_BYTES = 2400
_POINTER_BYTES = 220  # the sentence that says how to continue


class Budget(NamedTuple):
    size_bytes: int
    lines: int


#: opencode cuts a reply at 50 KiB or 2,000 lines.
USUAL = Budget(44_000, 1850)
#: By the start of the client's name. Pi cuts at 20 KB, and Codex at about 10,000 bytes.
_SMALLER = {r"pi\b": Budget(17_500, 1850), r"codex\b": Budget(9_000, 1850)}
WHOLE = Budget(2**20, 2**20)


def budget_for(client: str) -> Budget:
    return next((b for name, b in _SMALLER.items() if re.match(name, client, re.I)), USUAL)


def size_of(text: str) -> Budget:
    return Budget(len(text.encode(errors="replace")) + 2, text.count("\n") + 2)


def cut(result: Result, offset: int, limit: int | None, budget: Budget) -> tuple[str, int]:
    """Return what fits from `offset` on, and the offset after it. JSON stays whole blocks."""
    text, as_json = result.text, result.frame is not None
    if as_json:
        offset = text.rfind("\n", 0, offset) + 1
        budget = Budget(int(budget.size_bytes * 0.95) - 60, budget.lines - 2)
    longest = text[offset : offset + max(budget.size_bytes, 0)].encode(errors="replace")
    piece = longest[: max(budget.size_bytes, 0)].decode(errors="ignore")
    piece = "\n".join(piece.split("\n", max(budget.lines, 1))[: max(budget.lines, 1)])
    fits = len(piece)
    end = offset + min(fits, limit or fits)
    if end < len(text) and (as_json or end == offset + fits):
        line_end = text.rfind("\n", offset, end + as_json) + 1
        if as_json and not line_end:  # one block is more than `limit`
            line_end = text.find("\n", offset, offset + fits + 1) + 1
            line_end = line_end or (len(text) if offset + fits >= len(text) else offset)
        end = line_end if as_json or line_end > (offset + end) / 2 else end
    shown = text[offset:end]
    return shown if result.frame is None else wrap_json(result.frame, shown), end


def pointer(identifier: str, index: int | None, start: int, end: int, total: int) -> str:
    shown = f"Characters {start}-{end} of {total}."
    if end >= total:
        return f"{shown} That is the end."
    which = "" if index is None else f", urlIndex={index}"
    arguments = f'responseId="{identifier}"{which}, offset={end}'
    return f"{shown} For more, call get_search_content with {arguments}."


def place_of(result: Result, offset: int) -> str:
    index = bisect([start for start, _ in result.marks], offset)
    return result.marks[index - 1][1] if index else ""


def outline(result: Result) -> str:
    """List the headings, or else the pages, with their offsets."""
    found, fence = [], ""
    for match in re.finditer(r"(?m)^(?:(`{3,})|(#{1,4}) (.+))", result.text):
        if match[1] and (not fence or len(match[1]) >= len(fence)):
            fence = "" if fence else match[1]
        elif match[2] and not fence:
            found.append((len(match[2]), match.start(), f"{match[2]} {match[3][:70]}"))
    for rank in (3, 2, 1):
        higher = [entry for entry in found if entry[0] <= rank]
        found = higher if len(found) > MAX_OUTLINE_ENTRIES and len(higher) > 2 else found
    entries = [(start, title) for _, start, title in found] or [
        (start, "") for start, _ in result.marks
    ]
    step = -(-len(entries) // MAX_OUTLINE_ENTRIES) or 1
    lines = [
        f"- {' '.join(filter(None, (title, place_of(result, start))))} (offset {start})"
        for start, title in entries[::step]
    ]
    return "\n".join(["Outline:", *lines, "", ""]) if lines else ""


def reply(
    results: list[Result], budget: Budget, keep: Callable[[], str], limit: int | None = None
) -> list[str]:
    """Return a header and a text for each result. `keep` stores them all and gives their id."""
    allowed = min(MAX_HEADER_BYTES, budget.size_bytes // (3 * len(results)))
    headers = [_shortened(result.header(), allowed) for result in results]
    size_bytes = budget.size_bytes - sum(
        size_of(header).size_bytes + _POINTER_BYTES for header in headers
    )
    lines = budget.lines - 4 * len(results)
    texts = [""] * len(results)
    identifier = ""
    # The short ones go first, and leave what they do not need to the long ones.
    order = sorted(range(len(results)), key=lambda index: len(results[index].text))
    for done, index in enumerate(order):
        result, left = results[index], len(results) - done
        share = Budget(size_bytes // left, lines // left)
        text, end = cut(result, 0, limit, share)
        if end < len(result.text):
            identifier = identifier or keep()
            opening = outline(result) if result.storable and result.frame is None else ""
            used = size_of(opening)
            if opening and used.size_bytes < share.size_bytes / 2 and used.lines < share.lines / 2:
                text, end = cut(result, 0, limit, Budget(*(a - b for a, b in zip(share, used))))
                text = opening + text
            which = index if len(results) > 1 else None
            headers[index] += " " + pointer(identifier, which, 0, end, len(result.text))
        texts[index] = text
        size_bytes, lines = size_bytes - size_of(text).size_bytes, lines - size_of(text).lines
    return [block for pair in zip(headers, texts) for block in pair]


def _shortened(header: str, size_bytes: int) -> str:
    data = header.encode(errors="replace")
    return (
        data.decode()
        if len(data) <= size_bytes
        else data[:size_bytes].decode(errors="ignore") + "…"
    )
