"""`install` and `uninstall`, and the state of a host for `status`."""

import argparse
from collections.abc import Iterator

from .. import jsonc
from ..config import config_path, config_text, load_config
from ..errors import OcrError
from ..home import home
from ..hosts.installing import Changes, to_install, to_uninstall
from ..hosts.plans import HOSTS, Plan
from ..launch import CHECKOUT, command
from .console import say
from .setup import install_workers


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description=description)
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("--project", action="store_true", help="for the current folder only")
    parser.add_argument("--dry-run", action="store_true", help="only list the changes")
    return parser


def install(arguments: list[str]) -> int:
    parser = _parser("install", "Add the tools, the skill and the plugin to a host.")
    parser.add_argument("--web", action="store_true", help="turn web search and reading on")
    given = parser.parse_args(arguments)
    config = load_config()
    if not given.dry_run:
        install_workers()
    changes = to_install(HOSTS[given.host](given.project))
    if given.web and not config.web_enabled:
        text = config_text()
        text = f"{{}}\n{text}" if jsonc.is_blank(text) else text
        enabled = jsonc.with_member(text, ["web", "enabled"], True)
        changes.want(config_path(), enabled.encode())
    return _carry_out(
        changes, given.dry_run, f"Installed. Restart {given.host}, and paste an image."
    )


def uninstall(arguments: list[str]) -> int:
    given = _parser("uninstall", "Remove what install added to a host.").parse_args(arguments)
    plan = HOSTS[given.host](given.project)
    ending = "Removed." if plan.record.exists() else f"Nothing is installed in {plan.folder}."
    return _carry_out(to_uninstall(plan), given.dry_run, "\n".join([ending, *_left_behind(plan)]))


def _left_behind(removed: Plan) -> Iterator[str]:
    yield "These stay, since the command line and other hosts may use them:"
    for host, flags, plan in _installed():
        if plan.record != removed.record:
            yield f"- The install in {plan.folder}. Run: {command('uninstall', host, *flags)}"
    if home().exists():
        yield f"- The CPU reader, your settings and stored documents. Delete the folder {home()}"
    if (home() / "api-key").exists():
        yield "- The model that `serve` downloaded, in llama.cpp's cache: llama-server --cache-list"
    if CHECKOUT:
        yield f"- This program. Delete the folder {CHECKOUT}"
    else:
        yield "- This program. Run `pipx uninstall unlimited-ocr-mcp`, or the same with pip."


def _installed() -> Iterator[tuple[str, tuple[str, ...], Plan]]:
    for host, plan_for in HOSTS.items():
        for flags in ((), ("--project",)):
            if (plan := plan_for(bool(flags))).record.exists():
                yield host, flags, plan


def _carry_out(changes: Changes, dry_run: bool, ending: str) -> int:
    if not dry_run:
        changes.apply()
    verbs = ("Would write", "Would delete") if dry_run else ("Wrote", "Deleted")
    for path, data in changes.files.items():
        say(f"{verbs[data is None]} {path}")
    for note in changes.notes:
        say(note)
    if changes.undone:
        raise OcrError(changes.undone)
    say("Nothing was changed." if dry_run else ending)
    return 0


def host_state(host: str) -> str:
    states = []
    for name, flags, plan in _installed():
        if name == host:
            changes = to_install(plan)
            stale = f", but not from this copy or version. Run: {command('install', host, *flags)}"
            problem = stale if changes.files else changes.undone and f". {changes.undone}"
            states.append(f"installed in {plan.folder}{problem}")
    if not states:
        raise OcrError(f"Not installed. Run: {command('install', host)}")
    return "; ".join(states)
