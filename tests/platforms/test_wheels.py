"""Every pin has a wheel on every platform that the docs promise, by the package index's word."""

import sys
from pathlib import Path

import pytest

from rigs.platforms import REQUIREMENTS
from rigs.product import cli
from unlimited_ocr.worker.environment import libraries
from unlimited_ocr.worker.pythons import UV

VERSIONS = ("3.13", "3.14")
#: By uv's names, with the Pythons of each.
PLATFORMS = {
    "aarch64-apple-darwin": VERSIONS,
    "x86_64-apple-darwin": VERSIONS[:-1],
    "x86_64-pc-windows-msvc": VERSIONS,
    "x86_64-manylinux_2_28": VERSIONS,
    "aarch64-manylinux_2_28": VERSIONS,
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_pin_has_a_wheel(platform, real_environment):
    env = {**real_environment, "MACOSX_DEPLOYMENT_TARGET": "14.0"}
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--dry-run", "--no-deps"]
    uv += ["--python", sys.executable, "--target", "nowhere", "--only-binary", ":all:"]
    for version in PLATFORMS[platform]:
        where = ["--python-platform", platform, "--python-version", version]
        said = cli(*where, "-r", REQUIREMENTS, UV, program=uv, env=env).stderr
        assert f"Would install {len(libraries()) + 1} packages" in said
