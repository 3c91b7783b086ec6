"""Start the `server` or the `cli` of an installed wheel, without relying on PATH."""

import importlib
import os
import sys

if __name__ == "__main__":
    package = os.path.dirname(os.path.abspath(__file__))
    sys.path = [path for path in sys.path if path != package] + [os.path.dirname(package)]
    sys.exit(importlib.import_module(f"unlimited_ocr.{sys.argv.pop(1)}").main())
