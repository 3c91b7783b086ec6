"""Layout of measured lines, whatever backend measured them."""

from hypothesis import given
from hypothesis import strategies as st

from unlimited_ocr import markdown
from unlimited_ocr.layout import lay_out, to_markdown
from unlimited_ocr.page import Block, Box, Page


def at(column, row, text, pitch=None):
    return Block(
        text, Box(column * 8, row * 20, (column + len(text)) * 8, row * 20 + 14), pitch=pitch
    )


def laid_out(*blocks):
    return to_markdown(lay_out(Page(blocks[::-1])))


def test_code_keeps_its_indentation_and_blank_lines():
    lines = at(0, 0, "if a:", 8), at(4, 1, "b = 1", 8), at(14, 1, "# ```", 8), at(0, 3, "}", 8)
    assert laid_out(*lines) == markdown.fence("if a:\n    b = 1     # ```\n\n}")


def test_a_line_number_stays_with_its_line_however_it_was_measured():
    numbers = [at(0, row, str(row + 11), 8) for row in range(1, 5)]
    code = at(0, 0, "11  def a():", 8), at(8, 1, "pass", 8), at(4, 3, "a()", 8), at(4, 4, "b()", 8)
    wanted = "11 def a():\n12     pass\n13\n14 a()\n15 b()"
    assert laid_out(*numbers, *code) == markdown.fence(wanted)


def test_columns_of_prose_are_read_one_after_the_other():
    sides = [[f"and so the {side} text runs on and on {n}" for n in range(5)] for side in "ab"]
    blocks = (
        at(45 * i, row, text) for i, side in enumerate(sides) for row, text in enumerate(side)
    )
    assert laid_out(*blocks) == "\n\n".join(map("\n".join, sides))


def test_a_table_keeps_its_empty_cells():
    rows = [["Name", "Qty", "Note"], ["a|b", "", "x"], ["c", "2", ""], ["d", "3", "y"]]
    cells = (
        at(12 * x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text
    )
    assert laid_out(*cells) == markdown.table(rows)


_PLACES = st.tuples(
    st.integers(0, 40), st.integers(0, 8), st.sampled_from([None, 8]), st.booleans()
)


@given(st.lists(_PLACES, max_size=25))
def test_every_line_comes_out_once(places):
    blocks = [
        at(column, row, f"{row + 1} " * numbered + f"w{number}x", pitch)
        for number, (column, row, pitch, numbered) in enumerate(places)
    ]
    text = laid_out(*blocks)
    assert [text.count(f"w{number}x") for number in range(len(places))] == [1] * len(places)


def ruled(rules, *blocks):
    return to_markdown(lay_out(Page(blocks[::-1], rules=tuple(Box(*rule) for rule in rules))))


def test_a_side_bar_is_read_apart_from_the_pane_and_the_bars():
    side = [at(0, row, name) for row, name in ((2, "Inbox"), (4, "Sent"), (7, "Drafts"))]
    pane = [at(14, row, f"Message number {row} is long enough") for row in range(2, 8)]
    rules = (0, 30, 400, 31), (90, 30, 91, 170)
    text = ruled(rules, at(0, 0, "File"), at(20, 0, "Help"), *side, *pane)
    assert text.split()[:6] == ["File", "Help", "Inbox", "Sent", "Drafts", "Message"]


def test_a_floating_menu_is_read_after_what_it_covers():
    behind = [at(0, row, f"row {row} of the list") for row in range(12)]
    menu = [at(22, row + 0.5, name) for row, name in ((3, "Cut"), (5, "Copy"), (7, "Paste"))]
    frame = (165, 55, 166, 190), (260, 55, 261, 190), (165, 55, 260, 56), (165, 190, 260, 191)
    below = at(0, 12, "a status bar that runs on under the menu and beyond")
    assert ruled(frame, *behind, *menu, below).split()[-3:] == ["Cut", "Copy", "Paste"]


def test_a_ruled_table_is_not_cut_at_its_rules():
    rows = [["Name", "Qty"], ["Bolt", "4"], ["Nut", "12"]]
    cells = (at(1 + 12 * x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row))
    rules = [(0, y, 200, y + 1) for y in (17, 37)] + [(90, 0, 91, 60)]
    assert ruled(rules, *cells) == markdown.table(rows)


def test_menus_and_tool_bars_are_no_tables():
    items = [("Open", "Ctrl+O"), ("Save", "Ctrl+S"), ("Print", "Ctrl+P"), ("Close", "Ctrl+W")]
    menu = [at(20 * x, y, text) for y, row in enumerate(items) for x, text in enumerate(row)]
    assert laid_out(*menu) == "\n".join(map("  ".join, items))
    bars = (
        at(0, 0, "Back"),
        at(20, 0, "Share"),
        at(40, 0, "Help"),
        at(0, 1, "All"),
        at(23, 1, "Images"),
        at(43, 1, "Videos"),
    )
    assert "|" not in laid_out(*bars)


def test_a_value_does_not_come_between_a_title_and_its_subtitle():
    lines = at(0, 0, "OpenSSH Client"), at(0, 0.9, "Added in March"), at(40, 0.45, "15.2 MB")
    assert laid_out(*lines) == "OpenSSH Client\nAdded in March\n\n15.2 MB"


def test_a_forms_labels_stay_with_their_fields():
    rows = [("On start:", "Restore"), ("", "Opens the last tabs"), ("", "Needs a restart")]
    rows += [("", "See the manual"), ("On exit:", "Ask"), ("", "Saves the tabs")]
    lines = [
        at(12 * x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text
    ]
    assert laid_out(*lines).split() == " ".join(map(" ".join, rows)).split()


def test_a_value_does_not_come_into_a_sentence_that_wraps():
    texts = "Shell", "The one that opens when you press the", "key for a new tab"
    lines = [at(0, row * 0.9, text) for row, text in enumerate(texts)]
    assert laid_out(*lines, at(50, 0.9, "zsh")) == "\n".join(texts) + "\n\nzsh"


def test_the_borders_of_fields_do_not_part_them_from_their_labels():
    lines = [at(0, 2 * row, text) for row, text in enumerate(["Name", "Schema", "Comment"])]
    lines += [at(17, 0.1, "emp_admin"), at(17, 2.1, "public")]
    walls = [(128, 40 * row - 6, 129, 40 * row + 22) for row in range(3)]
    assert ruled(walls, *lines).split() == ["Name", "emp_admin", "Schema", "public", "Comment"]


def test_a_switch_stays_with_its_label_however_uneven_the_help_under_it():
    settings = {"Match braces?": "[on]", "Fold code?": "[off]", "Wrap lines?": "[on]"}
    help_lines = "This is set for all of the open", "windows, and for those that are", "new."
    lines = []
    for index, (label, state) in enumerate(settings.items()):
        lines += [at(0, 6 * index, label), at(24, 6 * index, state)]
        lines += [at(24, 6 * index + 1.5 * row, text) for row, text in enumerate(help_lines, 1)]
    words = " ".join(laid_out(*lines).split())
    assert all(f"{label} {state}" in words for label, state in settings.items())


def test_a_side_bar_is_no_form():
    lines = [at(0, 2 * row, text) for row, text in enumerate(["Inbox", "Sent", "Drafts"])]
    lines += [at(17, 0, "Today"), at(17, 2.9, "Yesterday")]
    read = ruled([(128, -6, 129, 110)], *lines)
    assert read.split() == ["Inbox", "Sent", "Drafts", "Today", "Yesterday"]


def test_centred_headings_belong_to_their_table():
    rows = [["10.0.0.1", "alpha"], ["10.0.0.2", "beta"], ["10.0.0.3", "gamma"], ["10.0.0.4", "pi"]]
    cells = [at(1 + 20 * x, y + 1, text) for y, r in enumerate(rows) for x, text in enumerate(r)]
    rules = [(0, y, 400, y + 1) for y in (17, 37, 57, 77)]
    read = ruled(rules, at(7, 0, "Address"), at(33, 0, "Name"), *cells)
    assert read == markdown.table([["Address", "Name"], *rows])


def test_a_list_of_ticked_boxes_is_no_table():
    names = "parse", "write", "read", "close"
    lines = [at(6 * x, y, text) for y, n in enumerate(names) for x, text in enumerate(("[x]", n))]
    assert laid_out(*lines) == "\n".join(f"[x]  {name}" for name in names)


def test_values_that_are_centred_on_a_title_and_its_subtitle_share_their_row():
    rows = [[f"file{n}.js", f"/static/v{n}", "GET", f"{n}0 kB"] for n in range(1, 5)]
    places = (0, 0), (0, 0.9), (20, 0.45), (30, 0.45)
    cells = (
        at(x, 2.5 * n + y, text) for n, row in enumerate(rows) for (x, y), text in zip(places, row)
    )
    assert laid_out(*cells) == markdown.table([[f"{a} {b}", *rest] for a, b, *rest in rows])


def test_a_short_line_is_fenced_with_its_code_whatever_its_font_seemed():
    lines = at(0, 0, "{"), at(2, 1, '"names": [', 8), at(2, 2, "],", 7), at(2, 3, '"count": 1', 8)
    assert laid_out(*lines) == markdown.fence('{\n  "names": [\n  ],\n  "count": 1')


def test_a_terminals_coloured_column_stays_beside_its_names():
    rows = [f"The setting number {n}" for n in range(8)]
    cells = [at(x, y, text, 8) for y, row in enumerate(rows) for x, text in ((0, row), (24, "on"))]
    read = ruled([(184, 0, 185, 160)], *cells)
    assert read == markdown.fence("\n".join(f"{row}    on" for row in rows))


def test_line_numbers_far_to_the_right_do_not_part_a_terminals_columns():
    rows = [(f"process{n}", f"{n}0.5 /usr/bin/tool --level {n} --quiet") for n in range(6)]
    cells = [at(12 * x, y, text, 8) for y, row in enumerate(rows) for x, text in enumerate(row)]
    editor = [at(x, y + 1, t, 8) for y in range(4) for x, t in ((50, str(y + 1)), (53, "pass"))]
    read = " ".join(laid_out(*cells, *editor).split())
    assert [" ".join(row) in read for row in rows] == [True] * 6
