"""Name in the header what could not be read, and the words that may be wrong."""

from collections.abc import Iterator

from ..page import Block, Page, Word

#: For a backend that gives only a confidence: below this a word is doubtful.
DOUBTFUL = 0.5
#: For those, one doubtful mark on a full screen is nearly always an icon.
DOUBTFUL_SHARE = 0.02
#: The CPU reader has no second reading of a photo. With this share in doubt, it is barely legible.
PHOTO_SHARE = 0.1
MAX_NAMED, MAX_CHARS = 12, 40


def unread_lines(page: Page) -> Iterator[str]:
    if page.unread:
        cause = (
            f"They are in {' and '.join(page.scripts)} script, which this backend lacks. "
            * bool(page.scripts)
        )
        yield (
            f"Warning: {len(page.unread)} line(s) could not be read, the first at "
            f"{page.unread[0].as_region()}, and are missing or wrong below. {cause}"
            "Try backend llama, or tesseract with that language installed."
        )


def doubtful_words(page: Page) -> Iterator[str]:
    words = [word for block in page.blocks for word in _words(block)]
    if open_words := [word for word in words if word.other not in (None, word.text)]:
        open_words.sort(key=lambda word: word.confidence or 0)
        pairs = list(dict.fromkeys(_both(word.text, word.other or "") for word in open_words))
        more = f" and {len(pairs) - MAX_NAMED} more" * (len(pairs) > MAX_NAMED)
        yield f"Warning: doubtful: {', '.join(pairs[:MAX_NAMED])}{more}."
    else:
        weak = [
            w.text
            for w in words
            if w.confidence is not None
            and w.confidence < DOUBTFUL
            and w.other is None
            and any(map(str.isalnum, w.text))
        ]
        share = DOUBTFUL_SHARE if page.regions is None else PHOTO_SHARE
        if len(weak) > share * len(words):
            shown = ", ".join(repr(text[:30]) for text in weak[:5])
            yield f"Warning: {len(weak)} doubtful word(s), such as {shown}. Try a region, or llama."


def _both(text: str, other: str) -> str:
    """Of a long word, show the part in which the readings differ."""
    same = next(
        (i for i, (a, b) in enumerate(zip(text, other)) if a != b), min(len(text), len(other))
    )
    start = max(same - MAX_CHARS // 2, 0) if max(len(text), len(other)) > MAX_CHARS else 0
    first, second = (
        "…" * bool(start) + one[start : start + MAX_CHARS] + "…" * (len(one) > start + MAX_CHARS)
        for one in (text, other)
    )
    return f"{first!r} (or {second!r})"


def _words(block: Block) -> tuple[Word, ...]:
    return block.words or ((Word(block.text, block.box, block.confidence),) if block.box else ())
