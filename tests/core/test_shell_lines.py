"""Commands that a shell will parse: those that we suggest, and a key's own."""

import shlex
import subprocess
import sys

from unlimited_ocr.call import Call
from unlimited_ocr.config import load_config
from unlimited_ocr.hosts.plans import HOSTS
from unlimited_ocr.web import settings


def test_on_windows_the_skills_command_survives_git_bash(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for folder in ("Ann", "Ann Lee", "O'Neil(1)"):
        monkeypatch.setattr(sys, "executable", rf"C:\Users\{folder}\python.exe")
        skill = HOSTS["pi"](False).files["skills/ocr-image/SKILL.md"]
        line = next(line for line in skill.splitlines() if line.endswith(" latest"))
        assert shlex.split(line)[0] == f"C:/Users/{folder}/python.exe"


def test_on_windows_a_keys_command_reaches_cmd_with_its_quotes(monkeypatch, home):
    def run(argv, *rest):
        return (argv if isinstance(argv, str) else subprocess.list2cmdline(argv)).encode()

    home.configure(web={"enabled": True, "exaApiKey": '!op read "op://My Vault/exa"'})
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(settings, "run", run)
    line = settings.find_key("exa", load_config(), Call()).value
    assert line.endswith('/s /c "op read "op://My Vault/exa""')
