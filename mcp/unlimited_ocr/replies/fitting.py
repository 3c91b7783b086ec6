"""Fit results into one reply that no host will cut, and say how to get the rest."""

import json
import re
from bisect import bisect
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..pipeline.result import Result, json_document, json_line
from ..schema import Json

MAX_OUTLINE_ENTRIES = 30
MAX_HEADER_BYTES = 2400
_LEAST_NOTE_CHARS = 200
_POINTER_BYTES = 220  # the sentence that says how to continue


class Budget(NamedTuple):
    size_bytes: int
    lines: int


#: opencode cuts a reply at 50 KiB or 2,000 lines.
USUAL = Budget(44_000, 1850)
#: By the start of the client's name. Pi cuts at 20 KB, and Codex at about 10,000 bytes.
_SMALLER = {r"pi\b": Budget(17_500, 1850), r"codex\b": Budget(9_000, 1850)}
WHOLE = Budget(2**21, 2**20)


def budget_for(client: str) -> Budget:
    return next((b for name, b in _SMALLER.items() if re.match(name, client, re.I)), USUAL)


def size_of(text: str) -> Budget:
    """Measure it as a JSON string, the longest form in which a host may pass it on."""
    escaped = json.dumps(text, ensure_ascii=False).encode(errors="replace")
    return Budget(len(escaped) + 2, text.count("\n") + 2)


def _start_of(text: str, size_bytes: int) -> str:
    text = text[: max(size_bytes, 0)]
    while text and (size := size_of(text).size_bytes) > size_bytes:
        text = text[: len(text) * size_bytes // size]
    return text


def shortened(header: str, size_bytes: int) -> str:
    start = _start_of(header, size_bytes)
    return header if start == header else f"{start}…"


def fitted_header(result: Result, size_bytes: int) -> str:
    """Shorten what was seen, then the longest other notes, so that each keeps its start."""

    def capped(seen_chars: int, other_chars: int) -> str:
        notes = [
            _capped(note, seen_chars if "Seen: " in note[:80] else other_chars)
            for note in result.notes
        ]
        return replace(result, notes=notes).header()

    longest = max(map(len, result.notes), default=0)
    caps = range(min(longest, size_bytes), _LEAST_NOTE_CHARS, -40)
    trials = [(longest, longest), *((cap, longest) for cap in caps)]
    for trial in (*trials, *((_LEAST_NOTE_CHARS, cap) for cap in caps)):
        if size_of(header := capped(*trial)).size_bytes <= size_bytes:
            break
    return shortened(header, size_bytes)


def _capped(note: str, chars: int) -> str:
    rest = "; format json has all" * ("Seen: " in note[:80])
    return note if len(note) <= chars + 40 else f"{note[:chars]}… (cut{rest})."


def cut(result: Result, offset: int, limit: int | None, budget: Budget) -> tuple[str, int]:
    """Return what fits from `offset` on, and the offset after it."""
    if result.blocks is not None:
        return _cut_json(result, result.blocks, offset, limit, budget)
    text, lines = result.text, max(budget.lines, 1)
    piece = _start_of(text[offset : offset + max(budget.size_bytes, 0)], budget.size_bytes)
    fits = len("\n".join(piece.split("\n", lines)[:lines]))
    end = offset + min(fits, limit or fits)
    if end == offset + fits < len(text):
        line_end = text.rfind("\n", offset, end) + 1
        end = line_end if line_end > (offset + end) / 2 else end
    return text[offset:end], end


def _cut_json(
    result: Result, blocks: list[tuple[int, Json]], offset: int, limit: int | None, budget: Budget
) -> tuple[str, int]:
    """Give whole blocks, from the one that holds `offset`. The first may be over `limit`."""
    lines: list[str] = []
    size_bytes, chars = size_of(json_document(result.members, ())).size_bytes, 0
    for start, block in blocks[max(bisect([start for start, _ in blocks], offset) - 1, 0) :]:
        line = json_line(block)
        size_bytes, chars = size_bytes + size_of(line).size_bytes, chars + len(line) + 2
        full = size_bytes > budget.size_bytes or len(lines) + 2 >= budget.lines
        if full or (lines and limit and chars > limit):
            return json_document(result.members, lines), start
        lines.append(line)
    return json_document(result.members, lines), len(result.text)


def pointer(identifier: str, index: int | None, start: int, end: int, total: int) -> str:
    shown = f"Characters {start}-{end} of {total}."
    if end >= total:
        return f"{shown} That is the end."
    which = "" if index is None else f", urlIndex={index}"
    arguments = f'responseId="{identifier}"{which}, offset={end}'
    return f"{shown} For more, call get_search_content with {arguments}."


def place_of(result: Result, offset: int) -> str:
    index = bisect([start for start, _ in result.page_starts], offset)
    return result.page_starts[index - 1][1] if index else ""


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
        (start, "") for start, _ in result.page_starts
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
    headers = [fitted_header(result, allowed) for result in results]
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
            opening = outline(result) if result.storable and result.blocks is None else ""
            used = size_of(opening)
            if opening and used.size_bytes < share.size_bytes / 2 and used.lines < share.lines / 2:
                text, end = cut(result, 0, limit, Budget(*(a - b for a, b in zip(share, used))))
                text = opening + text
            which = index if len(results) > 1 else None
            headers[index] += " " + pointer(identifier, which, 0, end, len(result.text))
        texts[index] = text
        size_bytes, lines = size_bytes - size_of(text).size_bytes, lines - size_of(text).lines
    return [block for pair in zip(headers, texts) for block in pair]
