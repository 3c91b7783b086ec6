"""Download a URL, and tell what kind of file it is."""

import mimetypes
import os
from urllib.parse import urlsplit

from ..config import Config
from ..errors import OcrError
from ..job import Job
from ..web.downloading import Download
from ..web.transfer import Response
from .inputs import Input
from .kinds import HTML, known_extensions, sniff


def download_input(url: str, job: Job) -> Input:
    download = Download(url)
    response = download.follow(job)
    source = as_input(url, download.url, response, job.config)
    if not is_file(source, job.config):
        raise OcrError("it is not an image or a document. For a web page, use fetch_content.")
    return source


def as_input(url: str, final_url: str, response: Response, config: Config) -> Input:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    extension = os.path.splitext(urlsplit(final_url).path)[1].lower()
    if "html" in media_type:
        extension = ".html"
    elif extension not in known_extensions(config):
        untyped = not media_type and response.body.lstrip().startswith(b"<")
        extension = ".html" if untyped else mimetypes.guess_extension(media_type) or ""
    return Input(url, response.body, sniff(response.body), extension)


def is_file(source: Input, config: Config) -> bool:
    """Say whether it is an image or a document, and not a web page."""
    return bool(source.kind) or source.extension in known_extensions(config) - set(HTML)
