"""Open opencode's database, and the types that the tables of both versions are read into."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...errors import OcrError

LOCK_WAIT_S = 2


class Session(NamedTuple):
    id: str
    parent: str | None
    project: str
    directory: str
    title: str | None
    #: JSON that names the first message that was undone.
    revert: str | None
    updated_ms: int

    @property
    def undone_from(self) -> str | None:
        return (json.loads(self.revert or "null") or {}).get("messageID")


SESSION_COLUMNS = "id, parent_id, project_id, directory, title, revert, time_updated"


class Attachment(NamedTuple):
    #: The target that names this file alone.
    target: str
    name: str | None
    data: bytes
    #: The path that the file was taken from, if one was recorded.
    original: str | None


class Post(NamedTuple):
    time_ms: int
    files: list[Attachment]


class Storage(Protocol):
    name: str
    #: The table of sessions.
    table: str

    def newest_post(self, session: Session, until_ms: int | None) -> Post | None:
        """Return the newest message with an image or PDF, that is not undone or later."""

    def message(self, identifier: str) -> Post | None: ...


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")


def database_path() -> Path:
    if chosen := os.environ.get("OPENCODE_DB"):
        path = data_folder() / os.path.expanduser(chosen)
        return path if path.exists() or not os.path.exists(chosen) else Path(chosen).absolute()
    # Each release channel has its own file. The one in use is the one that is being written.
    files = [*data_folder().glob("opencode*.db"), *data_folder().glob("opencode*.db-wal")]
    newest = max(files, key=_written_at, default=data_folder() / "opencode.db")
    return newest.with_suffix(".db")


def _written_at(path: Path) -> float:
    try:
        status = path.stat()
    except OSError:  # a checkpoint removed the log
        return 0
    return status.st_mtime if status.st_size else 0


@contextmanager
def opened() -> Iterator[sqlite3.Connection]:
    path = database_path()
    if not path.is_file():
        raise OcrError(
            f"There is no opencode database at {path}. Pass the image's path, or set OPENCODE_DB."
        )
    try:
        # Not `immutable`, which would ignore the log that holds the newest messages.
        address = f"{path.as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, timeout=LOCK_WAIT_S, uri=True)) as db:
            db.execute("BEGIN")  # one snapshot, whatever opencode writes meanwhile
            yield db
    except (sqlite3.Error, json.JSONDecodeError) as error:
        fix = "Try again in a moment" if "locked" in str(error) else "Check OPENCODE_DB"
        raise OcrError(
            f"Cannot read opencode's database {path}: {error}. {fix}, or pass the image's path."
        ) from error


def stored_credential(provider: str) -> str:
    """Return the API key that opencode 2 has for a provider, if it has one."""
    query = """SELECT json_extract(value, '$.key') FROM credential
        WHERE integration_id = ? AND json_extract(value, '$.type') = 'key'
        ORDER BY active DESC, time_updated DESC"""
    with suppress(OcrError), opened() as db:
        return str((one(db, query, provider) or [""])[0] or "")
    return ""


def tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def one(db: sqlite3.Connection, query: str, *values: Any) -> Any:
    return db.execute(query, values).fetchone()
