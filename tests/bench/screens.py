"""Rendered screenshots: accuracy and time beside the peers, a cold run, and tall pages."""

import sys
from pathlib import Path
from statistics import median

from PIL import Image

from rigs.drawing import picture
from rigs.product import CLI, DATA, ROOT
from rigs.score import score_folder

from . import peers
from .measuring import command, medians, server, table, timed, worker_peak_mb
from .scans import prose

METRICS = ("cer", "words", "lines", "rows")


def images(options):
    folder = Path(options.screens or ROOT / f".cache/screens-{options.seed}")
    if not options.screens and not (folder / "manifest.tsv").exists():
        maker = Path(__file__).with_name("make_screens.py")
        command(sys.executable, maker, folder, "--seed", options.seed)()
    return images_in(folder)


def images_in(folder):
    return sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def take_turns(readers, paths, rounds):
    """Return each reader's times, warm, and what it read."""
    times, outputs = {name: [] for name in readers}, {}
    for read in readers.values():
        read(DATA / "screens/terminal-02.png")
    for _ in range(rounds):
        for name, read in readers.items():
            seconds, outputs[name] = timed(lambda read=read: {p.stem: read(p) for p in paths})
            times[name].append(seconds)
    return times, outputs


def compare(readers, paths, rounds):
    """The second reader's time is the unit."""
    times, outputs = take_turns(readers, paths, rounds)
    rows, unit = [], median(list(times.values())[1])
    for name, own in times.items():
        scores = score_folder(paths[0].parent, outputs[name])
        shown = (f"{scores[metric]:.2%}" if metric in scores else "" for metric in METRICS)
        rows.append((name, *shown, median(own), median(own) / unit))
    table((f"{len(paths)} images", *METRICS, "seconds", "ratio"), *rows)


def run(options):
    paths = images(options)
    with server() as client:
        readers = {"this, through MCP": lambda path: client.ocr(path)[1]}
        readers |= {
            f"faster-paddle {size}": peers.faster_paddle(size) for size in ("small", "tiny")
        }
        compare(readers | {"RapidOCR": peers.rapidocr()}, paths, rounds=options.rounds)

    screen = Image.new("RGB", (1920, 1080), "white")
    screen.paste(Image.open(next((p for p in paths if p.stem == "ide-01"), paths[0])))
    screen.save("screen.png")
    ours, theirs = medians(
        command(*CLI, "screen.png"), command(sys.executable, peers.__file__, "screen.png")
    )
    with server() as client:
        client.ocr("screen.png")
        memory_mb = worker_peak_mb(client)
    table(
        ("Cold command, full HD", "RapidOCR", "ratio", "worker's peak, MB"),
        (ours, theirs, ours / theirs, memory_mb),
    )

    rows = []
    for factor in (1, 10):
        words = prose(1, 700 * factor).split()
        text = "\n".join(" ".join(words[i : i + 22]) for i in range(0, len(words), 22))
        picture(text, (1920, 1080 * factor), px=18).save("tall.png")
        with server() as client:
            (seconds,) = medians(lambda client=client: client.ocr("tall.png"))
            rows.append((f"1920x{1080 * factor}", seconds, worker_peak_mb(client)))
    table(("Page of text", "seconds", "worker's peak, MB"), *rows)
