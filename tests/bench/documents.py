"""Documents beside markitdown, anydoc and pymupdf4llm, scans beside RapidOCR, and large files."""

import json
import os
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path
from statistics import mean

from rigs.drawing import pdf, picture
from rigs.product import CLI, OUTSIDE, processes
from rigs.score import score
from unlimited_ocr_worker.documents.pdf import render

from . import peers
from .measuring import command, medians, peak_mb, table, timed
from .samples import documents, typed_pdf
from .scans import PAGE_PX, prose, scanned_page
from .tables import score_folder

ANYDOC = "import anydoc, sys; print(anydoc.to_markdown(sys.argv[1]))"
PYMUPDF4LLM = """import pathlib, sys, pymupdf4llm
for name in map(pathlib.Path, sys.argv[1:]):
    pathlib.Path("theirs", f"{name.name}.md").write_text(pymupdf4llm.to_markdown(name), "utf-8")
"""
SCANS = range(100, 130)


def _born_digital():
    rows = []
    for name in documents():
        others = ("-m", "markitdown"), ("-c", ANYDOC)
        ours, markitdown, anydoc = medians(
            command(*CLI, name), *(command(sys.executable, *words, name) for words in others)
        )
        rows.append((name[2:], ours, markitdown, markitdown / ours, anydoc, (ours - anydoc) * 1000))
    table(("Cold command", "seconds", "markitdown", "ratio", "anydoc", "ms more"), *rows)


def _with_a_picture():
    Path("picture.pdf").write_bytes(pdf(("Above the picture.", picture("Order 4711", px=40))))
    ours, theirs = medians(
        command(*CLI, "picture.pdf"), command(sys.executable, "-m", "markitdown", "picture.pdf")
    )
    table(
        ("Cold command", "seconds", "markitdown", "ratio"),
        ("A short PDF with a picture", ours, theirs, theirs / ours),
    )


def _tables():
    folder = OUTSIDE / "public/tables"
    if not (files := sorted(folder.glob("*.pdf"))):
        print(f"\nThe ICDAR 2013 tables are not in {folder} (OCR_TEST_DATA).")
        return
    Path("theirs").mkdir()
    rows = []
    for name, argv, output in (
        ("this", [*CLI, *files, "-o", "ours"], "ours"),
        ("pymupdf4llm", [sys.executable, "-c", PYMUPDF4LLM, *files], "theirs"),
    ):
        seconds, _ = timed(partial(subprocess.run, argv, capture_output=True))
        rows.append((name, *(f"{x:.3f}" for x in score_folder(folder, Path(output))), seconds))
    table(
        (f"{len(files)} PDFs with tables", "precision", "recall", "F1", "seconds", "ratio"),
        *((*row, rows[1][-1] / row[-1]) for row in rows),
    )


def _scans():
    pictures, truths = zip(*map(scanned_page, SCANS))
    Path("scan.pdf").write_bytes(pdf(*pictures))
    renderings = [render("scan.pdf", None, index, None)[0] for index in range(len(truths))]

    def ours():
        blocks = json.loads(command(*CLI, "scan.pdf", "--format", "json")().stdout)["blocks"]
        return [
            " ".join(b["text"] for b in blocks if b["page"] == n + 1) for n in range(len(truths))
        ]

    def theirs():
        return list(map(peers.rapidocr(), renderings))

    rows = []
    for name, read in (("this, cold, rendering included", ours), ("RapidOCR", theirs)):
        seconds, texts = timed(read)
        scores = [score("", truth, text) for truth, text in zip(truths, texts)]
        rows.append(
            (name, *(f"{mean(s[m] for s in scores):.2%}" for m in ("cer", "words")), seconds)
        )
    table(
        (f"{len(truths)} scanned pages", "cer", "words", "seconds", "ratio"),
        *((*r, r[3] / rows[1][3]) for r in rows),
    )


def _peak_of_all(name):
    """Return the sum of the peaks of the command and its workers."""
    peaks = {}
    with subprocess.Popen([*CLI, name, "-o", os.devnull], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                family = [pid for pid, (up, _) in processes().items() if process.pid in (pid, up)]
                peaks |= {pid: peak_mb(pid) for pid in family}
                process.wait(0.1)
            except OSError, IndexError, subprocess.TimeoutExpired:
                pass
    return sum(peaks.values())


def _growth():
    rows, part = [], picture(textwrap.fill(prose(0, 40), 70), PAGE_PX, px=30)
    for count in (50, 500):
        Path("many.pdf").write_bytes(pdf(*[part] * count))
        for kind, name in (("typed", typed_pdf("typed.pdf", count)), ("pictures", "many.pdf")):
            seconds, memory_mb = timed(lambda name=name: _peak_of_all(name))
            rows.append((kind, count, seconds / count * 1000, memory_mb))
    table(("PDF", "pages", "ms a page", "peak, MB"), *sorted(rows))


def run(options):
    _born_digital()
    _with_a_picture()
    _tables()
    _scans()
    _growth()
