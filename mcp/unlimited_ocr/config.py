"""Read config.json and the environment. Both are read afresh for each operation."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from . import jsonc
from .errors import OcrError, reason
from .home import home
from .schema import (
    BOOLEAN,
    STRING,
    Json,
    Schema,
    integer,
    mapping,
    one_of,
    record,
    strings,
    violation,
)

DEFAULT_URL = "http://127.0.0.1:11436/v1/chat/completions"
Settings = Json

_MS = integer(0, 86_400_000)
_PROGRAM = {"command": STRING, "args": strings(), "env": mapping(STRING)}
_BACKENDS: dict[str, tuple[dict[str, Schema], Settings]] = {
    "llama": (
        {
            "url": STRING,
            "model": STRING,
            "apiKey": STRING,
            "server": one_of("llama.cpp", "vllm", "openai"),
            "prompt": STRING,
            "general": BOOLEAN,
            "concurrency": integer(1, 256),
            "maxTokens": integer(1, 1_000_000),
        },
        {"url": DEFAULT_URL, "model": "Unlimited-OCR", "maxTokens": 8192},
    ),
    "rapidocr": (
        {
            "model": one_of("tiny", "small", "medium"),
            "threads": integer(1, 64),
            "idleTimeoutMs": _MS,
            "pythonPath": STRING,
            "maxImageSide": integer(320, 20_000),
        },
        {"model": "small", "threads": 2, "idleTimeoutMs": 30_000, "maxImageSide": 1600},
    ),
    "tesseract": ({"languages": STRING, "command": STRING}, {"command": "tesseract"}),
    "command": ({**_PROGRAM, "idleTimeoutMs": _MS}, {"idleTimeoutMs": 30_000}),
}
_SECONDS: Schema = {"type": "number", "minimum": 0.1, "maximum": 600}
_FILE = record(
    backend=STRING,
    timeoutMs=integer(1, 86_400_000),
    backends=mapping({"type": "object"}),
    converters=mapping(record(**_PROGRAM) | {"required": ["command"]}),
    web=record(
        enabled=BOOLEAN,
        deepseekApiKey=STRING,
        exaApiKey=STRING,
        deepseekUrl=STRING,
        exaUrl=STRING,
        fetch=record(timeout=_SECONDS, gapMs=integer(0, 60_000)),
        ssrf=record(allowRanges=strings()),
    ),
)


class Config(NamedTuple):
    backend: str
    timeout_s: float
    #: By name, each with its `type` and its defaults filled in.
    backends: dict[str, Settings]
    #: By extension, in lower case and with its dot.
    converters: dict[str, Settings]
    web: Settings

    @property
    def web_enabled(self) -> bool:
        return bool(self.web.get("enabled"))


def config_path() -> Path:
    return home() / "config.json"


def config_text() -> str:
    try:
        data = config_path().read_bytes()
    except FileNotFoundError:
        return ""
    return data.decode(json.detect_encoding(data))


def load_config() -> Config:
    stored = _read()
    given = {"llama": {}, "rapidocr": {}, "tesseract": {}, **stored.get("backends", {})}
    for key, variable in (("url", "OCR_URL"), ("apiKey", "OCR_API_KEY")):
        if value := os.environ.get(variable):
            given["llama"] = {**given["llama"], key: value}
    implied = "llama" if "url" in given["llama"] else "auto"
    config = Config(
        os.environ.get("OCR_BACKEND") or stored.get("backend") or implied,
        stored.get("timeoutMs", 300_000) / 1000,
        {name: _backend(name, settings) for name, settings in given.items()},
        {"." + k.lower().lstrip("."): v for k, v in stored.get("converters", {}).items()},
        stored.get("web", {}),
    )
    if config.backend not in (names := ["auto", *config.backends]):
        place = "OCR_BACKEND" if os.environ.get("OCR_BACKEND") else f'"backend" in {config_path()}'
        raise OcrError(f"{place} is {config.backend!r}. Set it to one of: {', '.join(names)}.")
    return config


def _read() -> Settings:
    try:
        text = config_text()
        stored: Settings = {} if jsonc.is_blank(text) else jsonc.loads(text)
    except (OSError, ValueError) as error:
        raise _invalid(reason(error)) from error
    if found := violation(stored, _FILE):
        raise _invalid(found)
    return stored


def _backend(name: str, given: Settings) -> Settings:
    place = f"backends.{name}"
    if name == "auto":
        raise _invalid(f'"{place}" is a reserved name')
    kinds = one_of(name) if name in _BACKENDS and name != "command" else one_of(*_BACKENDS)
    kind = given.get("type", name)
    if found := violation(kind, kinds, f"{place}.type"):
        raise _invalid(found)
    properties, defaults = _BACKENDS[kind]
    required = ["command"] if kind == "command" else []
    if found := violation(given, record(type=kinds, **properties) | {"required": required}, place):
        raise _invalid(found)
    return {"type": kind, **defaults, **given}


def _invalid(what: str) -> OcrError:
    return OcrError(f"{config_path()}: {what}. Correct the file, or delete it for the defaults.")
