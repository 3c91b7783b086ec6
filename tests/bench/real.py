"""Real screenshots: accuracy and time beside the peers, each in its mode for screenshots."""

from statistics import median

from rigs.product import OUTSIDE
from rigs.score_real import COUNTS, SHARES, score_replies

from . import peers
from .measuring import server, table
from .screens import images_in, take_turns


def run(options):
    folder = OUTSIDE / "public/real"
    if not folder.exists():
        print("The screenshots are absent (OCR_TEST_DATA).")
        return
    with server() as client:
        readers = {"this, through MCP": client.ocr}
        for size in ("tiny", "small"):
            read = peers.faster_paddle(size)
            readers[f"faster-paddle {size}"] = lambda path, read=read: ("", read(path))
        times, replies = take_turns(readers, images_in(folder), options.rounds)
    rows, unit = [], median(times["faster-paddle tiny"])
    for name, own in times.items():
        scores = score_replies(folder, replies[name])
        shown = [f"{scores[share]:.1%}" for share in SHARES] + [str(scores[c]) for c in COUNTS]
        rows.append((name, *shown, median(own), median(own) / unit))
    table(("", *SHARES, *COUNTS, "seconds", "ratio"), *rows)
