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
