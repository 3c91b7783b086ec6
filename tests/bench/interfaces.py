"""Each kind of input through each interface, cold and warm, in milliseconds."""

import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from PIL import Image

from rigs.drawing import pdf
from rigs.hosts import Model, Opencode, Pi
from rigs.product import CLI

from .measuring import command, medians, server, table, timed
from .samples import documents, typed_pdf
from .scans import scanned_page
from .screens import images

SCREENS = {
    "dialog": "dialog-01-box",
    "IDE": "ide-03",
    "4K": "retina-02-3840",
    "tall page": "tall-01",
}


def _direct(tool, argument, path, **more):
    def read(client):
        os.utime(path)  # or a stored result would answer
        return client.call(tool, **{argument: path}, **more)

    def cold():
        with server() as client:
            return timed(lambda: read(client))[0]

    with server() as client:
        (warm,) = medians(lambda: read(client))
    line = command(*CLI, path, *(f"--{name}={value}" for name, value in more.items()))
    return median(cold() for _ in range(3)), warm, medians(line, rounds=3)[0]


def _measured(name, path):
    """The earlier capture is scrolled by 40 px, and has a patch painted over."""
    with Image.open(path) as image:
        earlier = image.convert("RGB").crop((0, 40, *image.size))
    earlier.paste("red", (60, 60, 160, 90))
    earlier.save(other := os.path.abspath(f"earlier {name}.png"))
    yield f"{name}, layout", *_direct("ocr_image", "target", path, format="layout")
    yield f"{name}, compare", *_direct("ocr_image", "target", path, compare=other)


def _hosts(model):
    places = {name: Path(tempfile.mkdtemp(dir=".")).absolute() for name in ("1", "2", "pi")}
    env = {"OCR_HOME": os.environ["OCR_HOME"]}
    for name, home in places.items():
        program = shutil.which("pi") if name == "pi" else os.environ.get(f"OCR_TEST_OPENCODE{name}")
        if program:
            kind = "pi" if name == "pi" else "opencode"
            host = (
                Pi(program, home, model, **env)
                if name == "pi"
                else Opencode(program, int(name), home, model, **env)
            )
            host.run(*CLI, "install", kind)
            host.ask("Create the database")
            yield "Pi" if name == "pi" else f"opencode {name}", host


def _delay(host, path):
    """Return how much later the first request comes with the image than without one."""

    def first_request(*files):
        host.model.arrived.clear()
        start = time.perf_counter()
        host.ask("Read it", *files)
        return host.model.arrived[0] - start

    return median(first_request(path) - first_request() for _ in range(5))


def run(options):
    by_name = {path.stem: path for path in images(options)}
    shots = {
        name: os.path.abspath(shutil.copy(by_name[stem], ".")) for name, stem in SCREENS.items()
    }
    Path("scan.pdf").write_bytes(pdf(scanned_page(21)[0]))
    Path("large.csv").write_text("name;count;price\n" + "Café;12;3,50\n" * 100_000)
    files = {name[2:]: name for name in documents()}
    files |= {"pdf, 500 pages": typed_pdf("long.pdf", 500), "scanned page": "scan.pdf"}
    files["csv, 100,000 rows"] = "large.csv"
    rows = [(name, *_direct("ocr_image", "target", path)) for name, path in shots.items()]
    rows += [row for name, path in shots.items() for row in _measured(name, path)]
    rows += [(name, *_direct("fetch_content", "url", path)) for name, path in files.items()]
    table(
        ("ms", "MCP, cold", "MCP, warm", "CLI"),
        *((name, *(s * 1000 for s in r)) for name, *r in rows),
    )
    model = Model()
    rows = [
        (name, *(_delay(host, p) * 1000 for p in shots.values())) for name, host in _hosts(model)
    ]
    model.close()
    table(("Paste to text, cold, ms", *shots), *rows)
