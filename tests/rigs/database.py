"""Add sessions to a database that opencode 1 wrote."""

import base64
import itertools
import json
import os
import sqlite3
import time

from .engine import labelled


class Writer:
    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._clock = itertools.count(int(time.time() * 1000) + 60_000)

    def session(self, name, directory=None, parent=None):
        now = next(self._clock)
        self.db.execute(
            """INSERT INTO session (id, project_id, parent_id, slug, directory, title, version,
            time_created, time_updated) VALUES (?, 'global', ?, '', ?, ?, '1', ?, ?)""",
            (name, parent, directory or os.getcwd(), name, now, now),
        )
        return name

    def message(self, session, role, *parts):
        now = next(self._clock)
        name, data = f"msg_{now}", json.dumps({"role": role, "path": {"cwd": os.getcwd()}})
        self.db.execute(
            "INSERT INTO message VALUES (?, ?, ?, ?, ?)", (name, session, now, now, data)
        )
        for number, part in enumerate(parts):
            row = f"prt_{now}{number}", name, session, now, now, json.dumps(part)
            self.db.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        self.db.execute("UPDATE session SET time_updated = ? WHERE id = ?", (now, session))
        return name

    def post(self, session, *images, path=None):
        """An image is bytes, or a label."""
        files = (labelled(image) if isinstance(image, str) else image for image in images)
        urls = ("data:image/png;base64," + base64.b64encode(data).decode() for data in files)
        common = {"type": "file", "mime": "image/png", "source": {"path": path}}
        return self.message(session, "user", *({**common, "url": url} for url in urls))

    def calling(self, session, tool="ocr_ocr_image", **arguments):
        state = {"status": "running", "input": arguments}
        self.message(session, "assistant", {"type": "tool", "tool": tool, "state": state})
