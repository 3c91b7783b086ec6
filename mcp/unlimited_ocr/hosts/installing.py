"""Work out the changes that install or remove a plan, and make them.

A record of what was written tells our files from the user's, and from those edited since.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import OcrError, reason
from ..home import write_atomically, writing
from ..schema import Json
from .entry import add_entry, entry, remove_entry
from .plans import Plan

RECORD_VERSION = 1


@dataclass
class Changes:
    #: The new bytes of each file, in the order of writing, or None to delete it.
    files: dict[Path, bytes | None] = field(default_factory=dict)
    #: Folders to delete if they are empty.
    folders: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: What the user has to do by hand.
    undone: str = ""

    def want(self, path: Path, data: bytes | None) -> None:
        if _read(path) != data:
            self.files[path] = data

    def apply(self) -> None:
        for path, data in self.files.items():
            if data is None:
                with writing(path):
                    path.unlink()
            else:
                write_atomically(path, data)
        for folder in sorted(self.folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise OcrError(f"Cannot read {path}: {reason(error)}. Check its permissions.") from error


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()  # git may change line ends


def _record(plan: Plan) -> Json:
    try:
        return {"files": {}, "folders": [], **json.loads(_read(plan.record) or "{}")}
    except (ValueError, TypeError) as error:
        raise OcrError(f"{plan.record} is damaged. Delete it, and install again.") from error


def _set_files(plan: Plan, record: Json, wanted: dict[str, str], to: Changes) -> None:
    for name in {**wanted, **record["files"]}:
        path, new = plan.folder / name, wanted[name].encode() if name in wanted else None
        if not Path(os.path.normpath(path)).is_relative_to(plan.folder):
            continue  # a project's record comes with the project, from anyone
        old = _read(path)
        if old is None or old == new or _digest(old) in record["files"].get(name, ()):
            to.want(path, new)
        else:
            to.notes.append(f"Kept {path}, which has your own changes.")


def _config(plan: Plan, record: Json) -> Path:
    recorded = [path for path in plan.configs if path.name == record.get("config")]
    return next(filter(Path.exists, (*recorded, *plan.configs)), plan.configs[-1])


def to_install(plan: Plan) -> Changes:
    record, changes = _record(plan), Changes()
    _set_files(plan, record, plan.files, changes)
    if plan.configs:
        path = _config(plan, record)
        try:
            old = _read(path)
            text, record["entry"] = add_entry((old or b"").decode(), record.get("entry"))
            changes.want(path, text.encode())
            record |= {"config": path.name, "created": record.get("created") or old is None}
        except ValueError as error:
            snippet = json.dumps({"mcp": {"ocr": entry()}}, ensure_ascii=False)[1:-1]
            changes.undone = f"{path} was left as it is: {error}. Add this to it: {snippet}"
    parents = {parent for name in plan.files for parent in Path(name).parents}
    missing = {parent.as_posix() for parent in parents if not (plan.folder / parent).exists()}
    record["folders"] = sorted({*record["folders"], *missing})
    # The record is written first and knows both versions, so an interruption can be repeated.
    for name, text in plan.files.items():
        known, digest = record["files"].get(name, []), _digest(text.encode())
        record["files"][name] = known if digest in known else [*known, digest]
    first = Changes()
    first.want(plan.record, json.dumps({**record, "version": RECORD_VERSION}, indent=2).encode())
    changes.files = first.files | changes.files
    return changes


def to_uninstall(plan: Plan) -> Changes:
    record, changes = _record(plan), Changes()
    if record.get("entry") and (old := _read(path := _config(plan, record))) is not None:
        try:
            text = remove_entry(old.decode(), record["entry"])
            changes.want(path, None if record["created"] and not text else text.encode())
        except ValueError as error:
            member = ".".join(record["entry"]["path"])
            changes.undone = f"{path} was left as it is: {error}. Remove {member} from it."
    _set_files(plan, record, {}, changes)
    changes.want(plan.record, None)
    changes.folders = [plan.folder / name for name in record["folders"] if ".." not in name]
    return changes
