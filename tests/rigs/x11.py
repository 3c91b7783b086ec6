"""An X server of a test's own, for its clipboard."""

import subprocess

from .product import eventually


class X11:
    def __init__(self, xvfb, xclip):
        argv = [xvfb, "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "8x8x8"]
        self._server = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.display = f":{int(self._server.stdout.readline())}"
        self._xclip = [xclip, "-display", self.display, "-selection", "clipboard"]

    def copy(self, data, kind):
        """xclip stays behind to own the selection, and ends with the server."""
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([*self._xclip, "-t", kind], input=data, check=True, **quiet)
        listing = [*self._xclip, "-o", "-t", "TARGETS"]
        eventually(lambda: kind.encode() in subprocess.run(listing, capture_output=True).stdout)

    def close(self):
        self._server.terminate()
        self._server.communicate()
