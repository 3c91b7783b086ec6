"""Time things, weigh processes, and print the figures."""

import json
import os
import subprocess
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from rigs.product import Client, children
from unlimited_ocr import markdown


def configure(**config):
    Path(os.environ["OCR_HOME"], "config.json").write_text(json.dumps(config))


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def medians(*works, rounds=5):
    """Return the median seconds of each. They take turns, so that noise falls on all alike."""
    return [median(own) for own in zip(*([timed(w)[0] for w in works] for _ in range(rounds)))]


def command(*argv):
    return lambda: subprocess.run(list(map(str, argv)), check=True, capture_output=True)


def server(*arguments, **options):
    return closing(Client(*arguments, **options))


def peak_mb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def worker_peak_mb(client):
    return peak_mb(children(client.process.pid, "unlimited_ocr_worker")[0])


def table(*rows):
    def shown(value):
        return f"{value:.{2 if value < 10 else 0}f}" if isinstance(value, float) else str(value)

    print(f"\n{markdown.table([[shown(value) for value in row] for row in rows])}", flush=True)
