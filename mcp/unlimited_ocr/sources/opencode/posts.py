"""Resolve `latest`, `session:`, `msg_` and `prt_` targets."""

import os
import sqlite3
import time
from collections.abc import Iterator

from ...errors import OcrError
from ..caller import Caller
from ..inputs import Input
from ..kinds import sniff
from ..lending import digest_of
from .calling import is_within, own_call
from .database import SESSION_COLUMNS, Attachment, Post, Session, Storage, one, opened, tables
from .v1 import V1
from .v2 import V2


def find_posted(target: str, caller: Caller) -> list[Input]:
    if target == "latest" and caller.host == "other" and not os.environ.get("OPENCODE_DB"):
        raise OcrError(
            "This host does not share pasted images with its tools. Pass the image's path as the "
            "target; if you have none, ask the user for it."
        )
    with opened() as db:
        files, notes = _Posts(db, caller).find(target)
    return [
        Input(
            f"{file.name or 'image'} ({file.target})",
            file.data,
            sniff(file.data),
            original=file.original,
            posted=True,
            notes=notes,
        )
        for file in files
    ]


def find_attachment(message: str, digest: str, caller: Caller) -> Attachment:
    """Return the file of a message that has this SHA-256. Its target is numbered here alone."""
    with opened() as db:
        files, _ = _Posts(db, caller).find(message)
    for file in files:
        if digest_of(file.data) == digest:
            return file
    raise OcrError(f"{message} has no such file.")


def storages(db: sqlite3.Connection, major: int | None = None) -> list[Storage]:
    """An upgraded file has both, and the tables of the version that is not running are stale."""
    present = tables(db)
    known: dict[int, Storage] = {2: V2(db), 1: V1(db)}
    found = {version: storage for version, storage in known.items() if storage.table in present}
    if not found:
        raise sqlite3.DatabaseError("it has no sessions")
    return [found[major]] if major in found else list(found.values())


class _Posts:
    def __init__(self, db: sqlite3.Connection, caller: Caller) -> None:
        self._db, self._caller = db, caller
        self._storages = storages(db, caller.major)

    def find(self, target: str) -> tuple[list[Attachment], tuple[str, ...]]:
        if target.startswith(("prt_", "msg_")):
            return self._by_id(target), ()
        if target.startswith("session:"):
            return self._in_session(target.removeprefix("session:"), None), ()
        if self._caller.host == "opencode":
            return self._callers(), ()
        return self._newest()

    def _by_id(self, target: str) -> list[Attachment]:
        identifier, _, position = target.partition(":")
        if target.startswith("prt_"):
            files = V1(self._db).part(target) if "part" in tables(self._db) else []
        else:
            post = next(
                filter(None, (storage.message(identifier) for storage in self._storages)), None
            )
            files = post.files if post else []
        if not files:
            raise OcrError(f"opencode has no image or PDF under {identifier}. Try `latest`.")
        if position and not 1 <= int(position) <= len(files):
            raise OcrError(f"{identifier} has {len(files)} file(s). Count from {identifier}:1.")
        return [files[int(position) - 1]] if position else files

    def _callers(self) -> list[Attachment]:
        old = next((storage for storage in self._storages if isinstance(storage, V1)), None)
        if session := self._caller.session:
            in_old = old and self._session(session)[0] is old
            return self._in_session(session, old.turn_began_ms(session) if old and in_old else None)
        call = own_call(self._caller, old.running_calls() if old else [])
        self._storages = [storage for storage in self._storages if storage is old]
        return self._in_session(call.session, call.message_ms)

    def _session(self, identifier: str) -> tuple[Storage, Session]:
        """Return the copy that was written last, if the upgrade left two."""
        query = f"SELECT {SESSION_COLUMNS} FROM {{}} WHERE id = ?"
        rows = [
            (storage, one(self._db, query.format(storage.table), identifier))
            for storage in self._storages
        ]
        found = [(storage, Session(*row)) for storage, row in rows if row]
        if not found:
            raise OcrError(f"opencode has no session {identifier}. Check the id, or pass a path.")
        return max(found, key=lambda pair: pair[1].updated_ms)

    def _in_session(self, identifier: str, until_ms: int | None) -> list[Attachment]:
        seen = set()
        current: str | None = identifier
        while current and current not in seen:
            seen.add(current)
            storage, session = self._session(current)
            if post := storage.newest_post(session, until_ms):
                return post.files
            current = session.parent
            if current and until_ms and isinstance(storage, V1):
                until_ms = min(until_ms, storage.turn_began_ms(current) or until_ms)
        raise OcrError(
            f"No image or PDF has been posted in session {identifier}. Ask the user to paste one, "
            "or pass a file's path."
        )

    def _newest(self) -> tuple[list[Attachment], tuple[str, ...]]:
        sessions = sorted(self._all_sessions(), key=lambda pair: -pair[1].updated_ms)
        project = self._project([session for _, session in sessions])
        best: tuple[Post, Session] | None = None
        for storage, session in sessions:
            if best and session.updated_ms < best[0].time_ms:
                break
            if project is None or project == _project_of(session):
                post = storage.newest_post(session, None)
                if post and (not best or post.time_ms >= best[0].time_ms):
                    best = post, session
        if not best:
            where = "this project's opencode sessions" if project else "opencode"
            raise OcrError(f"No image or PDF has been posted in {where}. Pass a file's path.")
        post, session = best
        age = _age(time.time() - post.time_ms / 1000)
        return post.files, (f'Posted {age} ago in "{session.title}", project {session.directory}.',)

    def _all_sessions(self) -> Iterator[tuple[Storage, Session]]:
        newest: dict[str, tuple[Storage, Session]] = {}
        for storage in self._storages:
            for row in self._db.execute(f"SELECT {SESSION_COLUMNS} FROM {storage.table}"):
                session = Session(*row)
                if (
                    session.id not in newest
                    or session.updated_ms > newest[session.id][1].updated_ms
                ):
                    newest[session.id] = storage, session
        return iter(newest.values())

    def _project(self, sessions: list[Session]) -> str | None:
        """Return the project of the nearest known folder around the current one."""
        folders = {session.directory: _project_of(session) for session in sessions}
        if "project" in tables(self._db):
            query = "SELECT worktree, id FROM project WHERE id != 'global'"
            folders.update(self._db.execute(query).fetchall())
        around = [folder for folder in folders if is_within(os.getcwd(), folder)]
        return folders[max(around, key=len)] if around else None


def _project_of(session: Session) -> str:
    """Folders outside git all share the project `global`, though they have nothing in common."""
    return session.directory if session.project == "global" else session.project


def _age(duration_s: float) -> str:
    for unit, length_s in (("d", 86_400), ("h", 3600), ("min", 60)):
        if duration_s >= length_s:
            return f"{duration_s // length_s:.0f} {unit}"
    return f"{max(duration_s, 0):.0f} s"
