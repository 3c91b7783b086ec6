"""Small captures of what people paste, each of a kind that is easy to misread."""

import json
import re

import pytest

from rigs.product import DATA
from rigs.score_real import score_replies

CASES = json.loads((DATA / "pastes/cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_paste(server, case):
    """`has` must match the text, `header` the header, and `lacks` neither."""
    header, text = (
        re.sub(r"[ \t]+", " ", part) for part in server.ocr(DATA / "pastes" / case["file"])
    )
    header = header.partition(case["file"])[2]
    for key, place in (("has", text), ("header", header)):
        assert [p for p in case.get(key, []) if not re.search(p, place, re.M)] == [], (header, text)
    assert [p for p in case.get("lacks", []) if re.search(p, f"{header}\n{text}", re.M)] == []


def test_real_screenshots(server, outside):
    folder = outside / "public/real"
    paths = [path for path in folder.iterdir() if path.suffix in (".png", ".jpg")]
    scores = score_replies(folder, {path.stem: server.ocr(path) for path in paths})
    assert scores["phrases"] > 0.96
    assert scores["passages"] > 0.86
    assert max(scores["stray"], scores["lost"]) < 0.03
    assert scores["controls"] > 0.9
    assert scores["marks"] > 0.8
    assert scores["false tables"] <= 2
    assert scores["false script warnings"] == 0
