"""Other people's MCP clients: the official SDK, and opencode with the MCP entry alone."""

import asyncio
import json
import os
import re

import pytest
from mcp import Client, StdioServerParameters

from rigs.drawing import picture
from rigs.hosts import text_of
from rigs.product import ROOT, SERVER


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_sdk(worker, mode, version):
    picture("Invoice 1042").save("a.png")

    async def drive():
        place = StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=dict(os.environ))
        async with Client(place, mode=mode) as client:
            assert client.protocol_version == version
            assert (await client.list_tools()).tools[0].name == "ocr_image"
            assert (await client.call_tool("ocr_image", {"target": "absent.png"})).is_error
            return await client.call_tool("ocr_image", {"target": "a.png"})

    assert asyncio.run(drive()).content[1].text == "Invoice 1042"


@pytest.mark.parametrize("name", ["opencode1", "opencode2"])
def test_the_readme_entry_lets_a_model_read_the_post(make_host, name):
    host = make_host(name)
    entry = re.search(r"```json\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    host.configure(**json.loads(entry.replace("/path/to/unlimited-ocr-mcp", str(ROOT))))
    host.model.script = [("ocr_image", {})]
    for text in ("An older post", "TypeError: cart is undefined"):
        picture(text).save(host.project / "shot.png")
        host.ask("what does it say", host.project / "shot.png")
        assert "ERROR: Cannot read" in text_of(*host.model.turns()[-1]["messages"])
        assert text in host.model.results()[0]
