"""opencode 2 keeps each message whole in `session_message`, with large files perhaps in `blob`."""

import json
import sqlite3
from collections.abc import Iterator

from ...errors import OcrError
from ...schema import Json
from ..inputs import decode_data_url
from ..kinds import EXTENSIONS, sniff
from .database import Attachment, Post, Session, one, tables


class V2:
    name, table = "opencode 2", "session_v2"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def newest_post(self, session: Session, until_ms: int | None) -> Post | None:
        """Queued messages wait in another table, so `until_ms` has nothing to exclude."""
        first_undone, undone = self._seq(session.undone_from), self._undone_before_upgrade(session)
        rows = self._db.execute(
            """SELECT id, seq FROM session_message
            WHERE session_id = ? AND seq < ? AND instr(data, '"mime"') ORDER BY seq DESC""",
            (session.id, 2**62 if first_undone is None else first_undone),
        )
        posts = (self.message(identifier) for identifier, seq in rows if seq not in undone)
        return next((post for post in posts if post and post.files), None)

    def _seq(self, message: str | None) -> int | None:
        row = one(self._db, "SELECT seq FROM session_message WHERE id = ?", message)
        return int(row[0]) if row else None

    def _undone_before_upgrade(self, session: Session) -> range:
        """The upgrade copies undone messages and forgets the undo, which only the old table has."""
        if "session" not in tables(self._db):
            return range(0)
        old = one(
            self._db,
            """SELECT json_extract(revert, '$.messageID'), (
                SELECT max(seq) FROM session_message WHERE session_id = s.id
                AND +time_created <= s.time_updated)
            FROM session s WHERE id = ? AND revert IS NOT NULL""",
            session.id,
        )
        first = self._seq(old[0]) if old else None
        return range(0) if first is None or old[1] is None else range(first, old[1] + 1)

    def message(self, identifier: str) -> Post | None:
        row = one(
            self._db, "SELECT time_created, data FROM session_message WHERE id = ?", identifier
        )
        if not row:
            return None
        files: list[Attachment] = []
        for file, path in _files(json.loads(row[1])):
            data = self._bytes(file)
            # A TIFF is stored as application/octet-stream, so the bytes decide as well.
            if str(file.get("mime")).startswith("image/") or sniff(data) in EXTENSIONS:
                files.append(
                    Attachment(f"{identifier}:{len(files) + 1}", file.get("name"), data, path)
                )
        return Post(row[0], files)

    def _bytes(self, file: Json) -> bytes:
        uri = file.get("uri") or ""
        if uri.startswith("media:"):
            row = one(self._db, "SELECT data FROM blob WHERE hash = ?", uri.removeprefix("media:"))
            if not row:
                raise OcrError("opencode no longer has the posted file. Ask for it again.")
            return bytes(row[0])
        if file.get("data"):
            return decode_data_url("data:;base64," + file["data"])
        return decode_data_url(uri) if uri.startswith("data:") and ";base64," in uri[:200] else b""


def _files(message: Json) -> Iterator[tuple[Json, str | None]]:
    for file in message.get("files") or ():
        yield file, (file.get("source") or {}).get("uri")
    for part in message.get("content") or ():
        state = part.get("state") or {}
        for item in state.get("content") or ():
            if item.get("type") == "file":
                yield item, item.get("name")
