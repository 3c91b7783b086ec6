"""Bounded HTTP transfers, and when to try one again."""

from __future__ import annotations

import threading
import time
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .. import __version__
from ..call import Call
from ..connections import FAILURES, exchange
from ..errors import OcrError, reason

MAX_BODY_BYTES = 50 * 2**20
ATTEMPTS = 3
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; unlimited-ocr-mcp/{__version__})",
    "Accept-Encoding": "gzip",
}


class TooLargeError(OcrError):
    pass


class Response(NamedTuple):
    status: int
    #: With names in lower case.
    headers: dict[str, str]
    body: bytes


class RateLimiter:
    """Keeps the starts of requests apart, across all calls."""

    def __init__(self) -> None:
        self._lock, self._next = threading.Lock(), 0.0

    def wait(self, gap_s: float, call: Call) -> None:
        with self._lock:
            start = max(self._next, time.monotonic())
            self._next = start + gap_s
        call.sleep(start - time.monotonic())


def transfer(
    url: str,
    call: Call,
    until: float,
    headers: dict[str, str],
    body: bytes | None = None,
    addresses: Sequence[str] = (),
) -> Response:
    """Return the last response, after up to three attempts at what may be a passing fault."""

    def attempt() -> Response:
        with exchange(url, call, until, _HEADERS | headers, body, addresses) as response:
            found = {name.lower(): value for name, value in response.getheaders()}
            if (response.length or 0) > MAX_BODY_BYTES:
                raise _too_large()
            data = _read(response.read1, found.get("content-encoding", "").lower())
            if response.length:
                raise ConnectionError("the reply was cut short")
            return Response(response.status, found, data)

    for number in range(1, ATTEMPTS + 1):
        last = number == ATTEMPTS
        try:
            response = attempt()
            asked = response.headers.get("retry-after", "")
            pause_s = (
                float(asked)
                if asked.isdecimal()
                else number * (1.2 if response.status == 429 else 0.8)
            )
            if (
                response.status not in PASSING_STATUSES
                or last
                or time.monotonic() + pause_s > until
            ):
                return response
        except (*FAILURES, zlib.error) as error:
            pause_s = 0.8
            if (
                last
                or isinstance(error, (ValueError, zlib.error))
                or time.monotonic() + pause_s > until
            ):
                raise OcrError(
                    f"the request failed ({reason(error)[:200]}). Try again later."
                ) from None
        call.sleep(pause_s)
    raise AssertionError


def _read(read: Callable[[int], bytes], encoding: str) -> bytes:
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise ValueError(f"it is compressed with {encoding}, which was not asked for")
    inflater = zlib.decompressobj(47) if encoding not in ("", "identity") else None
    data = bytearray()
    while chunk := read(65536):
        data += inflater.decompress(chunk, MAX_BODY_BYTES + 1 - len(data)) if inflater else chunk
        if len(data) > MAX_BODY_BYTES:
            raise _too_large()
    if inflater and data and not inflater.eof:
        raise ConnectionError("the reply was cut short")
    return bytes(data)


def _too_large() -> TooLargeError:
    return TooLargeError(f"it is over {MAX_BODY_BYTES >> 20} MB. Download it, and pass its path.")
