"""`status`: what works, and the fix for what does not."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .. import __version__
from ..call import Call
from ..config import Config, config_path, load_config
from ..errors import OcrError
from ..hosts.plans import HOSTS
from ..job import Health, Options
from ..pipeline.jobs import Jobs
from ..replies import store
from ..sources.opencode.database import database_path, opened
from ..sources.opencode.posts import storages
from ..web import settings
from ..web.providers import NAMES
from .console import show
from .hosts import host_state


def status(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="status", description="Show what works and what does not."
    )
    parser.add_argument("--web", action="store_true", help="only the web and the store")
    only_web = parser.parse_args(arguments).web
    config = load_config()
    ready, rows = (True, []) if only_web else _reading(config)
    state = "" if config_path().exists() else " (absent: the defaults apply)"
    about = [
        ("version", f"unlimited-ocr-mcp {__version__} on Python {sys.version.split()[0]}"),
        ("config", f"{config_path()}{state}"),
    ]
    for name, text in [*rows, *_web(config), *about]:
        show(f"{name:<10} {text}")
    return int(not ready)


def _reading(config: Config) -> tuple[bool, list[tuple[str, str]]]:
    """Say whether reading works. Every part but the backend that reads is optional."""
    jobs = Jobs()
    delegate = _health(jobs, "auto").delegate if config.backend == "auto" else None
    used = delegate or config.backend
    parts = {name: _checked(partial(_detail, jobs, name)) for name in config.backends}
    reader = parts.pop(used)
    others = [*parts.items(), ("database", _checked(_database))]
    others += [(host, _checked(partial(host_state, host))) for host in HOSTS]
    return reader.works, [
        ("reading", f"works, with {used}" if reader.works else f"does not work. {reader.detail}"),
        ("backend", f"auto, which now uses {used}" if delegate else used),
        (used, reader.detail if reader.works else "not ready"),
        *((name, p.detail if p.works else f"optional. {p.detail}") for name, p in others),
    ]


class _Part(NamedTuple):
    works: bool
    detail: str


def _checked(describe: Callable[[], str]) -> _Part:
    try:
        return _Part(True, describe())
    except OcrError as error:
        return _Part(False, str(error))


def _database() -> str:
    if not database_path().exists():
        raise OcrError(f"Only `latest` needs opencode's, and there is none at {database_path()}")
    with opened() as db:
        return (
            f"{database_path()} ({' and '.join(storage.name for storage in storages(db))} tables)"
        )


def _health(jobs: Jobs, backend: str) -> Health:
    with jobs.start(Options(backend=backend), Call()) as job:
        return job.backend.health(job)


def _detail(jobs: Jobs, backend: str) -> str:
    return _health(jobs, backend).detail


def _web(config: Config) -> Iterator[tuple[str, str]]:
    if config.web_enabled:
        yield "web", "on"
        for name in NAMES:
            key = settings.find_key(name, config, Call())
            yield name, f"key from {key.origin}" if key else f"no key. Set {name.upper()}_API_KEY."
        yield "search", "DeepSeek; Exa for its blind spots, long queries, categories and failures"
        yield "fetch", "our own reader; DeepSeek for a public page that shuts it out"
        fetch_s = settings.fetch_timeout_s(config)
        yield (
            "timeouts",
            f"search {settings.SEARCH_S} s, Exa {settings.EXA_S} s, fetch {fetch_s:g} s",
        )
    else:
        yield (
            "web",
            'optional, and off. To turn it on, set "web": {"enabled": true} in config.json.',
        )
    sizes = [found.st_size for _, found in store.entries()]
    yield "store", f"{len(sizes)} results, {sum(sizes) / 2**20:.1f} of {store.MAX_BYTES >> 20} MB"
