"""Add our MCP entry to the text of an opencode config, and take it out again."""

import json
from typing import Any

from .. import jsonc
from ..launch import server_argv
from ..schema import Json
from .plans import NAME, environment

#: What was added: the entry's `path`, its `command`, and how much was `there` before. That is the
#: number of keys of the path, or -1 if the file had no object at all.
Added = Json
_SCHEMA = {"$schema": "https://opencode.ai/config.json"}  # opencode writes this into any config


def entry() -> Json:
    variables = {"environment": environment()} if environment() else {}
    return {"type": "local", "command": server_argv(), **variables, "codemode": False}


def _at(value: Any, path: list[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _runs(server: Any, command: list[str]) -> bool:
    """Say whether an entry starts the same script, under whatever interpreter."""
    argv = _at(server, ["command"])
    return isinstance(argv, list) and argv[1:] == command[1:]


def _is_ours(text: str, added: Added) -> bool:
    return not jsonc.is_blank(text) and _runs(
        _at(jsonc.loads(text), added["path"]), added["command"]
    )


def add_entry(text: str, before: Added | None) -> tuple[str, Added | None]:
    """Return the new text, and what to undo. An entry that the user wrote stays theirs."""
    command = server_argv()
    if before and _is_ours(text, before):
        if before["command"] != command:
            text = jsonc.with_member(text, [*before["path"], "command"], command)
        for name, value in environment().items():
            if _at(jsonc.loads(text), path := [*before["path"], "environment", name]) != value:
                text = jsonc.with_member(text, path, value)
        return text, before | {"command": command}
    if jsonc.is_blank(text):
        fresh = json.dumps(_SCHEMA | {"mcp": {"ocr": entry()}}, indent=2, ensure_ascii=False)
        return f"{fresh}\n{text}", {"path": ["mcp", "ocr"], "command": command, "there": -1}
    config = jsonc.loads(text)
    nested = _at(config, ["mcp", "servers"])
    parent = ["mcp", "servers"] if isinstance(nested, dict) and "type" not in nested else ["mcp"]
    servers = _at(config, parent)
    known = servers if isinstance(servers, dict) else {}
    if any(_runs(server, command) for server in known.values()):
        return text, None
    if not (name := next((name for name in ("ocr", NAME) if name not in known), "")):
        raise ValueError(f"The names ocr and {NAME} are both taken")
    added = {"path": [*parent, name], "command": command}
    there = 0 if servers is None else len(parent)
    return jsonc.with_member(text, [*parent, name], entry()), added | {"there": there}


def remove_entry(text: str, added: Added) -> str:
    if not _is_ours(text, added):
        return text
    text = jsonc.without(text, added["path"])
    if added["there"] <= 0:
        text = jsonc.without(text, ["mcp"], only_if_empty=True)
    if added["there"] < 0:
        return text.removeprefix(json.dumps(_SCHEMA, indent=2) + "\n")
    return text
