"""The product and its pins, as another platform would have them."""

import shutil

from packaging.requirements import Requirement

from .product import ROOT

#: Where `.ci/run` puts the Pythons that stand for other machines'.
PYTHONS = ROOT / ".cache/programs"
REQUIREMENTS = ROOT / "mcp/unlimited_ocr_worker/requirements.txt"


def copy_product(folder):
    for name in ("mcp", "skill"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "ocr_posted.py", folder)


def pins_for(sys_platform, platform_machine):
    """Return the lines that apply there, without their markers."""
    machine, lines = {"sys_platform": sys_platform, "platform_machine": platform_machine}, []
    for line in REQUIREMENTS.read_text().splitlines():
        text, mark, comment = line.partition("#")
        pin = text and Requirement(text)
        if pin and (not pin.marker or pin.marker.evaluate(machine)):
            lines.append(f"{pin.name}{pin.specifier}  {mark}{comment}".rstrip())
    return lines
