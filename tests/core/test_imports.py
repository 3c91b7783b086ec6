"""The core stands on the standard library alone."""

import sys

from rigs.product import ROOT, cli

SCRIPT = """
import importlib, pkgutil, sys, unlimited_ocr
for module in pkgutil.walk_packages(unlimited_ocr.__path__, "unlimited_ocr."):
    importlib.import_module(module.name)
print(*sys.modules)
"""


def test_every_module_imports_without_site_packages_or_the_worker():
    loaded = cli("-S", "-c", SCRIPT, program=[sys.executable], cwd=ROOT / "mcp").stdout.split()
    assert "unlimited_ocr.pipeline.fetching" in loaded
    assert "unlimited_ocr_worker" not in loaded
