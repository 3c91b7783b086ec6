"""opencode 1 keeps a row in `message` for each message, and its files and tool calls in `part`.

Ids wrap around every 795 days, so messages are ordered by time.
"""

import json
import re
import sqlite3
import time
from typing import NamedTuple

from ...schema import Json
from ..inputs import decode_data_url
from .database import Attachment, Post, Session, one

FOREVER_MS = 2**62
_DAY_MS = 86_400_000
_READ = re.compile(r"Called the Read tool with the following input: (\{.*\})", re.S)


class RunningCall(NamedTuple):
    part: str
    session: str
    #: When the message that makes the call began. Posts after it are still queued.
    message_ms: int
    directory: str
    tool: str
    arguments: Json
    updated_ms: int


class V1:
    name, table = "opencode 1", "session"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def newest_post(self, session: Session, until_ms: int | None) -> Post | None:
        undone = one(
            self._db, "SELECT time_created, id FROM message WHERE id = ?", session.undone_from
        )
        before = min(undone or (FOREVER_MS, ""), ((until_ms or FOREVER_MS) + 1, ""))
        rows = self._db.execute(
            """SELECT m.id FROM message m
            WHERE m.session_id = ? AND (m.time_created, m.id) < (?, ?) AND EXISTS (
                SELECT 1 FROM part p WHERE p.message_id = m.id
                AND (json_extract(p.data, '$.type') = 'file'
                    OR json_extract(p.data, '$.state.attachments[0].mime') IS NOT NULL))
            ORDER BY m.time_created DESC, m.id DESC""",
            (session.id, *before),
        )
        posts = (self.message(identifier) for (identifier,) in rows)
        return next((post for post in posts if post and post.files), None)

    def message(self, identifier: str) -> Post | None:
        if not (row := one(self._db, "SELECT time_created FROM message WHERE id = ?", identifier)):
            return None
        files: list[Attachment] = []
        mentioned = None
        query = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
        for part_id, data in self._db.execute(query, (identifier,)):
            part = json.loads(data)
            state = part.get("state") or {}
            if part.get("synthetic") and (read := _READ.fullmatch(part.get("text", ""))):
                mentioned = json.loads(read[1]).get("filePath")
            elif part.get("type") == "file" and _is_readable(part):
                path = (part.get("source") or {}).get("path") or mentioned
                files.append(
                    Attachment(part_id, part.get("filename"), decode_data_url(part["url"]), path)
                )
            for file in filter(_is_readable, state.get("attachments") or ()):
                path = (state.get("input") or {}).get("filePath")
                name = file.get("filename") or path or f"from {part.get('tool')}"
                target = f"{identifier}:{len(files) + 1}"
                files.append(Attachment(target, name, decode_data_url(file["url"]), path))
        return Post(row[0], files)

    def part(self, identifier: str) -> list[Attachment]:
        row = one(self._db, "SELECT message_id, data FROM part WHERE id = ?", identifier)
        post = row and self.message(row[0])
        if not post:
            return []
        attached = (json.loads(row[1]).get("state") or {}).get("attachments") or ()
        returned = [decode_data_url(file["url"]) for file in filter(_is_readable, attached)]
        return [file for file in post.files if file.target == identifier or file.data in returned]

    def running_calls(self) -> list[RunningCall]:
        """opencode 1 does not say who is calling, but it records each call before it makes it."""
        rows = self._db.execute(
            """SELECT p.id, p.session_id, m.time_created, json_extract(m.data, '$.path.cwd'),
                json_extract(p.data, '$.tool'), json_extract(p.data, '$.state.input'),
                p.time_updated
            FROM session s
            CROSS JOIN message m ON m.id = (
                SELECT id FROM message WHERE session_id = s.id AND time_created > ?
                AND json_extract(data, '$.role') = 'assistant'
                ORDER BY time_created DESC, id DESC LIMIT 1)
            CROSS JOIN part p ON p.message_id = m.id
            WHERE json_extract(p.data, '$.state.status') IN ('pending', 'running')""",
            (time.time() * 1000 - _DAY_MS,),
        )
        return [
            RunningCall(
                part, session, begun, folder or "", tool, json.loads(given or "{}"), updated
            )
            for part, session, begun, folder, tool, given, updated in rows
        ]

    def turn_began_ms(self, session: str) -> int | None:
        """Return when the model was last asked. It has not seen what was posted after that."""
        row = one(
            self._db,
            """SELECT time_created FROM message
            WHERE session_id = ? AND json_extract(data, '$.role') = 'assistant'
            ORDER BY time_created DESC, id DESC LIMIT 1""",
            session,
        )
        return int(row[0]) if row else None


def _is_readable(file: Json) -> bool:
    mime, url = str(file.get("mime")), str(file.get("url"))
    return mime.startswith(("image/", "application/pdf")) and url.startswith("data:")
