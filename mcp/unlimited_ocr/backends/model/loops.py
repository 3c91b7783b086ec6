"""Notice, while a reply streams in, that the model has started to repeat itself.

The reply is turned into one symbol for each token, with all boxes alike and all numbers that count
up alike. A loop is a long periodic end of that sequence, unless it is made of rows or lines that
the image has room for. Each check looks back a bounded way, so the cost is linear in the reply.
"""

import re
from bisect import bisect_left
from collections import deque

from ...page import Box

LOOP_CHARS = 1100  # of text that repeats at least three times
STUTTER_CHARS, STUTTER_REPEATS = 400, 60  # the same for one short word
MAX_SAME_ROWS = 30
MAX_NUMBERED_ROWS = 60  # a blank form may have many rows that differ only in their number
MIN_ROW_PX = 8  # no closer rows can be read
PROBE_CHARS = 256
CHECK_CHARS = 24
WINDOW_TOKENS = 6000
_HELD_CHARS = 40  # the end of the text may be the start of a box
_TOKEN = re.compile(
    r"(?P<box>\[{1,2}\d{1,4}(?:, ?\d{1,4}){3}\]{1,2})|(?P<number>\d{1,9})(?:\. )? {0,20}"
    r"|(?P<row><tr>|\n\|)|(?P<line>\n)(?!\n) {0,20}|<[\w/|]{1,12}>|. {0,20}",
    re.S,
)
_BOX, _COUNT, _ROW, _LINE = "\0", "\1", "\2", "\3"
_WHOLE_PAGE = Box(0, 0, 1000, 1000)


class LoopGuard:
    def __init__(self, height_px: float = 0) -> None:
        self._room_rows = height_px / MIN_ROW_PX
        #: While the reply repeats rows that may be real, how many characters are good if not.
        self.doubted_from: int | None = None
        self._boxes: list[Box] = []
        self._pending = ""
        self._done_chars = self._checked_chars = 0
        self._codes: dict[str, str] = {}
        #: The symbols of the last tokens, and where each of those starts.
        self._tail = ""
        self._starts: list[int] = []
        self._letters: set[str] = set()
        self._numbers: deque[int] = deque(maxlen=8)
        self._last, self._repeats = "", 0

    def feed(self, text: str, final: bool = False) -> int | None:
        """Return how many characters are good, once the reply is found to loop."""
        pending = self._pending + text
        if len(pending) < _HELD_CHARS + CHECK_CHARS and not final:
            self._pending = pending
            return None
        base, end = self._done_chars, 0
        for match in _TOKEN.finditer(pending):
            if not final and match.start() > len(pending) - _HELD_CHARS:
                break
            end = match.end()
            self._add(match, base + match.start())
            self._done_chars = base + end
            due = self._done_chars - self._checked_chars >= CHECK_CHARS
            if due and (good := self._check()) is not None:
                return good
        self._pending = pending[end:]
        return None

    def _add(self, match: re.Match[str], start: int) -> None:
        token = match[0].rstrip(" ")
        # A looping list marker stutters a varying number of times, so short runs count as one.
        self._repeats = self._repeats + 1 if token == self._last else 0
        self._last = token
        if match["number"] and token[-1] == "." and 0 < self._repeats < 20:
            return
        if match["number"] and self._counts(int(match["number"])):
            symbol = _COUNT
        elif match["box"]:
            symbol = _BOX
            self._boxes.append(Box(*map(int, token.strip("[]").split(","))))
        elif match["row"] or match["line"]:
            symbol = _ROW if match["row"] else _LINE
        elif not (symbol := self._codes.get(token, "")):
            symbol = self._codes[token] = chr(4 + len(self._codes) % 0x100000)
            if token.isalpha():
                self._letters.add(symbol)
        self._tail += symbol
        self._starts.append(start)

    def _counts(self, number: int) -> bool:
        counts = number - 1 in self._numbers and number not in self._numbers
        self._numbers.append(number)
        return counts

    def _check(self) -> int | None:
        end = self._checked_chars = self._done_chars
        if end < STUTTER_CHARS:
            return None
        if len(self._tail) > 2 * WINDOW_TOKENS and self.doubted_from is None:
            self._tail, self._starts = self._tail[-WINDOW_TOKENS:], self._starts[-WINDOW_TOKENS:]
        self.doubted_from = None
        tail = self._tail
        probe = tail[bisect_left(self._starts, end - PROBE_CHARS) :]
        found = tail.rfind(probe, 0, -1) if probe else -1
        if found < 0:
            return None
        period = len(tail) - len(probe) - found
        while found >= period and tail[found - period : found] == tail[found : found + period]:
            found -= period
        while found and tail[found - 1] == tail[found - 1 + period]:
            found -= 1
        unit, repeats = tail[-period:], (len(tail) - found) / period
        span = end - self._starts[found]
        if _ROW in unit:
            limit = MAX_NUMBERED_ROWS if _COUNT in unit else MAX_SAME_ROWS
            # The header's end and the next row's start may match too, hence the one more.
            loops = repeats >= 3 and tail.count(_ROW, found) > limit + 1
        else:
            stutters = repeats >= STUTTER_REPEATS and self._letters.issuperset(unit)
            loops = repeats >= 3 and span >= (STUTTER_CHARS if stutters else LOOP_CHARS)
        if not loops:
            return None
        if not self._has_room(unit, repeats):
            return self._starts[found + period]
        self.doubted_from = self._starts[found + period]
        return None

    def _has_room(self, unit: str, repeats: float) -> bool:
        """Say whether the image could show this many copies: as rows, lines or boxes apart."""
        if boxes := unit.count(_BOX):
            last, before = self._boxes[-1], self._boxes[-1 - boxes]
            on_page = min(last.width, last.height) > 0 and _WHOLE_PAGE.holds(last.x, last.y)
            return on_page and not before.holds(last.x, last.y) and repeats <= self._room_rows
        return 0 < (unit.count(_ROW) or unit.count(_LINE)) * repeats <= self._room_rows
