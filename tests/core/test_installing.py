"""Editing a host's config, and knowing our files from the user's."""

import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigs.product import cli
from unlimited_ocr import jsonc
from unlimited_ocr.hosts.installing import to_install, to_uninstall
from unlimited_ocr.hosts.plans import HOSTS

CONFIGS = {
    "absent": None,
    "empty": "",
    "only a comment": "// to do",
    "bare": "{}",
    "commented": '// mine\n{\n  /* "mcp": {} */\n  "url": "http://a//b", // why\n}\n',
    "windows": '\ufeff{\r\n\t"mcp": {\r\n\t\t"other": {"type": "local"},\r\n\t},\r\n}',
    "empty mcp": '{"mcp": { /* none yet */ }}',
    "nested": '{"mcp": {"servers": {}}}',
    "name taken": '{"mcp": {"ocr": {"type": "remote"}}}',
}


@pytest.fixture
def folder():
    path = Path(os.environ["HOME"], ".config/opencode")
    path.mkdir(parents=True)
    return path


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def carry_out(work, host="opencode"):
    changes = work(HOSTS[host](False))
    changes.apply()
    return changes


@pytest.mark.parametrize("name", CONFIGS)
def test_install_can_be_repeated_and_uninstall_restores_every_byte(folder, name):
    if CONFIGS[name] is not None:
        (folder / "opencode.jsonc").write_bytes(CONFIGS[name].encode())
    before = tree(folder)
    carry_out(to_install)
    (config,) = folder.glob("opencode.json*")
    servers = jsonc.loads(config.read_bytes().decode())["mcp"]
    entry = servers.get("servers", servers)["unlimited-ocr" if name == "name taken" else "ocr"]
    assert entry["codemode"] is False
    assert all(map(os.path.isabs, entry["command"]))
    assert carry_out(to_install).files == {}
    carry_out(to_uninstall)
    assert tree(folder) == before


def test_edits_made_since_are_kept(folder):
    config, skill = folder / "opencode.json", folder / "skills/ocr-image/SKILL.md"
    config.write_text('{\n  "model": "a" // old\n}')
    carry_out(to_install)
    config.write_text(
        jsonc.with_member(config.read_text().replace("// old", "// new"), ["mcp", "x"], 1)
    )
    skill.write_text("my own")
    for work in (to_install, to_uninstall):
        assert "your own changes" in carry_out(work).notes[0]
    assert config.read_text() == '{\n  "mcp": {\n    "x": 1\n  },\n  "model": "a" // new\n}'
    assert [path for path, data in tree(folder).items() if data and path != config] == [skill]


def test_an_entry_with_another_interpreter_is_still_ours(folder):
    carry_out(to_install)
    config = folder / "opencode.json"
    config.write_text(config.read_text().replace(sys.executable, "python3"))
    carry_out(to_uninstall)
    assert tree(folder) == {}


def test_a_moved_interpreter_is_noticed_and_corrected(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", "/old/python")
        carry_out(to_install)
    assert "not from this copy" in cli("status", status=1).stdout
    carry_out(to_install)
    assert not any(b"/old/python" in data for data in tree(folder).values() if data)
    assert f"installed in {folder}\n" in cli("status", status=1).stdout


@pytest.mark.parametrize("text", [b'{"a": 1 "b": 2}', b"[]", b'{"mcp": 1}', b'{"a": "\xe9"}'])
def test_a_config_that_cannot_be_parsed_is_left_alone(folder, text):
    (folder / "opencode.json").write_bytes(text)
    snippet = carry_out(to_install).undone.partition("Add this to it: ")[2]
    assert json.loads(f"{{{snippet}}}")["mcp"]["ocr"]["type"] == "local"
    assert (folder / "opencode.json").read_bytes() == text


def test_a_linked_private_config_stays_so(folder, tmp_path):
    real = tmp_path / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o600)
    (folder / "opencode.json").symlink_to(real)
    carry_out(to_install)
    assert ("ocr" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("host", HOSTS)
def test_a_dry_run_changes_nothing(host):
    before = tree(Path(os.environ["HOME"]))
    assert "Would write" in cli("install", host, "--dry-run", "--web").stderr
    assert "Nothing is installed" in cli("uninstall", host).stderr
    assert tree(Path(os.environ["HOME"])) == before


def test_uninstall_says_what_it_leaves_and_how_to_remove_it(home):
    for host in HOSTS:
        carry_out(to_install, host)
    left = cli("uninstall", "opencode").stderr.partition("These stay")[2]
    assert f"Delete the folder {home.path}\n" in left
    assert "uninstall pi\n" in left
    assert "uninstall opencode" not in left


_GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", "/* , } */", '// "a": {\n'])
_KEYS = st.text('ab"/,}', max_size=2)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | _KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)


def scattered(value, draw):
    """Write the value with comments, spaces and trailing commas wherever they may be."""
    text = json.dumps(value)
    if isinstance(value, (dict, list)):
        pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        items = [
            ("" if key is None else scattered(key, draw) + ":") + scattered(item, draw)
            for key, item in pairs
        ]
        comma = draw(st.sampled_from(["", ","])) * bool(items)
        text = text[0] + ",".join(items) + comma + draw(_GAPS) + text[-1]
    return draw(_GAPS) + text + draw(_GAPS)


@given(st.dictionaries(_KEYS, _VALUES, max_size=4), _VALUES, st.data())
def test_adding_and_removing_a_member_changes_nothing_else(value, new, data):
    text = scattered(value, data.draw)
    assert jsonc.loads(text) == value
    edited = jsonc.with_member(text, ["new", "inner"], new)
    assert jsonc.loads(edited) == {**value, "new": {"inner": new}}
    assert jsonc.without(edited, ["new"]) == text
    for key in value:
        assert jsonc.loads(jsonc.without(text, [key])) == {
            k: v for k, v in value.items() if k != key
        }


@given(st.text('{}[]",:/*\\\n a1', max_size=20))
def test_any_text_parses_as_json_does_or_is_refused(text):
    try:
        value = jsonc.loads(text)
    except ValueError:
        with pytest.raises(ValueError, match=r"line \d"):
            json.loads(text)
    else:
        assert "/" in text or "," in text or value == json.loads(text)
