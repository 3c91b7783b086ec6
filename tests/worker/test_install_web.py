"""`install --web` edits config.json, however that was saved."""

import json

import pytest

from rigs.product import cli


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_web_is_turned_on_and_the_other_settings_are_kept(home, encoding):
    path = home.path / "config.json"
    path.write_text(json.dumps(home.config), encoding)
    cli("install", "pi", "--web")
    assert json.loads(path.read_bytes()) == {**home.config, "web": {"enabled": True}}
