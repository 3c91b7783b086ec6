"""What each host needs: which files, and where its MCP entry goes."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..home import home
from ..launch import CHECKOUT, PACKAGE, SCRIPT_NAME, cli_argv, server_argv, shell_line
from .folders import opencode_config_folder, pi_folder

NAME = "unlimited-ocr"
_SKILL = "skills/ocr-image/SKILL.md"


class Plan(NamedTuple):
    folder: Path
    #: By their paths within `folder`.
    files: dict[str, str]
    #: The file that records what was installed.
    record: Path
    #: The host's config files. The MCP entry goes into the first that exists, or else the last.
    configs: tuple[Path, ...] = ()


def environment() -> dict[str, str]:
    """The host may be started from a shell that lacks the variable."""
    return {"OCR_HOME": str(home())} if os.environ.get("OCR_HOME") else {}


def _files(folder: str, *scripts: str) -> dict[str, str]:
    """The scripts are copied, so that a host still starts once this package is gone."""
    assets = PACKAGE / "hosts/assets"
    settings = {"server": server_argv(), "cli": cli_argv(), "env": environment()}
    skill = ((CHECKOUT or PACKAGE) / "skill/ocr-image/SKILL.md").read_text("utf-8")
    return {
        **{f"{folder}/{n}": (assets / n).read_text("utf-8") for n in ("client.mjs", *scripts)},
        f"{folder}/settings.mjs": f"export default {json.dumps(settings, indent=2)}\n",
        _SKILL: skill.replace(SCRIPT_NAME, shell_line(cli_argv())),
    }


def _opencode(project: bool) -> Plan:
    root = Path.cwd() if project else opencode_config_folder()
    folder = root / ".opencode" if project else root
    files = _files(NAME, "opencode.mjs", "toast.mjs")
    files[f"plugins/{NAME}.js"] = f'export {{ default }} from "../{NAME}/opencode.mjs"\n'
    files[f"plugins/{NAME}-toast/tui.js"] = f'export {{ default }} from "../../{NAME}/toast.mjs"\n'
    configs = root / "opencode.jsonc", root / "opencode.json"
    return Plan(folder, files, folder / NAME / "installed.json", configs)


def _pi(project: bool) -> Plan:
    folder, package = Path.cwd() / ".pi" if project else pi_folder(), f"extensions/{NAME}"
    manifest = {"name": NAME, "type": "module", "pi": {"extensions": ["./pi.js"]}}
    files = _files(package, "pi.js")
    files[f"{package}/package.json"] = json.dumps(manifest, indent=2) + "\n"
    return Plan(folder, files, folder / package / "installed.json")


#: Each takes whether to install for the current project alone.
HOSTS: dict[str, Callable[[bool], Plan]] = {"opencode": _opencode, "pi": _pi}
