"""The image on the clipboard, or the files that were copied to it, by each system's own tools.

Text on the clipboard is never asked for: it may be a password.
"""

import base64
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from ..errors import OcrError, about_input
from ..job import Job
from ..processes.children import run
from .inputs import Input, decode_data_url, from_path
from .kinds import IMAGES, sniff
from .targets import is_data, to_path

#: Enough for PowerShell to start. A program that owns the clipboard may also never answer.
WAIT_S = 20
_FILES_TYPE = "text/uri-list"
# Each script prints a data: URL, or a percent-encoded path on each line, or nothing. Files come
# first, since the image that goes with a copied file is its icon.
_MACOS = """
ObjC.import("AppKit")
function run() {
  const board = $.NSPasteboard.generalPasteboard
  const files = ObjC.deepUnwrap(board.propertyListForType("NSFilenamesPboardType")) || []
  if (files.length) return files.map(encodeURIComponent).join("\\n")
  for (const type of ["public.png", "public.tiff", "public.jpeg", "public.heic"]) {
    const data = board.dataForType(type)
    if (!data.isNil()) return "data:;base64," + data.base64EncodedStringWithOptions(0).js
  }
  return ""
}
"""
_WINDOWS = """
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$board = [Windows.Forms.Clipboard]
if ($board::ContainsFileDropList()) {
  $board::GetFileDropList() | ForEach-Object { [Console]::WriteLine([Uri]::EscapeDataString($_)) }
  exit
}
$png = $board::GetData('PNG')
if ($png -isnot [IO.MemoryStream]) {
  $image = $board::GetImage()
  if (-not $image) { exit }
  $png = New-Object IO.MemoryStream
  $image.Save($png, [Drawing.Imaging.ImageFormat]::Png)
}
[Console]::WriteLine('data:;base64,' + [Convert]::ToBase64String($png.ToArray()))
"""

Run = Callable[[list[str]], bytes]
#: An image's bytes, or the paths of files.
Content = bytes | list[Path]


def from_clipboard(job: Job) -> list[Input]:
    try:
        content = _reader()(lambda argv: run(argv, job.call, WAIT_S))
    except OcrError as error:
        raise OcrError(f"Cannot read the clipboard: {error}") from error
    if not content:
        raise OcrError("The clipboard holds no image. Copy a screenshot or a file, and try again.")
    if isinstance(content, bytes):
        return [Input("clipboard", content, sniff(content))]
    return list(map(_copied_file, content))


def _copied_file(path: Path) -> Input:
    try:
        return from_path(path)
    except OcrError as error:
        raise about_input(str(path), error) from error


def _reader() -> Callable[[Run], Content]:
    if sys.platform == "darwin":
        return _macos
    # WSL may have Wayland and X11 too, but their clipboard gets only part of the one in Windows.
    if sys.platform == "win32" or (os.getenv("WSL_DISTRO_NAME") and shutil.which("powershell.exe")):
        return _windows
    wayland, x11 = os.getenv("WAYLAND_DISPLAY"), os.getenv("DISPLAY")
    if wayland and shutil.which("wl-paste"):
        return _wayland
    if x11 and shutil.which("xclip"):
        return _x11
    if wayland or x11:
        raise OcrError(f"it needs {'wl-clipboard' if wayland else 'xclip'}. Install that package.")
    raise OcrError("this shell has no display, as over SSH. Pass a file, or pipe the image to -.")


def _macos(run: Run) -> Content:
    return _printed(run(["osascript", "-l", "JavaScript", "-e", _MACOS]), Path)


def _windows(run: Run) -> Content:
    def local(path: str) -> Path:
        in_wsl = sys.platform != "win32"
        return Path(os.fsdecode(run(["wslpath", "-u", path])).rstrip("\n") if in_wsl else path)

    script = base64.b64encode(_WINDOWS.encode("utf-16-le")).decode()
    flags = ["-NoProfile", "-NonInteractive", "-Sta", "-EncodedCommand", script]
    return _printed(run(["powershell.exe", *flags]), local)


def _printed(output: bytes, local: Callable[[str], Path]) -> Content:
    text = output.decode("utf-8-sig", "replace").strip()
    return decode_data_url(text) if is_data(text) else [local(unquote(p)) for p in text.split()]


def _wayland(run: Run) -> Content:
    return _by_type(run, ["wl-paste", "--list-types"], ["wl-paste", "--no-newline", "--type"])


def _x11(run: Run) -> Content:
    paste = ["xclip", "-selection", "clipboard", "-o", "-t"]
    return _by_type(run, [*paste, "TARGETS"], paste)


def _by_type(run: Run, list_types: list[str], paste: list[str]) -> Content:
    try:
        offered = run(list_types).decode(errors="replace").split()
    except OcrError as error:  # to both tools, an empty clipboard is a failure
        raise OcrError(f"it may be empty. Copy a screenshot, and try again. {error}") from error
    for kind in IMAGES:
        if f"image/{kind}" in offered:
            return run([*paste, f"image/{kind}"])
    listed = os.fsdecode(run([*paste, _FILES_TYPE])) if _FILES_TYPE in offered else ""
    return [to_path(line) for line in listed.splitlines() if line.startswith("file:")]
