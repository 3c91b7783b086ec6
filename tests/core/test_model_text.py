"""The model's markup, its loops, and the event stream that carries them."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigs.product import DATA
from unlimited_ocr.backends.model import markup
from unlimited_ocr.backends.model.loops import LoopGuard
from unlimited_ocr.backends.model.server import events
from unlimited_ocr.page import Box

PAGE = Box(0, 0, 2000, 1000)
MARKER = re.compile(r"<\|/?(det|ref)|<BLOCK|<FORK|<PAGE|<｜|\[\d+, \d+, \d+|</?t[dr]\b")
TABLE = "<table><tr><td colspan=2>a|b</td></tr><tr><td>1 < 2</td><td>&#36;5</td></tr></table>"
DIALECTS = {
    "special": "<|det|>{} [100, 100, 500, 200]<|/det|>{}\n",
    "bare": "{} [100, 100, 500, 200]{}\n",
    "deepseek": "<|ref|>{}<|/ref|><|det|>[[100, 100, 500, 200]]<|/det|>\n{}\n\n",
    "second": "<BLOCK>{}[100, 100, 500, 200]<FORK>{}\n",
}
PARTS = [("title", "Report"), ("equation", r"\[ a_{[1]} \]"), ("table", TABLE), ("image", "")]
GOOD = "Prices rose in March, as the table below shows in some detail. Costs did not.\n"


def reply_in(dialect):
    return "".join(DIALECTS[dialect].format(*part) for part in PARTS)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_blocks(dialect):
    blocks = markup.parse(reply_in(dialect) + "<｜end▁of▁sentence｜>", PAGE)
    table = "| a\\|b |  |\n| --- | --- |\n| 1 < 2 | $5 |"
    assert [block.text for block in blocks] == ["## Report", r"\[ a_{[1]} \]", table, "[Image]"]
    assert {block.box for block in blocks} == {Box(200, 100, 1000, 200)}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_reply_cut_anywhere_leaks_no_marker(dialect):
    reply = reply_in(dialect)
    for end in range(len(reply)):
        text = "\n".join(block.text for block in markup.parse(reply[:end], PAGE, cut=True))
        assert not MARKER.search(text), reply[:end]


def test_code_that_looks_like_a_marker_stays():
    assert markup.parse("values [1, 2, 3, 4]", PAGE)[0].text == "values [1, 2, 3, 4]"


_PIECES = [
    "<|det|>",
    "<|/det|>",
    "<|ref|>",
    "<|/ref|>",
    "<BLOCK>",
    "<FORK>",
    "<PAGE>",
    "<|",
    "det|>",
]
_PIECES += ["text", "table ", "[1, 2, 3, 4]", "[[9999, 0, 0, 5]]", "\n", "<table>", "<td>", "[1, "]


@given(st.lists(st.sampled_from(_PIECES), max_size=14), st.booleans())
def test_any_markup_gives_blocks_on_the_page(pieces, cut):
    for block in markup.parse("".join(pieces), PAGE, cut):
        assert not re.search(r"<\|/?(det|ref)\|>|<BLOCK>|<FORK>|<PAGE>", block.text)
        assert not block.box or (PAGE.holds(*block.box[:2]) and PAGE.holds(*block.box[2:]))


def stop(text, step=3, height_px=0):
    """Return where the guard stopped the stream and how much it kept, or None."""
    guard = LoopGuard(height_px)
    for start in range(0, len(text), step):
        if (good := guard.feed(text[start : start + step], start + step >= len(text))) is not None:
            return start + step, good
    return None


LOOPS = {
    "word": lambda n: "Total",
    "phrase": lambda n: "and so it was that ",
    "line": lambda n: "## Amtliche Mitteilung\n\n",
    "chinese": lambda n: "本页无正文，",
    "counter": lambda n: f"{n + 1}. ",
    "drifting boxes": lambda n: f"<|det|>text [80, {n}, 900, {n + 9}]<|/det|>The same sentence.\n",
    "numbered lines": lambda n: f"{n + 1}. Add to cart\n",
    "empty cells": lambda n: "<td></td>",
    "dots": lambda n: ". ",
}


@pytest.mark.parametrize("kind", LOOPS)
def test_a_synthetic_loop_is_stopped_early_and_what_came_before_is_kept(kind):
    stopped, good = stop(GOOD + "".join(map(LOOPS[kind], range(900))))
    assert stopped - len(GOOD) <= 1500
    assert len(GOOD) <= good < len(GOOD) + 200


def test_thirty_equal_rows_are_a_table_however_small_the_image():
    row = "<tr><td>Standard licence, one year</td><td>1</td><td>99.00</td></tr>"
    assert stop(f"<table><tr><td>Item</td></tr>{row * 30}</table>{GOOD}") is None
    assert stop(f"<table>{row * 40}")[0] < 35 * len(row)


ROWS = {
    "HTML": lambda n: "<tr><td>Standard licence, one year</td><td>99.00</td></tr>",
    "Markdown": lambda n: "\n| Standard licence, one year | 99.00 |",
    "numbered": lambda n: f"<tr><td>{n + 1}</td><td>Standard licence, one year</td></tr>",
    "lines": lambda n: "Standard licence, one year   99.00\n",
    "paragraphs": lambda n: "Standard licence, one year   99.00\n\n",
    "boxes": lambda n: f"<|det|>text [80, {n * 2}, 900, {n * 2 + 2}]<|/det|>Standard licence\n",
}


@pytest.mark.parametrize("kind", ROWS)
def test_equal_rows_run_as_far_as_the_image_has_room(kind):
    rows = list(map(ROWS[kind], range(499)))
    assert stop(GOOD + "".join(rows[:390]) + GOOD, 50, height_px=3200) is None
    stopped, good = stop(GOOD + "".join(rows), 50, height_px=3200)
    assert len(GOOD) <= good < len(GOOD) + 200
    assert stopped < len(GOOD + "".join(rows[:410]))


@pytest.mark.parametrize(
    "box",
    [
        lambda n: [80, n, 900, n + 9],
        lambda n: [80, 999, 900, 999],
        lambda n: [80, 1000 + n * 20, 900, 1020 + n * 20],
    ],
    ids=["overlapping", "flat", "off the page"],
)
def test_copies_whose_boxes_have_no_room_are_a_loop_at_once(box):
    text = "".join(f"<|det|>text {box(n)}<|/det|>The same sentence.\n" for n in range(200))
    assert stop(text, height_px=3200)[0] <= 1500


def test_contents_pages_and_screens_are_no_loops():
    names = ["Scope", "Terms", "Method", "Results", "Errors", "Outlook", "Index"]
    contents = "".join(f"{n}. {names[n * n % 7]} {'. ' * 40}{n * n + 3}\n" for n in range(60))
    for text in (contents, *(path.read_text("utf-8") for path in DATA.glob("screens/*.txt"))):
        assert stop(text) is None


def test_the_recordings(outside):
    starts = {"counter": 0, "boxes": 1213, "line": 492, "phrase": 1987, "cell": 132}
    paths = [*outside.glob("model-outputs/*.txt"), *outside.glob("screens/*.txt")]
    assert len(paths) > 60
    for path in paths:
        text = path.read_text("utf-8")
        if path.name.startswith("loop-"):
            start, (stopped, good) = starts[path.stem.split("-")[-1]], stop(text)
            assert start <= good < stopped <= start + 1500, path.name
        else:
            assert stop(text) is None, path.name
        if path.parent.name == "model-outputs":
            assert not MARKER.search("\n".join(b.text for b in markup.parse(text, PAGE, cut=True)))


@given(
    st.text("abc 1\n", max_size=200), st.text("xyz, ", min_size=1, max_size=60), st.integers(1, 50)
)
def test_any_repetition_is_stopped_however_it_is_chunked(before, unit, step):
    stopped, good = stop(before + unit * (3000 // len(unit)), step)
    assert len(before.rstrip()) - 20 <= good < stopped <= len(before) + 1500


@given(st.lists(st.text(), max_size=5), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", " "]))
def test_events_survive_comments_and_line_ends(texts, newline, space):
    sent = [{"content": text} for text in texts]
    data = (json.dumps(event, ensure_ascii=False) for event in sent)
    stream = "".join(f": ping\n\nevent: x\ndata:{space}{line}\n\n" for line in data)
    lines = f"{stream}data: [DONE]\n\n".replace("\n", newline).encode().splitlines(keepends=True)
    assert list(events(lines)) == sent
