"""What the header says besides the text."""

from unlimited_ocr.job import Options
from unlimited_ocr.page import Block, Box, Page, Seen, Word
from unlimited_ocr.pipeline.rendering import render

BOX = Box(10, 20, 50, 40)


def notes(*seen, text="Save Paid Paid", words=(), **more):
    page = Page((Block(text, BOX, words=words),), seen=seen, regions=1, **more)
    rendered = render(page, Options(), None)
    return " ".join([*rendered.missing, *rendered.notes])


def test_marks_come_first_and_stress_of_one_kind_is_listed():
    assert notes(
        Seen("faint", BOX, "Search"),
        Seen("faint", BOX, "Apply"),
        Seen("drawing", BOX),
        Seen("arrow", BOX, "Save", "red", "this one"),
        Seen("circle", BOX, "", "blue", near="Save"),
    ) == (
        'Seen: red arrow from "this one" to "Save"; blue circle around [10, 20, 40, 20] near '
        '"Save"; faint "Search", "Apply"; drawing at [10, 20, 40, 20], not read.'
    )


def test_many_drawings_are_named_together():
    drawings = (Seen("drawing", BOX.moved(100 * n, 0)) for n in range(5))
    assert notes(*drawings) == "Seen: drawings within [10, 20, 440, 20], not read."


def test_a_text_that_occurs_twice_is_told_by_its_box():
    assert (
        notes(Seen("box", BOX, "Paid", "red")) == 'Seen: red box around "Paid" at [10, 20, 40, 20].'
    )


def test_texts_are_quoted_and_long_ones_cut():
    assert '"say \\"hi\\"; then"' in notes(Seen("selected", BOX, 'say "hi"; then'))
    said = notes(*(Seen("text", BOX, str(n) * 900, "red") for n in range(9)))
    assert (len(said) < 900, said[-12:]) == (True, " and 7 more.")


def test_doubts_and_scripts_are_named_and_a_plain_page_gets_nothing():
    assert notes(words=(Word("Save", BOX, 0.6), Word("Mac", BOX, 0.4, "Mac"))) == ""
    assert "'l0g' (or 'log')" in notes(words=(Word("l0g", BOX, 0.5, "log"),))
    long = Word("x" * 90 + "l0g", BOX, 0.5, "x" * 90 + "log")
    assert f"'…{'x' * 19}l0g' (or '…{'x' * 19}log')" in notes(words=(long,))
    assert "in Thai script" in notes(unread=(BOX,), scripts=("Thai",))
