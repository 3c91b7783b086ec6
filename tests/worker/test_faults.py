"""Kills, full disks and load: a clear error, nothing astray, and a server that still works."""

import os
import random
import resource
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rigs.drawing import pdf, picture
from rigs.engine import labelled
from rigs.product import DATA, children, eventually, processes


def worker_of(server):
    return eventually(lambda: children(server.process.pid, "unlimited_ocr_worker"))[0]


@pytest.fixture
def small():
    picture("Small image").save("small.png")
    return "small.png"


@pytest.fixture
def long_scan():
    Path("long.pdf").write_bytes(pdf(*[picture("A scanned page", (1200, 1600))] * 300))
    return "long.pdf"


def test_a_worker_that_is_killed_or_hangs_is_replaced(server, small, home):
    server.ocr(small)
    picture("Many lines of text\n" * 400, (3000, 16_000)).save("large.png", compress_level=1)
    call, worker = server.start("ocr_image", target="large.png"), worker_of(server)
    eventually(lambda: resident_mb(worker) > 300)
    os.kill(worker, signal.SIGKILL)
    assert "the next call starts a new one" in server.texts(call, fails=True)[0]
    assert server.ocr(small)[1] == "Small image"
    os.kill(worker := worker_of(server), signal.SIGSTOP)
    home.configure(timeoutMs=300)
    assert "did not answer" in server.error("ocr_image", target=small)
    home.configure(timeoutMs=60_000)
    assert server.ocr(small)[1] == "Small image"
    assert worker not in processes()


def test_the_worker_ends_when_idle_and_with_a_killed_server(server, small, long_scan, home):
    home.configure(backends={"rapidocr": {"idleTimeoutMs": 0}})
    server.ocr(small)
    eventually(lambda: not children(server.process.pid))
    server.start("fetch_content", url=long_scan, meta={"progressToken": 1})
    eventually(server.progress)
    worker = worker_of(server)
    server.process.kill()
    server.close()
    eventually(lambda: worker not in processes())


def test_a_small_image_does_not_wait_behind_a_long_scan(server, small, long_scan):
    server.start("fetch_content", url=long_scan, meta={"progressToken": 1})
    eventually(server.progress)
    before = len(server.progress())
    assert server.ocr(small)[1] == "Small image"
    assert len(server.progress()) - before < 10


def test_a_small_image_gets_a_spare_worker_while_one_request_takes_long(server, small):
    server.ocr(small)
    os.kill(worker := worker_of(server), signal.SIGSTOP)
    calls = [server.start("ocr_image", target=small) for _ in range(2)]
    try:
        eventually(lambda: len(children(server.process.pid, "unlimited_ocr_worker")) == 2)
        assert server.ocr(small)[1] == "Small image"
    finally:
        os.kill(worker, signal.SIGCONT)
    assert [server.texts(call)[1] for call in calls] == ["Small image"] * 2


def test_a_full_disk_costs_the_copy_but_not_the_text(connect, small, home):
    connect().ocr(small)
    server = connect(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    header, text = server.ocr(small, save="copy.png")
    assert ("Not saved" in header, text, Path("copy.png").exists()) == (True, "Small image", False)
    Path("a.html").write_text("<p>word " * 2000)
    identifier = server.fetch("a.html", maxChars=200)[0].split('"')[1]
    assert "word" in server.call("get_search_content", responseId=identifier, offset=5000)[1]
    assert home.files("store") == []


def resident_mb(pid):
    return int(os.popen(f"ps -o rss= -p {pid}").read()) / 1024


def test_a_thousand_mixed_calls_get_their_own_answers_and_leak_nothing(server, labels, home):
    if sys.platform != "linux":
        pytest.skip("it counts threads and descriptors in /proc")
    home.configure(backend="rapidocr")

    def one(number):
        code, kind = f"Order {number + 2000}", number % 5
        path = Path(f"{number}.{('png', 'png', 'pdf', 'csv', 'gif')[kind]}")
        more = {"backend": "labels"} if kind == 1 else {}
        if kind == 0:
            picture(code).save(path)
        elif kind < 4:
            path.write_bytes((labelled(code), pdf(code), f"{code},x".encode())[kind - 1])
        call = server.start("ocr_image", target=path, **more)
        if random.Random(number).random() < 0.1:
            server.cancel(call)
        else:
            assert (str(path) if kind == 4 else code) in server.texts(call, fails=kind == 4)[-1]

    def run(numbers):
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(one, numbers))

    def usage():
        pids = server.process.pid, worker_of(server)
        counts = [len(os.listdir(f"/proc/{p}/{what}")) for p in pids for what in ("task", "fd")]
        return counts, sum(map(resident_mb, pids))

    server.ocr(DATA / "pastes/short-ideographs.png")  # or a late doubt would first load PP-OCR
    run(range(200))
    counts, memory_mb = usage()
    run(range(200, 1000))
    eventually(lambda: all(now <= then + 2 for now, then in zip(usage()[0], counts)))
    assert usage()[1] < 1.25 * memory_mb
    eventually(lambda: not home.files("tmp"))
