"""The commands that we suggest, as a shell will parse them."""

import shlex
import sys

from unlimited_ocr.hosts.plans import HOSTS


def test_on_windows_the_skills_command_survives_git_bash(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for folder in ("Ann", "Ann Lee", "O'Neil(1)"):
        monkeypatch.setattr(sys, "executable", rf"C:\Users\{folder}\python.exe")
        skill = HOSTS["pi"](False).files["skills/ocr-image/SKILL.md"]
        line = next(line for line in skill.splitlines() if line.endswith(" latest"))
        assert shlex.split(line)[0] == f"C:/Users/{folder}/python.exe"
