"""`latest` in a 2 GB database, beside a scan for the newest image."""

import gzip
import os
from pathlib import Path

from rigs.database import Writer
from rigs.product import DATA
from unlimited_ocr.sources.caller import Caller
from unlimited_ocr.sources.opencode.posts import find_posted

from .measuring import medians, table

SCAN = "SELECT data FROM part WHERE data LIKE '%image/%' ORDER BY time_created DESC LIMIT 1"


def run(options):
    path = Path("large.db").absolute()
    path.write_bytes(gzip.decompress((DATA / "opencode/opencode-sample.db.gz").read_bytes()))
    os.environ["OPENCODE_DB"] = str(path)
    writer = Writer(path)
    writer.db.execute("PRAGMA synchronous = OFF")
    part = {"type": "tool", "tool": "read", "state": {"status": "completed", "output": "x" * 8200}}
    for number in range(2000):
        writer.db.execute("BEGIN")
        writer.post(session := writer.session(f"s{number}"), "An image")
        for _ in range(38):
            writer.message(session, "assistant", part, part, part)
        writer.db.execute("COMMIT")
    # Sessions that are more than a day old cannot be calling.
    writer.db.execute(
        "UPDATE message SET time_created = time_created - 9e7 WHERE session_id < 's98'"
    )
    writer.post(session := writer.session("caller"), "The image")
    for _ in range(100):
        writer.message(session, "assistant", part, part, part)
    writer.calling(session)
    writer.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    callers = {"opencode 1": Caller("opencode", 1, tool="ocr_image"), "a shell": Caller("shell")}
    *ours, scan = medians(
        *(lambda caller=caller: find_posted("latest", caller) for caller in callers.values()),
        lambda: writer.db.execute(SCAN).fetchall(),
    )
    table(
        (f"{path.stat().st_size / 1e9:.1f} GB, called from", "ms", "LIKE scan, ms", "ratio"),
        *((name, own * 1000, scan * 1000, scan / own) for name, own in zip(callers, ours)),
    )
    writer.db.close()
    del os.environ["OPENCODE_DB"]
    path.unlink()
