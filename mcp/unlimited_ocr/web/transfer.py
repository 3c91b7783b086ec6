"""Get a whole reply, within a size, and try again after a passing fault."""

import itertools
import zlib
from collections.abc import Sequence
from http.client import HTTPResponse
from typing import NamedTuple

from .. import __version__
from ..connections import CHUNK_BYTES, FAILURES, Deadline, exchange
from ..errors import OcrError, reason

MAX_BODY_BYTES = 50 * 2**20
ATTEMPTS = 3
PAUSE_S, RATE_LIMITED_PAUSE_S = 0.8, 1.2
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


def transfer(
    url: str,
    deadline: Deadline,
    headers: dict[str, str],
    body: bytes | None = None,
    addresses: Sequence[str] = (),
) -> Response:
    """Return the last response, after up to three attempts at what may be a passing fault."""
    for number in itertools.count(1):
        try:
            with exchange(url, *deadline, _HEADERS | headers, body, addresses) as opened:
                response = _whole(opened)
            pause_s = _pause_s(response, number)
            passing = response.status in PASSING_STATUSES
            if not (passing and number < ATTEMPTS and deadline.allows(pause_s)):
                break
        except (*FAILURES, zlib.error) as error:
            pause_s, passing = PAUSE_S, not isinstance(error, (ValueError, zlib.error))
            if not (passing and number < ATTEMPTS and deadline.allows(pause_s)):
                why = reason(error)[:200]
                raise OcrError(f"the request failed ({why}). Try again later.") from None
        deadline.call.sleep(pause_s)
    return response


def _pause_s(response: Response, attempts: int) -> float:
    asked = response.headers.get("retry-after", "")
    usual_s = RATE_LIMITED_PAUSE_S if response.status == 429 else PAUSE_S
    return float(asked) if asked.isdecimal() else attempts * usual_s


def _whole(response: HTTPResponse) -> Response:
    if (response.length or 0) > MAX_BODY_BYTES:
        raise _too_large()
    headers = {name.lower(): value for name, value in response.getheaders()}
    encoding = headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise ValueError(f"it is compressed with {encoding}, which was not asked for")
    inflater = zlib.decompressobj(47) if encoding not in ("", "identity") else None
    data = bytearray()
    while chunk := response.read1(CHUNK_BYTES):
        data += inflater.decompress(chunk, MAX_BODY_BYTES + 1 - len(data)) if inflater else chunk
        if len(data) > MAX_BODY_BYTES:
            raise _too_large()
    if response.length or (inflater and data and not inflater.eof):
        raise ConnectionError("the reply was cut short")
    return Response(response.status, headers, bytes(data))


def _too_large() -> TooLargeError:
    return TooLargeError(f"it is over {MAX_BODY_BYTES >> 20} MB. Download it, and pass its path.")
