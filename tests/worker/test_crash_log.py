"""A bug in the worker is logged with the worker's own frames."""

import pytest

from unlimited_ocr.call import Call
from unlimited_ocr.errors import OcrError
from unlimited_ocr.job import Options
from unlimited_ocr.pipeline.jobs import Jobs


def test_the_error_says_where_the_workers_traceback_is(home):
    with Jobs().start(Options(), Call()) as job, pytest.raises(OcrError, match=r"errors\.log"):
        job.ask.is_shrunk_copy(b"", split="not a number")
    job.worker.close()
    log = (home.path / "errors.log").read_text()
    assert "TypeError in the worker" in log
    assert "in is_shrunk_copy" in log
