"""Layouts and comparisons of screens whose text is given, so that no misreading plays a part."""

import io
import json
import re

import pytest
from PIL import Image

from rigs.drawing import encoded
from rigs.scenes import Sketch
from unlimited_ocr.sight.changes import Change, write_changes
from unlimited_ocr.sight.elements import element_from_wire
from unlimited_ocr.sight.outline import outline
from unlimited_ocr_worker.sight.changes import Capture, Comparison
from unlimited_ocr_worker.sight.panels import survey


def received(elements):
    return [element_from_wire(one, lambda box: box) for one in json.loads(json.dumps(elements))]


def layout(sketch):
    return [block.text for block in outline(received(survey(sketch.scene())))]


def differences(*scenes):
    comparison = Comparison(*(Capture(scene.image, survey(scene)) for scene in scenes))
    changes = [Change(k, received(a), received(b), c) for k, a, b, c in comparison.changes()]
    return [block.text for block in write_changes(changes, comparison.scale)]


def test_panels_nest_with_exact_boxes_and_colours_and_overflow_is_told():
    sketch = Sketch(420, 220)
    sketch.panel(20, 20, 200, 170, "#eff6ff", "#2563eb", border_px=2)
    sketch.text(36, 60, "A line that runs well past its card")
    sketch.panel(36, 120, 110, 34, "#dc2626")
    sketch.text(50, 143, "HELLO", "#ffffff", px=20)
    sketch.panel(260, 100, 120, 2, "#16a34a")
    page, card, long, button, label, line = layout(sketch)
    assert page == "page [0, 0, 420, 220] #ffffff"
    assert card == "  panel [20, 20, 200, 170] #eff6ff border 2px #2563eb"
    assert long.startswith('    "A line') and ", overflows right by" in long
    assert button == "    panel [36, 120, 110, 34] #dc2626"
    x0, y0, x1, y1 = (
        sketch.image.crop((36, 120, 146, 154)).getchannel("G").point(lambda v: v > 120).getbbox()
    )
    assert label == f'      "HELLO" {[36 + x0, 120 + y0, x1 - x0, y1 - y0]} #ffffff 20px'
    assert line == "  line [260, 100, 120, 2] #16a34a"


def test_a_table_is_one_panel_with_lines_and_a_heavy_border_is_no_panel():
    sketch = Sketch(300, 200)
    sketch.panel(10, 10, 270, 160, "white", "#cccccc", border_px=3)
    for y in (60, 110):
        sketch.panel(10, y, 270, 3, "#cccccc")
    _, table, *lines = layout(sketch)
    assert table == "  panel [10, 10, 270, 160] #ffffff border 3px #cccccc"
    assert [re.sub("26[45]", "264", line) for line in lines] == [
        f"    line [13, {y}, 264, 3] #cccccc" for y in (60, 110)
    ]


def test_a_line_is_parted_at_a_badge_and_a_control_stands_by_itself():
    sketch = Sketch(300, 80)
    sketch.checkbox(20, 28, ticked=True)
    sketch.panel(96, 22, 66, 28, "#ffe0d0")
    sketch.text(44, 41, "Builds     failing", read_as="Builds failing")
    _, box, text, badge, word = layout(sketch)
    assert box == "  [x] [20, 28, 14, 14] #0075ff"
    assert (text[:9], badge[:7], word[:13]) == ('  "Builds', "  panel", '    "failing"')


def form(
    scroll=0, size=(360, 300), ticked=True, time="30 minutes", button="#2563eb", drop=0, **more
):
    sketch = Sketch(*size)
    for row, text in enumerate(("General", "Security", "Session store", "Callback address")):
        sketch.text(20, 70 + 28 * row - scroll, text, **more if row == 3 else {})
    sketch.checkbox(20, 170 - scroll, ticked)
    sketch.text(44, 183 - scroll, "Require login")
    sketch.text(20, 215 - scroll, time)
    sketch.panel(200, 230 + drop - scroll, 90, 30, button)
    sketch.text(226, 251 + drop - scroll, "Save", "#ffffff")
    sketch.text(20, 330 - scroll, "Delete account")
    sketch.panel(0, 0, size[0], 40, "#1e293b")
    sketch.lines = [line for line in sketch.lines if 50 < line.place.y < size[1]]
    sketch.text(20, 26, "Acme", "#ffffff")
    return sketch


@pytest.mark.parametrize("size", [(360, 300), (320, 280), (500, 310)])
def test_only_what_differs_is_told_whatever_the_size(size):
    after = form(size=size, ticked=False, time="60 minutes", button="#dc2626")
    state, text, colour = differences(form().scene(), after.scene())
    assert state == 'changed "[x] Require login" -> "[ ] Require login" at [20, 170, 14, 14]'
    assert text.startswith('changed "30 minutes" -> "60 minutes" at [2')
    assert colour == "changed panel at [200, 230, 90, 30]: colour #2563eb -> #dc2626"


def test_what_moved_is_told_once_with_its_distance():
    assert differences(form().scene(), form(drop=14).scene()) == [
        'moved 14px down: "Save", panel, [200, 230, 90, 30] -> [200, 244, 90, 30]'
    ]


def test_a_scroll_under_a_fixed_bar_removes_and_adds_nothing():
    gone, changed, new, moved = differences(form().scene(), form(40, time="5 minutes").scene())
    assert gone.startswith("out of view") and gone.endswith(': "General"')
    assert changed.startswith('changed "30 minutes" -> "5 minutes"')
    assert new.startswith("into view") and new.endswith(': "Delete account"')
    assert moved.startswith('moved 40px up: "Security"')


def test_a_misreading_is_no_difference_and_hides_none():
    missed = form()
    del missed.lines[0]
    for other in (form(read_as="Ca11back address"), missed):
        assert differences(form().scene(), other.scene()) == []
    changed = form()
    changed.image = form(time="80 minutes").image
    (patch,) = differences(form().scene(), changed.scene())
    assert patch.startswith("pixels differ at [2") and patch.endswith('near "30 minutes"')


def test_compression_is_no_difference():
    after = form(time="60 minutes", ink="#dc2626")
    lossy = Image.open(io.BytesIO(encoded(after.image, "JPEG", quality=80)))
    (only,) = differences(form(ink="#dc2626").scene(), after.scene(lossy))
    assert only.startswith('changed "30 minutes" -> "60 minutes"')


def test_new_and_gone_text_is_told():
    after = form()
    after.text(200, 100, "Saved", "#16a34a")
    (added,), (removed,) = (
        differences(*pair)
        for pair in ((form().scene(), after.scene()), (after.scene(), form().scene()))
    )
    assert added.startswith('added "Saved" at [20') and removed.startswith('removed "Saved"')
