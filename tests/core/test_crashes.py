"""A bug costs one input, and leaves a traceback that holds nothing of what was read."""

import json

import pytest

from rigs.product import cli
from unlimited_ocr import crashes
from unlimited_ocr.errors import OcrError

#: Nothing checks a command's `pitch`, and layout cannot compute with this one.
BLOCKS = [{"text": "hunter2", "box": [0, y, 30, y + 8], "pitch": "hunter2"} for y in (0, 10)]
FATAL = json.dumps({"ok": True, "result": {"blocks": BLOCKS}})


def test_a_tool_call_says_where_the_traceback_is(server, labels, home):
    log = home.path / "errors.log"
    assert str(log) in server.error("ocr_image", target=labels(FATAL))
    assert "TypeError in the core" in log.read_text()
    assert "in lay_out" in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


def test_a_batch_goes_on(labels):
    done = cli(labels(FATAL), labels("next", "b.png"), status=1)
    assert "errors.log" in done.stderr
    assert "next" in done.stdout


def test_the_log_stays_small_and_has_no_message(home, monkeypatch):
    monkeypatch.setattr(crashes, "MAX_LOG_BYTES", 2000)
    text = "hunter" + "2"
    for _ in range(20):
        with pytest.raises(OcrError, match="KeyError"), crashes.traced():
            raise KeyError(text)
    log = (home.path / "errors.log").read_text()
    assert len(log) == 2000
    assert text not in log
