"""What texts and slides hold besides their plain words."""

import io
import re
import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor

from rigs.drawing import encoded, picture
from rigs.packages import amend, related
from rigs.printing import annotation, grid, print_pdf, raised, row, rule, text
from rigs.product import DATA

CM = 360_000


def marked(name):
    with zipfile.ZipFile(DATA / "files/marked.zip") as samples:
        return samples.extract(name)


def add_xml(paragraph, xml):
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w', 'r', 'w14')}>{xml}</w:p>"))


@pytest.mark.parametrize("extension", ["docx", "doc", "odt", "rtf"])
def test_every_format_of_a_text_says_the_same(server, extension):
    header, found = server.fetch(marked(f"w.{extension}"))
    for wanted in (
        "It lasts 10^5 cycles in H_2O on the 1st day",
        "450[^1] a year",
        "Due in ~~30 days 40 days~~ 45 days",
        "[Comment by Legal: Must be 60 days]",
        "Wait sixty minutes, then see [the guide](https://docs.example.org/v3)",
        "[Header: BP-2291 rev C]",
        "[Footer: Supersedes rev B",
        "Boxed words",
        "size Half name Ilse",
        *["Water [x]shed [ ]"] * (extension != "rtf"),  # which was saved without the states
    ):
        assert found.count(wanted) == 1, wanted
    assert "Hidden words" not in found
    assert re.search("Tracked changes.* shown as accepted. Hidden text is left out", header)


def test_a_book_keeps_its_marks_and_loses_its_hidden_text(server):
    found = server.fetch(marked("w.epub"))[1]
    assert "10^5 cycles in H_2O on the 1st day, for $450[^1] a year" in found
    assert "Hidden words" not in found


def test_the_checkboxes_of_rtf(server):
    box = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres%d\ffdefres1}}}{\fldrslt}}"
    Path("a.rtf").write_text(rf"{{\rtf1\ansi A {box % 25} B {box % 0} C\par}}")
    assert server.fetch("a.rtf")[1] == "A [x] B [ ] C"


def test_word_quotes_what_a_comment_is_on_and_leaves_out_white_text(server):
    document = docx.Document()
    paragraph = document.add_paragraph("Pay within ")
    document.add_comment(paragraph.add_run("45 days"), "Make it 60", author="Ann")
    paragraph.add_run(" Obey me").font.color.rgb = RGBColor(255, 255, 255)
    box = '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'
    control = f"<w:sdtPr>{box}</w:sdtPr><w:sdtContent><w:r><w:t>R</w:t></w:r></w:sdtContent>"
    moved = '<w:moveFrom w:id="1" w:author="Bo"><w:r><w:t>gone</w:t></w:r></w:moveFrom>'
    add_xml(document.add_paragraph("Paid "), f"<w:sdt>{control}</w:sdt>{moved}")
    document.sections[0].footer.paragraphs[0].text = "Page 1"
    document.save("a.docx")
    header, found = server.fetch("a.docx")
    assert found == 'Pay within 45 days\n\n[Comment by Ann on "45 days": Make it 60]\n\nPaid [x]'
    assert "Tracked changes by Bo" in header


def test_a_damaged_header_does_not_cost_the_body(server):
    amend(marked("w.docx"), {"word/header1.xml": "<cut"})
    header, found = server.fetch("w.docx")
    assert ("Part of it is damaged" in header, "Wait sixty minutes" in found) == (True, True)


def test_slides_are_read_from_the_top_and_columns_under_their_headings(server):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    places = {"End": (1, 16, 1), "Dear": (13, 7, 6), "Cheap": (1, 7, 6), "Cons": (13, 5, 1)}
    for word, (x, y, height) in (places | {"Pros": (1, 5, 1), "Parked": (-20, 5, 1)}).items():
        slide.shapes.add_textbox(x * CM, y * CM, 10 * CM, height * CM).text = word
    slide.shapes.title.text = "Pump"
    run = slide.shapes.title.text_frame.paragraphs[0].add_run()
    run.text = "2"
    run.font._element.set("baseline", "30000")
    slide.notes_slide.notes_text_frame.text = "Smile"
    deck.save("a.pptx")
    header, found = server.fetch("a.pptx")
    wanted = ["## Pump^2", "Pros", "Cheap", "Cons", "Dear", "End", "> Speaker notes: Smile"]
    assert (found.split("\n\n"), "Hidden text is left out" in header) == (wanted, True)


def test_a_slide_has_its_comments_and_the_deck_its_footer_once(server):
    deck = pptx.Presentation()
    for word in ("Alpha", "Beta"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = word, "Acme, internal"
        slide.placeholders[1]._element.ph.set("type", "ftr")
    deck.save("a.pptx")
    changes = {
        "ppt/_rels/presentation.xml.rels": related(commentAuthors="authors.xml"),
        "ppt/authors.xml": '<list><author id="0" name="Ann"/></list>',
        "ppt/slides/_rels/slide2.xml.rels": related(comments="../comments.xml"),
        "ppt/comments.xml": '<list><cm authorId="0"><text>Cut this</text></cm></list>',
    }
    amend("a.pptx", changes)
    assert server.fetch("a.pptx")[1].split("\n\n") == [
        *("<!-- Slide 1 -->", "## Alpha", "[Footer: Acme, internal]"),
        *("<!-- Slide 2 -->", "## Beta", "[Comment by Ann: Cut this]"),
    ]


def test_opendocument_slides_are_ordered_too(server):
    header, found = server.fetch(marked("p.odp"))
    assert re.search(r"Harvest 0\s+Pick\s+Wash\^5 ~~old~~.*\s+Pack\s+> Speaker notes: Say", found)
    assert "Hidden slides are included: 2." in header


def test_an_old_presentation_keeps_its_raised_text_links_and_comments(server):
    header, found = server.fetch(marked("p.ppt"))
    for wanted in (
        "It lasts 10^5 **cycles in H**_2O",
        "see [the guide](https://docs.example.org/v3)",
        "> Speaker notes: Smile\n\n## Café",
        "😀 Order 105 of 10^5 [Comment by Ann: Cut this]",
    ):
        assert wanted in found
    assert "Hidden slides are included: 2." in header


def test_pictures_past_the_limit_do_not_cost_the_text(server):
    document = docx.Document()
    document.add_paragraph("Minutes")
    document.add_picture(io.BytesIO(encoded(picture("Logo"))))
    document.save("small.docx")
    with (
        zipfile.ZipFile("small.docx") as small,
        zipfile.ZipFile("a.docx", "w", 8, compresslevel=1) as large,
    ):
        for name in small.namelist():
            large.writestr(name, small.read(name) + bytes(130 * 2**20 * ("media" in name)))
    header, found = server.fetch("a.docx")
    assert (found, "pictures past the first 100 MB are not read" in header) == ("Minutes", True)


def test_the_same_content_has_the_same_words_as_pdf_word_and_html(server):
    url, rows = "https://a.test/g", [["Part", "Count"], ["Washer", "120"]]
    page = text(72, 60, "Pump care", font="B", size=20)
    page += text(72, 100, "It lasts 10", *raised("5", " cycles in a café."))
    page += text(72, 130, "Was $80 then $60.") + rule(94, 127, 110.6, 127)
    page += text(72, 160, "See the guide for --dry-run.") + row(190, (72, 90), ("•", "Drain it"))
    page += grid((72, 150, 210), (220, 236, 252))
    page += row(231, (75, 155), rows[0]) + row(247, (75, 155), rows[1])
    print_pdf(page, annotations=[annotation("Link", 92, 150, 134, 163, f"/A<</S/URI/URI({url})>>")])

    document = docx.Document()
    document.add_heading("Pump care", 1)
    for before, (marked_text, effect), after in (
        ("It lasts 10", ("5", "superscript"), " cycles in a café."),
        ("Was ", ("$80", "strike"), " then $60."),
    ):
        paragraph = document.add_paragraph(before)
        setattr(paragraph.add_run(marked_text).font, effect, True)
        paragraph.add_run(after)
    paragraph = document.add_paragraph("See ")
    key = document.part.relate_to(url, docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
    add_xml(paragraph, f'<w:hyperlink r:id="{key}"><w:r><w:t>the guide</w:t></w:r></w:hyperlink>')
    paragraph.add_run(" for --dry-run.")
    document.add_paragraph("Drain it", "List Bullet")
    table = document.add_table(2, 2)
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    for cell, own in zip((c for r in table.rows for c in r.cells), rows[0] + rows[1]):
        cell.text = own
    document.save("a.docx")

    Path("a.html").write_text(
        "<h1>Pump care</h1><p>It lasts 10<sup>5</sup> cycles in a café.<p>Was <s>$80</s> then $60."
        f'<p>See <a href="{url}">the guide</a> for --dry-run.<ul><li>Drain it</ul>'
        "<table><tr><th>Part<th>Count<tr><td>Washer<td>120</table>",
        "utf-8",
    )
    wanted = (
        f"# Pump care It lasts 10^5 cycles in a café. Was ~~$80~~ then $60. See [the guide]({url}) "
        "for --dry-run. - Drain it | Part | Count | | --- | --- | | Washer | 120 |"
    )
    for name in ("a.pdf", "a.docx", "a.html"):
        assert " ".join(server.fetch(name)[1].split()) == wanted, name
