"""Find text in a stored result."""

import re
from collections import Counter
from difflib import SequenceMatcher

from ..controls import visible
from ..pipeline.result import Result
from .fitting import place_of

CONTEXT_CHARS = 300
MAX_HITS, MAX_HITS_EACH = 10, 5
MAX_TERM_CHARS = 500
LIKENESS = 0.8
Span = tuple[int, int]


def find(text: str, term: str, mode: str) -> list[Span]:
    term = term[:MAX_TERM_CHARS]
    if mode != "fuzzy":
        pattern = re.compile(re.escape(term), 0 if mode == "exact" else re.I)
        return [match.span() for match in pattern.finditer(text)]
    # First whatever the spacing, line breaks and punctuation; then with a few characters wrong.
    letters = re.findall(r"[^\W_]", term) or list(term)
    pattern = re.compile(r"[\W_]{0,12}".join(map(re.escape, letters)), re.I)
    return [match.span() for match in pattern.finditer(text)] or _alike(text, term)


def _alike(text: str, term: str) -> list[Span]:
    """Compare the term with the places where its three-letter pieces gather."""
    votes: Counter[int] = Counter()
    for shift in range(0, len(term) - 2, len(term) // 24 + 1):
        pieces = re.finditer(re.escape(term[shift : shift + 3]), text, re.I)
        votes.update(max(match.start() - shift, 0) for match in pieces)
    spans: list[Span] = []
    for start, _ in votes.most_common(300):
        end = start + len(term)
        alike = (
            SequenceMatcher(None, term.lower(), text[start:end].lower(), False).ratio() >= LIKENESS
        )
        if alike and all(end <= a or start >= b for a, b in spans):
            spans.append((start, min(end, len(text))))
    return sorted(spans)


def passages(
    results: list[tuple[int, Result]], terms: list[str], mode: str, offset: int
) -> tuple[str, list[str]]:
    """Return a summary, and the passage around each of the first hits from `offset` on."""
    shown: list[tuple[int, str]] = []
    counts = dict.fromkeys(terms, 0)
    for term in counts:
        for index, result in results:
            spans = [span for span in find(result.text, term, mode) if span[0] >= offset]
            for rank, (start, end) in enumerate(spans[:MAX_HITS_EACH], counts[term]):
                entry = f"urlIndex {index}, {result.label[:100]}" if len(results) > 1 else ""
                where = ", ".join(filter(None, (entry, place_of(result, start), f"offset {start}")))
                around = visible(result.text[max(start - CONTEXT_CHARS, 0) : end + CONTEXT_CHARS])
                shown.append((rank, f"--- {term[:60]!r} at {where} ---\n{around}"))
            counts[term] += len(spans)
    summary = ", ".join(f"{count} hit(s) for {term[:60]!r}" for term, count in counts.items()) + "."
    # Every term gets its first hit shown before any gets a second.
    return summary, [text for _, text in sorted(shown, key=lambda hit: hit[0])[:MAX_HITS]]
