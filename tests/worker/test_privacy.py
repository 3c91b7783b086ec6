"""Our libraries are bound by our promises too."""

import os
import sys
from pathlib import Path

from rigs.product import DATA, ROOT, cli


def test_a_read_writes_nothing_outside_the_state_folder(home):
    user = Path.home()
    # onnxruntime also keeps quiet on what it takes for a build machine, so nothing is inherited.
    env = {"HOME": str(user), "TMPDIR": str(user), "OCR_HOME": str(home.path)}
    assert "Unlimited OCR" in cli(ROOT / "mcp/unlimited_ocr/sample.png", env=env).stdout
    assert (list(user.iterdir()), os.listdir()) == ([home.path], [])


def test_heif_is_decoded_by_a_libheif_without_the_known_code_execution_flaw():
    """CVE-2026-84383 reaches up to 1.23.1."""
    script = """
import sys
from unlimited_ocr_worker.images import decode
decode(open(sys.argv[1], "rb").read())
(plugin,) = (module for name, module in sys.modules.items() if name.endswith("_heif.as_plugin"))
print(sys.modules[plugin.__package__].libheif_version())
"""
    done = cli(
        "-c", script, DATA / "files/shipped.heic", program=[sys.executable], cwd=ROOT / "mcp"
    )
    assert tuple(map(int, done.stdout.split("."))) > (1, 23, 1)
