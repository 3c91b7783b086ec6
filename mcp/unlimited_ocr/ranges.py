"""Ranges of pages, as in "1-3,7"."""

import re

from .errors import OcrError, UsageError

MAX_PAGES = 10_000


def parse_ranges(text: str) -> list[tuple[int, int | None]]:
    """Return the first and last page of each range. `5-` runs to the end."""
    ranges: list[tuple[int, int | None]] = []
    for piece in text.split(","):
        match = re.fullmatch(r"(\d{1,9})(?:\s*([-–])\s*(\d{1,9})?)?", piece.strip(), re.A)
        if match:
            last = match[3] if match[2] else match[1]
            ranges.append((int(match[1]), int(last) if last else None))
        if not match or not 1 <= ranges[-1][0] <= (ranges[-1][1] or ranges[-1][0]) or last == "0":
            raise UsageError(f'Cannot read the pages {text[:80]!r}. Write them as "1-3,7", from 1.')
    return ranges


def select_pages(text: str | None, count: int) -> tuple[list[int], list[str]]:
    """Return the chosen page numbers in order, and a note if some do not exist."""
    ranges = parse_ranges(text) if text else [(1, None)]
    if sum(max(min(last or count, count) - first + 1, 0) for first, last in ranges) > MAX_PAGES:
        raise OcrError(f"it has {count} pages; the limit is {MAX_PAGES} a call. Pass `pages`.")
    numbers = {n for first, last in ranges for n in range(first, min(last or count, count) + 1)}
    if not numbers:
        raise OcrError(f"it has {count} page{'s' * (count != 1)}. Pass `pages` within that.")
    beyond = any(max(first, last or 0) > count for first, last in ranges)
    return sorted(numbers), [f"It ends at {count}."] if beyond else []


def write_ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in runs)
