"""Read a URL: with our own reader first, and through DeepSeek if the page shuts that out."""

from __future__ import annotations

import mimetypes
import os
import re
import string
import threading
import time
from dataclasses import dataclass, replace
from urllib.parse import quote, urljoin, urlsplit

from ..errors import OcrError
from ..formats.choosing import known_extensions, read_file
from ..formats.decoding import declared_encoding, decode
from ..formats.html import read_page
from ..job import Job
from ..pipeline.result import Result
from ..sources.inputs import Input
from ..sources.kinds import HTML, sniff
from . import guard
from .providers import Provider
from .settings import fetch_timeout_s, find_key, require_web, start_gap_s
from .transfer import Pace, Response, TooLargeError, transfer

MAX_REDIRECTS = 5
AT_ONCE = 3
#: A page with less text than this, and with scripts, is probably drawn by them.
THIN_CHARS = 200
_REDIRECTS = (301, 302, 303, 307, 308)
_GONE = (404, 410)
_WALL = re.compile(
    r"(?i)enable javascript|just a moment|checking your browser|captcha"
    r"|verify you are human|环境异常"
)
_TEXT_TYPE = re.compile(r"text/|application/(.+\+)?(json|xml|javascript|x?-?yaml|toml)")

_pace = Pace()
_lanes = threading.Semaphore(AT_ONCE)


class _ShutOutError(OcrError):
    """The page is there, but would not show itself to us."""


@dataclass
class _Trip:
    url: str
    #: Whether every host on the way is one that a third party may hear of.
    public: bool = True

    def follow(self, job: Job) -> Response:
        require_web(job.config)
        guard.split(self.url)
        while not _lanes.acquire(timeout=0.1):
            job.call.check()
        try:
            _pace.wait(start_gap_s(job.config), job.call)
            return self._hop(job, time.monotonic() + fetch_timeout_s(job.config))
        finally:
            _lanes.release()

    def _hop(self, job: Job, until: float) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            checked = guard.check(self.url, job.config, until)
            self.public &= checked.public
            accept = {"Accept": "text/html, text/markdown, */*;q=0.8"}
            try:
                response = transfer(self.url, job.call, until, accept, addresses=checked.addresses)
            except TooLargeError:
                raise
            except OcrError as error:
                raise _ShutOutError(str(error)) from error
            if response.status in _REDIRECTS and "location" in response.headers:
                self.url = _redirected(self.url, response.headers["location"])
            elif 200 <= response.status < 300:
                return response
            else:
                kind = OcrError if response.status in _GONE else _ShutOutError
                raise kind(
                    f"the site answered {response.status}. Check the URL, or try again later."
                )
        raise OcrError(f"it redirects more than {MAX_REDIRECTS} times. Check the URL.")


def _redirected(url: str, location: str) -> str:
    try:  # http.client has read the header's bytes as Latin-1
        return urljoin(url, quote(location.encode("latin-1"), safe=string.punctuation))
    except ValueError as error:
        raise OcrError("it redirects to a malformed URL. Check the URL.") from error


def download_input(url: str, job: Job) -> Input:
    trip = _Trip(url)
    response = trip.follow(job)
    source = _as_input(url, trip.url, response, job)
    if not source.kind and source.extension not in known_extensions(job) - set(HTML):
        raise OcrError("it is not an image or a document. For a web page, use fetch_content.")
    return source


def fetch_url(url: str, job: Job) -> Result:
    trip = _Trip(url)
    try:
        response = trip.follow(job)
        result = _read(url, trip, response, job)
    except _ShutOutError as error:
        result = _through_deepseek(url, trip, job, error)
    return replace(result, source=url)


def _as_input(url: str, final_url: str, response: Response, job: Job) -> Input:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    extension = os.path.splitext(urlsplit(final_url).path)[1].lower()
    if "html" in media_type:
        extension = ".html"
    elif extension not in known_extensions(job):
        untyped = not media_type and response.body.lstrip().startswith(b"<")
        extension = ".html" if untyped else mimetypes.guess_extension(media_type) or ""
    return Input(url, response.body, sniff(response.body), extension)


def _read(url: str, trip: _Trip, response: Response, job: Job) -> Result:
    final_url = trip.url
    source = _as_input(url, final_url, response, job)
    content_type = response.headers.get("content-type", "").lower()
    declared = declared_encoding(response.body if source.extension in HTML else b"", content_type)
    encoding = job.options.encoding or declared
    if source.kind or source.extension in known_extensions(job) - set(HTML):
        return read_file(source, job.asking(encoding=encoding))
    if source.extension not in HTML and not _TEXT_TYPE.match(content_type or "text/"):
        raise OcrError(f"it is {content_type[:80]}, which is neither a page nor a document.")
    page = decode(response.body, encoding)
    title, text = read_page(page, final_url) if source.extension in HTML else ("", page)
    result = _page(url, title, text)
    if final_url != url:
        result.notes.append(f"Redirected to {final_url[:300]}.")
    scripted = source.extension in HTML and "<script" in page.lower()
    walled = scripted and len(text) < 5 * THIN_CHARS and _WALL.search(f"{title} {text}")
    if walled or not text.strip():
        raise _ShutOutError("the page came back empty, or needs a browser.")
    if scripted and len(text) < THIN_CHARS:
        try:
            return _through_deepseek(url, trip, job, _ShutOutError("the page has little text."))
        except OcrError:
            result.notes.append("The page has little text; scripts may draw the rest.")
    return result


def _page(url: str, title: str, text: str, *facts: str) -> Result:
    return Result(url, text, list(filter(None, (title[:200], *facts))), storable=True)


def _through_deepseek(url: str, trip: _Trip, job: Job, why: OcrError) -> Result:
    if urlsplit(url).query:
        raise OcrError(
            f"{why} A URL with a query string is not passed to DeepSeek: it may hold a secret."
        )
    if not trip.public or not (key := find_key("deepseek", job.config, job.call)):
        raise why
    try:
        title, text = Provider("deepseek", key, job.config).fetch(url.partition("#")[0], job.call)
    except OcrError as error:
        raise OcrError(f"{why} {error}") from error
    if not text.strip():
        raise OcrError(f"{why} DeepSeek found no text there either.")
    return _page(url, title, text, "through DeepSeek")
