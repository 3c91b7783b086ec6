"""The web's switch, its time limits and its keys."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..call import Call
from ..config import Config, config_path
from ..errors import OcrError, UnavailableError
from ..hosts.folders import pi_folder
from ..processes.children import run
from ..sources.opencode.database import data_folder, stored_credential

SEARCH_S, FETCH_S, EXA_S = 30, 35, 45
GAP_MS = 600
COMMAND_S, COMMAND_KEPT_S = 5, 600

_answers: dict[str, tuple[float, str]] = {}
_lock = threading.Lock()


class Key(NamedTuple):
    value: str
    origin: str

    def __repr__(self) -> str:
        return f"Key(from {self.origin})"


def require_web(config: Config) -> None:
    if not config.web_enabled:
        raise UnavailableError(
            "The web is off. The user can turn it on with "
            f'{{"web": {{"enabled": true}}}} in {config_path()}.'
        )


def fetch_timeout_s(config: Config) -> float:
    return float(config.web.get("fetch", {}).get("timeout", FETCH_S))


def start_gap_s(config: Config) -> float:
    """`gapMs` is the gap within each of three lanes."""
    return max(150, int(config.web.get("fetch", {}).get("gapMs", GAP_MS)) / 3) / 1000


def find_key(provider: str, config: Config, call: Call) -> Key | None:
    require_web(config)
    setting, variable = f"{provider}ApiKey", f"{provider.upper()}_API_KEY"
    sources: dict[str, Callable[[], str]] = {
        f"web.{setting} in config.json": lambda: _resolved(config.web.get(setting, ""), call),
        variable: lambda: os.environ.get(variable, ""),
        "Pi's auth.json": lambda: _resolved(_stored(pi_folder() / "auth.json", provider), call),
        "opencode's database": lambda: stored_credential(provider),
        "opencode's auth.json": lambda: _stored(data_folder() / "auth.json", provider),
    }
    for origin, read in sources.items():
        if value := read().strip():
            if not (value.isascii() and value.isprintable()):
                raise OcrError(
                    f"The key from {origin} has a character that no key has. Correct it."
                )
            return Key(value, origin)
    return None


def _stored(path: Path, provider: str) -> str:
    with suppress(OSError, ValueError, KeyError, TypeError, StopIteration):
        entry = json.loads(path.read_bytes())[provider]
        if not isinstance(entry, str):
            entry = next(entry[name] for name in ("key", "apiKey", "access_token") if name in entry)
        return str(entry)
    return ""


def _resolved(value: str, call: Call) -> str:
    """Run a value that starts with `!`. If that fails, the next source is used."""
    if not value.startswith("!"):
        return value
    with _lock, suppress(OcrError):
        if value not in _answers or time.monotonic() > _answers[value][0]:
            output = run([value[1:]], call, COMMAND_S, shell=True).decode(errors="replace").strip()
            _answers[value] = time.monotonic() + COMMAND_KEPT_S, output.partition("\n")[0]
        return _answers[value][1]
    return ""
