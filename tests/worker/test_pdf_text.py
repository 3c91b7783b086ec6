"""A PDF's text: nothing changed, nothing dropped, and nothing that a reader would not see."""

import re
from pathlib import Path

import pytest

from rigs.drawing import pdf, picture
from rigs.printing import SENTENCES, annotation, fill, lines, print_pdf, raised, rule, text

PARAGRAPH = " ".join(SENTENCES)
HIDDEN = "does not show"


def test_raised_text_and_footnotes(server):
    page = text(72, 100, "It lasts 10", *raised("5", " cycles in H"), *raised("2", "O.", rise=-2))
    page += text(72, 130, "On the 1", *raised("st", " it costs $450"), *raised("2", " a year."))
    page += lines(160) + text(72, 600, "2 Before any tax.", size=8)
    assert server.fetch(print_pdf(page))[1].split("\n\n") == [
        "It lasts 10^5 cycles in H_2O.",
        "On the 1st it costs $450[^2] a year.",
        PARAGRAPH,
        "[^2]: Before any tax.",
    ]


def test_strokes_strike_out_or_are_underscores_and_underlines_say_nothing(server):
    page = (
        text(72, 100, "Was $80$60 in all") + rule(94, 97, 110.6, 97) + rule(130, 101.5, 150, 101.5)
    )
    page += text(72, 130, "max") + rule(91.5, 130, 95, 130) + text(95.2, 130, "retries")
    page += text(72, 160, "Thirty days")
    marks = [annotation("StrikeOut", 71, 151, 98, 163)]
    assert server.fetch(print_pdf(page, annotations=marks))[1].split() == [
        *("Was", "~~$80~~$60", "in", "all", "max_retries", "~~Thirty~~", "days")
    ]


def test_accents_that_are_drawn_apart_go_on_their_letters(server):
    page = text(72, 100, "Caf") + text(88.6, 100, "´") + text(87.6, 100, "e and don´t")
    assert server.fetch(print_pdf(page))[1] == "Café and don´t"


def test_right_to_left_text_is_in_reading_order(server):
    page = text(72, 100, "fed 42 cba", font="H")
    assert server.fetch(print_pdf(page))[1] == "אבג 42 דהו"


def test_links_comments_and_fields(server):
    page = text(72, 100, "See the guide now.") + lines(130)
    page += "".join(
        text(72, 220 + 30 * n, own) for n, own in enumerate(("Name:", "Water:", "Shed:"))
    )
    attached = [
        annotation("Link", 92, 90, 134, 103, "/A<</S/URI/URI(https://a.test/g)>>"),
        annotation("Highlight", 91, 121, 118, 133, "/T(Ann)/Contents(Which one?)"),
        annotation("Widget", 120, 208, 300, 224, "/FT/Tx/T(name)/V(Ilse Marrow)"),
        annotation("Widget", 120, 241, 131, 252, "/FT/Btn/T(water)/V/Yes/AS/Yes"),
        annotation("Widget", 120, 271, 131, 282, "/FT/Btn/T(shed)/V/Off/AS/Off"),
    ]
    header, found = server.fetch(print_pdf(page, annotations=attached))
    link, paragraph, comment, *form = found.split("\n\n")
    assert (link, paragraph) == ("See [the guide](https://a.test/g) now.", PARAGRAPH)
    assert comment == '[Comment by Ann on "pump": Which one?]'
    words = [word for word in " ".join(form).split() if word not in ("|", "---")]
    assert " ".join(words) == "Name: Ilse Marrow Water: [x] Shed: [ ]"
    assert HIDDEN not in header


SECRET = text(72, 200, "Secret 91000")


@pytest.mark.parametrize(
    ("drawn", "attached"),
    [
        (SECRET + fill(70, 191, 140, 202), []),
        (SECRET + fill(70, 191, 140, 202, "1 g"), []),
        (fill(70, 191, 140, 203) + SECRET, []),
        (SECRET, [annotation("Square", 68, 188, 142, 205, "/IC[0 0 0]/C[0 0 0]")]),
        (text(72, 200, "Secret", state="0.99 g"), []),
        (text(72, 200, "Secret", state="3 Tr"), []),
        (text(72, 200, "Secret", state="0 0 50 50 re W n"), []),
        (text(72, -50, "Secret"), []),
        (text(72, 200, "Secret", size=0.5), []),
    ],
    ids="boxed painted-over black-on-black annotated white inkless clipped outside tiny".split(),  # noqa: SIM905
)
def test_text_that_is_not_shown_is_left_out_and_named(server, drawn, attached):
    header, found = server.fetch(print_pdf(lines(100) + drawn, annotations=attached))
    assert (found, HIDDEN in header) == (PARAGRAPH, True)


def test_only_the_covered_part_of_a_line_is_left_out(server):
    page = text(72, 100, "Due: 100 EUR") + fill(94, 90, 140, 103, "1 g") + text(96, 100, "250 EUR")
    page += text(72, 130, "Pay:91000 a year") + fill(92, 121, 120.5, 132)
    assert server.fetch(print_pdf(page))[1].split() == ["Due:", "250", "EUR", "Pay:", "a", "year"]


def test_text_on_a_fill_or_under_a_highlight_is_seen(server):
    page = fill(70, 88, 200, 104) + text(72, 100, "White on black", state="1 g")
    marker = annotation("Highlight", 70, 120, 200, 133, "/C[1 1 0]")
    header, found = server.fetch(print_pdf(page + text(72, 130, "Marked"), annotations=[marker]))
    assert (found.split(), HIDDEN in header) == (["White", "on", "black", "Marked"], False)


def test_the_ocr_layer_of_a_scan_is_not_hidden_text(server):
    data = pdf(("Tbe old 0CR", picture("The scanned words", (1500, 1360), px=50)))
    Path("a.pdf").write_bytes(data.replace(b"BT 60 760 Td ", b"BT 3 Tr 60 760 Td"))
    header, found = server.fetch("a.pdf")
    assert (found, HIDDEN in header) == ("The scanned words", False)


def test_a_plain_backdrop_needs_no_ocr_and_one_with_writing_gets_it(server):
    for words, backends in (("", "text layer]"), ("Approved", "text layer, ")):
        backdrop = picture(words, (1500, 1360), paper="lightblue", px=40)
        data = pdf(("\n" * 9 + "Typed over it", backdrop))
        Path("a.pdf").write_bytes(re.sub(rb"(BT .* ET) (q .* Do Q)", rb"\2 \1", data))
        header, found = server.fetch("a.pdf")
        assert (backends in header, words in found, found.count("Typed over it")) == (True, True, 1)


def test_writing_drawn_as_curves_is_read_beside_a_text_layer(server):
    image = picture("Total due 4711", px=40).convert("L")
    dots = ((x, y) for y in range(image.height) for x in range(image.width))
    squares = " ".join(f"{x} {-y} 1 1 re" for x, y in dots if image.getpixel((x, y)) < 128)
    page = lines(100, SENTENCES * 3) + f"q 0.4 0 0 0.4 72 400 cm {squares} f Q"
    assert "Total due 4711" in server.fetch(print_pdf(page))[1]


def test_watermarks_and_running_heads_are_given_once(server):
    mark = text(0, 792, "DRAFT", size=70, state="0.8 g 0.8 0.6 -0.6 0.8 150 560 cm")
    pages = [
        text(72, 40, "Pump manual") + lines(150) + mark + text(72, 750, f"Invoice {1000 + number}")
        for number in (1, 2, 3)
    ]
    header, found = server.fetch(print_pdf(*pages))
    assert 'Page 1-3: Watermark: "DRAFT".' in header
    counts = [found.count(part) for part in ("DRAFT", "Pump manual", PARAGRAPH, "Invoice 100")]
    assert counts == [0, 1, 3, 3]


def test_lists_are_lists_and_only_headings_are_headings(server):
    page = text(72, 70, "2.1", font="B") + text(110, 70, "Draining", font="B") + lines(100)
    page += lines(170, SENTENCES[:3], font="B") + text(72, 206, SENTENCES[3], font="B")
    page += text(72, 240, "•") + lines(240, (SENTENCES[0], "so on"), x=95)
    page += (
        fill(97, 259, 100, 262)
        + text(115, 264, "Nested")
        + text(72, 276, "•")
        + text(95, 276, "Last")
    )
    assert server.fetch(print_pdf(page + lines(320)))[1].split("\n\n")[:4] == [
        "### 2.1 Draining",
        PARAGRAPH,
        PARAGRAPH,
        f"- {SENTENCES[0]} so on\n  - Nested\n- Last",
    ]
