"""The commands that we suggest, as a shell will parse them."""

import shlex
import shutil
import sys
import venv
from pathlib import Path

from rigs.product import ROOT, cli
from unlimited_ocr.hosts.plans import HOSTS


def test_on_windows_the_skills_command_survives_git_bash(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for folder in ("Ann", "Ann Lee", "O'Neil(1)"):
        monkeypatch.setattr(sys, "executable", rf"C:\Users\{folder}\python.exe")
        skill = HOSTS["pi"](False).files["skills/ocr-image/SKILL.md"]
        line = next(line for line in skill.splitlines() if line.endswith(" latest"))
        assert shlex.split(line)[0] == f"C:/Users/{folder}/python.exe"


def test_an_installed_package_suggests_its_own_command(monkeypatch):
    venv.create("v", symlinks=True)
    script = Path("v/bin/ocr-posted").absolute()
    package = next(Path("v/lib").glob("*/site-packages")) / "unlimited_ocr"
    shutil.copytree(ROOT / "mcp", package.parent, dirs_exist_ok=True)
    shutil.copytree(ROOT / "skill", package / "skill")
    script.write_text(f"#!{script.with_name('python')}\nfrom unlimited_ocr.cli import main\nmain()")
    script.chmod(0o755)
    assert f"Run: {script} setup\n" in cli("status", program=[script]).stdout
    monkeypatch.setenv("PATH", str(script.parent))
    assert "Run: ocr-posted setup\n" in cli("status", program=[script]).stdout
