"""Read a URL: with our own reader first, and through DeepSeek if the page shuts that out."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from ..controls import visible
from ..errors import OcrError
from ..formats.decoding import declared_encoding, decode
from ..formats.html import read_page
from ..job import Job
from ..sources.kinds import HTML
from ..sources.urls import as_input, is_file
from ..web.downloading import Download, ShutOutError
from ..web.providers import Provider
from ..web.settings import find_key
from ..web.transfer import Response
from .reading import read_file
from .result import Result

#: A page with less text than this, and with scripts, is probably drawn by them.
THIN_CHARS = 200
_WALL = re.compile(
    r"(?i)enable javascript|just a moment|checking your browser|captcha"
    r"|verify you are human|环境异常"
)
_TEXT_TYPE = re.compile(r"text/|application/(.+\+)?(json|xml|javascript|x?-?yaml|toml)")


def fetch_url(url: str, job: Job) -> Result:
    download = Download(url)
    try:
        response = download.follow(job)
        result = _read(url, download, response, job)
    except ShutOutError as error:
        result = _through_deepseek(url, download, job, error)
    return replace(result, source=url)


def _read(url: str, download: Download, response: Response, job: Job) -> Result:
    final_url = download.url
    source = as_input(url, final_url, response, job.config)
    content_type = response.headers.get("content-type", "").lower()
    declared = declared_encoding(response.body if source.extension in HTML else b"", content_type)
    encoding = job.options.encoding or declared
    if is_file(source, job.config):
        return read_file(source, job.with_options(encoding=encoding))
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
        raise ShutOutError("the page came back empty, or needs a browser.")
    if scripted and len(text) < THIN_CHARS:
        try:
            return _through_deepseek(url, download, job, ShutOutError("the page has little text."))
        except OcrError:
            result.notes.append("The page has little text; scripts may draw the rest.")
    return result


def _page(url: str, title: str, text: str, *facts: str) -> Result:
    return Result(url, visible(text), list(filter(None, (title[:200], *facts))), storable=True)


def _through_deepseek(url: str, download: Download, job: Job, why: OcrError) -> Result:
    if urlsplit(url).query:
        raise OcrError(
            f"{why} A URL with a query string is not passed to DeepSeek: it may hold a secret."
        )
    if not download.public or not (key := find_key("deepseek", job.config, job.call)):
        raise why
    try:
        title, text = Provider("deepseek", key, job.config).fetch(url.partition("#")[0], job.call)
    except OcrError as error:
        raise OcrError(f"{why} {error}") from error
    if not text.strip():
        raise OcrError(f"{why} DeepSeek found no text there either.")
    return _page(url, title, text, "through DeepSeek")
