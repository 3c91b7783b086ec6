"""Real screenshots: accuracy and time beside the peers, each in its mode for screenshots."""

from pathlib import Path
from statistics import mean, median

from PIL import Image

from rigs.product import OUTSIDE
from rigs.score import missing_phrases, score
from rigs.score_real import COUNTS, SHARES, score_replies
from unlimited_ocr_worker.documents.pdf import render

from . import peers
from .measuring import server, table
from .screens import images_in, take_turns

SCANS = ("french", "old-book", "skewed", "two-columns")


def _paper(readers):
    """Real scans, photos and samples of type. Some have their whole text, and some phrases."""
    public, truths = OUTSIDE / "public", {}
    for name in SCANS:
        pdf = public / f"documents/scan-{name}.pdf"
        Image.fromarray(render(str(pdf), None, 0, None)[0]).save(f"{name}.png")
        truths[Path(f"{name}.png").absolute()] = pdf.with_suffix(".phrases.txt")
    for path in images_in(public / "images"):
        truths[path] = next(path.parent.glob(f"{path.stem}.*txt"))
    times, replies = take_turns(readers, list(truths), 1)
    rows = []
    for name, own in replies.items():
        pairs = [(truth, own[path.stem][1]) for path, truth in truths.items()]
        listed = [missing_phrases(*pair) for pair in pairs if ".phrases" in pair[0].name]
        whole = [score("", t.read_text(), text) for t, text in pairs if ".phrases" not in t.name]
        total, missing = sum(n for _, n in listed), sum(len(lost) for lost, _ in listed)
        cer = f"{mean(one['cer'] for one in whole):.1%}"
        rows.append((name, f"{total - missing} of {total}", cer, *times[name]))
    table((f"{len(truths)} scans and photos", "phrases", "cer", "seconds"), *rows)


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
        _paper({name: read for name, read in readers.items() if "tiny" not in name})
    rows, unit = [], median(times["faster-paddle tiny"])
    for name, own in times.items():
        scores = score_replies(folder, replies[name])
        shown = [f"{scores[share]:.1%}" for share in SHARES] + [str(scores[c]) for c in COUNTS]
        rows.append((name, *shown, median(own), median(own) / unit))
    table(("", *SHARES, *COUNTS, "seconds", "ratio"), *rows)
