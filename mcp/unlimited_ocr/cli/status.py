"""`status`: what works, and the fix for what does not."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial

from .. import __version__
from ..call import Call
from ..config import Config, config_path, load_config
from ..errors import OcrError
from ..hosts.plans import HOSTS
from ..job import Health, Options
from ..pipeline.jobs import Jobs
from ..replies import store
from ..sources.opencode.database import database_path, opened
from ..sources.opencode.posts import layouts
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
    config, jobs = load_config(), Jobs()
    show(f"unlimited-ocr-mcp {__version__} on Python {sys.version.split()[0]}")
    _row(
        "config",
        f"{config_path()}{'' if config_path().exists() else ' (absent: the defaults apply)'}",
    )
    ready = True
    if not only_web:
        _checked("database", _database)
        working = {name: _checked(name, partial(_detail, jobs, name)) for name in config.backends}
        delegate = _health(jobs, "auto").delegate if config.backend == "auto" else None
        _row("backend", f"auto, which now uses {delegate}" if delegate else config.backend)
        ready = working[delegate or config.backend]
        for host in HOSTS:
            _checked(host, lambda: host_state(host))  # noqa: B023
    for name, text in _web(config):
        _row(name, text)
    return int(not ready)


def _row(name: str, text: str) -> None:
    show(f"{name:<10} {text}")


def _checked(name: str, describe: Callable[[], str]) -> bool:
    try:
        _row(name, describe())
    except OcrError as error:
        _row(name, f"not ready. {error}")
        return False
    return True


def _database() -> str:
    with opened() as db:
        return f"{database_path()} ({' and '.join(layout.name for layout in layouts(db))} tables)"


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
        yield "web", 'off. To turn it on, set "web": {"enabled": true} in config.json.'
    sizes = [found.st_size for _, found in store.entries()]
    yield "store", f"{len(sizes)} results, {sum(sizes) / 2**20:.1f} of {store.MAX_BYTES >> 20} MB"
