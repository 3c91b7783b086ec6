"""A Windows machine under Wine, whose user has a name that its code page cannot spell."""

import os
import shutil
import subprocess

from .platforms import PYTHONS, copy_product

PYTHON = PYTHONS / "windows/python.exe"
USER = "José 张"
OVERRIDES = "mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d"


class Wine:
    def __init__(self, folder):
        self._drive = folder / "drive_c"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": USER,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder),
            "WINEDLLOVERRIDES": OVERRIDES,
            "WINEDEBUG": "-all",
        }
        self._run("wineserver", "--persistent=600")  # or each program would boot Windows anew
        self._run("wine", "winecfg", "-v", "win10")
        self.profile = self._drive / "users" / USER
        python, self.checkout = self.profile / "Python", self.profile / "the code"
        # Wine 8 crashes in _wmi, which Python can do without.
        shutil.copytree(PYTHON.parent, python, ignore=shutil.ignore_patterns("_wmi.pyd", "*.pdb"))
        # Nor has it CopyFile2, which shutil uses only if Python offers it.
        copying = python / "Lib/shutil.py"
        copying.write_text(copying.read_text().replace('hasattr(_winapi, "CopyFile2")', "False"))
        copy_product(self.checkout)
        self.env["WINEPATH"] = f"{self.path(python)};{self.path(python / 'Library/bin')}"
        self.python = self.path(python / "python.exe")
        self.cli = ["wine", self.python, self.path(self.checkout / "ocr_posted.py")]
        self.server = ["wine", self.python, self.path(self.checkout / "mcp/server.py")]
        self._add_random_source()

    def _add_random_source(self):
        """Rust programs, anydoc among them, import a function that Wine 8 has by another name."""
        exports = self._drive / "exports.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        library = self._drive / "windows/system32/bcryptprimitives.dll"
        if not library.exists():
            self._run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports)

    def _run(self, *argv):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(argv, env=self.env, check=True, timeout=600, **quiet)

    def path(self, path):
        path = os.path.abspath(path)
        inside = path.removeprefix(str(self._drive))
        return (f"Z:{path}" if inside == path else f"C:{inside}").replace("/", "\\")

    def close(self):
        """End this machine's programs, and no other's."""
        self._run("wineserver", "--kill")
        shutil.rmtree(self._drive, ignore_errors=True)
