"""The clipboard: real xclip under Xvfb, and stand-ins for the tools of other systems."""

import base64
import os
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from rigs.product import cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would read the real clipboard")


def test_a_copied_image(x11, labels):
    x11.copy(labels("copied").read_bytes(), "image/png")
    done = cli("clipboard")
    assert done.stdout == "copied\n"
    assert done.stderr.startswith("clipboard [")


def test_copied_files(x11, labels):
    paths = labels("one", "é 1.png"), labels("two", "2.png")
    x11.copy("".join(f"{path.as_uri()}\r\n" for path in paths).encode(), "text/uri-list")
    assert cli("clipboard").stdout.split() == ["one", "two"]


def test_nothing_or_text_is_an_error_that_shows_no_text(x11):
    assert "may be empty" in cli("clipboard", status=1).stderr
    x11.copy(b"hunter2", "UTF8_STRING")
    done = cli("clipboard", status=1)
    assert "holds no image" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_a_missing_tool_or_display_is_named(monkeypatch):
    assert "no display" in cli("clipboard", status=1).stderr
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("WAYLAND_DISPLAY", "absent")
    assert "wl-clipboard" in cli("clipboard", status=1).stderr


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.getcwd()}:{os.environ['PATH']}")

    def write(name, script):
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)

    return write


def test_wayland(tool, labels, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "absent")
    labels("copied")
    tool("wl-paste", 'case "$*" in -*types) echo text/html image/png;; *png) cat a.png;; esac')
    assert cli("clipboard").stdout == "copied\n"


def test_wsl_asks_windows_and_translates_its_paths(tool, labels, monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Debian")
    encoded = base64.b64encode(labels("copied", "José 1.png").read_bytes()).decode()
    tool("powershell.exe", f"printf 'data:;base64,{encoded}\\r\\n'")
    assert cli("clipboard").stdout == "copied\n"
    tool("powershell.exe", "echo " + quote("C:\\José 1.png"))
    tool("wslpath", 'echo "$PWD/${2#C:?}"')
    assert cli("clipboard").stdout == "copied\n"
