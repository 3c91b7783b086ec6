"""Follow a URL to its content, with the guard at every step and a pause between requests."""

import string
import threading
import time
from dataclasses import dataclass
from urllib.parse import quote, urljoin

from ..call import Call
from ..connections import Deadline
from ..errors import OcrError
from ..job import Job
from . import guard
from .settings import fetch_timeout_s, require_web, start_gap_s
from .transfer import Response, TooLargeError, transfer

MAX_REDIRECTS = 5
AT_ONCE = 3
_REDIRECTS = (301, 302, 303, 307, 308)
_GONE = (404, 410)


class RateLimiter:
    """Keeps the starts of requests apart, across all calls."""

    def __init__(self) -> None:
        self._lock, self._next = threading.Lock(), 0.0

    def wait(self, gap_s: float, call: Call) -> None:
        with self._lock:
            start = max(self._next, time.monotonic())
            self._next = start + gap_s
        call.sleep(start - time.monotonic())


_limiter = RateLimiter()
_lanes = threading.Semaphore(AT_ONCE)


class ShutOutError(OcrError):
    """The page is there, but would not show itself to us."""


@dataclass
class Download:
    url: str
    #: Whether every host on the way is one that a third party may hear of.
    public: bool = True

    def follow(self, job: Job) -> Response:
        require_web(job.config)
        guard.split(self.url)
        while not _lanes.acquire(timeout=0.1):
            job.call.check()
        try:
            _limiter.wait(start_gap_s(job.config), job.call)
            return self._hop(
                job, Deadline(job.call, time.monotonic() + fetch_timeout_s(job.config))
            )
        finally:
            _lanes.release()

    def _hop(self, job: Job, deadline: Deadline) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            checked = guard.check(self.url, job.config, deadline)
            self.public &= checked.public
            accept = {"Accept": "text/html, text/markdown, */*;q=0.8"}
            try:
                response = transfer(self.url, deadline, accept, addresses=checked.addresses)
            except TooLargeError:
                raise
            except OcrError as error:
                raise ShutOutError(str(error)) from error
            if response.status in _REDIRECTS and "location" in response.headers:
                self.url = _redirected(self.url, response.headers["location"])
            elif 200 <= response.status < 300:
                return response
            else:
                kind = OcrError if response.status in _GONE else ShutOutError
                raise kind(
                    f"the site answered {response.status}. Check the URL, or try again later."
                )
        raise OcrError(f"it redirects more than {MAX_REDIRECTS} times. Check the URL.")


def _redirected(url: str, location: str) -> str:
    try:  # http.client has read the header's bytes as Latin-1
        return urljoin(url, quote(location.encode("latin-1"), safe=string.punctuation))
    except ValueError as error:
        raise OcrError("it redirects to a malformed URL. Check the URL.") from error
