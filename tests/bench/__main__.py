"""Run the named benchmarks in an empty home."""

import argparse
import os
import shutil
import socket
import tempfile
from importlib import import_module
from pathlib import Path

from rigs.product import ROOT

from .measuring import configure

USUAL = (
    "real",
    "screens",
    "diagrams",
    "startup",
    "database",
    "model",
    "documents",
    "web",
    "interfaces",
)

parser = argparse.ArgumentParser(prog="tests/bench/run")
parser.add_argument("names", nargs="*", help=f"{', '.join(USUAL)} (the default: all), or weights")
parser.add_argument("--seed", type=int, default=0, help="of the screenshots that are rendered")
parser.add_argument("--screens", type=os.path.abspath, help="a folder to use in their place")
parser.add_argument("--rounds", type=int, default=3, help="of reading the screenshots")
options = parser.parse_args()
if unknown := set(options.names) - {*USUAL, "weights"}:
    parser.error(f"there is no benchmark {unknown.pop()}")

with tempfile.TemporaryDirectory() as scratch, socket.socket() as nobody:
    nobody.bind(("127.0.0.1", 0))
    home = Path(scratch, "home")
    shutil.copytree(ROOT / ".cache/home/models", home / "models")
    (home / "workers").symlink_to(ROOT / ".cache/home/workers")
    os.environ["OCR_HOME"] = str(home)
    os.chdir(scratch)
    for name in options.names or USUAL:
        configure(
            backend="auto",
            backends={"llama": {"url": f"http://127.0.0.1:{nobody.getsockname()[1]}"}},
        )
        print(f"\n## {name}", flush=True)
        import_module(f"bench.{name}").run(options)
