"""PDF and Office files."""

import io
import re
import subprocess
import time
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest

from rigs.drawing import encoded, pdf, picture
from rigs.product import CLI, DATA, cli
from rigs.score import missing_phrases
from unlimited_ocr.call import Call
from unlimited_ocr.job import Options
from unlimited_ocr.pipeline.jobs import Jobs
from unlimited_ocr.pipeline.reading import read_file
from unlimited_ocr.sources.inputs import from_path

SCAN = "This page was scanned on Monday\nand has no text layer of its own"


def scan(text=SCAN):
    return picture(text, (1200, 1600), px=34)


def test_each_page_is_read_in_the_way_that_suits_it(server):
    typed = [(22, "Annual report"), (11, "Sales rose in every quarter of the year.")]
    mixed = ("Above the picture.", picture("Inside the picture", px=40))
    Path("a.pdf").write_bytes(pdf(typed, scan().rotate(90, expand=True), mixed, ""))
    header, text = server.fetch("a.pdf")
    pages = [" ".join(page.split()) for page in re.split(r"<!-- Page \d -->", text)[1:]]
    assert pages[0] == "# Annual report Sales rose in every quarter of the year."
    assert pages[1] == " ".join(SCAN.split())
    assert re.match(r"Above the picture\..*Inside the picture", pages[2])
    assert "4 pages, text layer, rapidocr" in header
    assert server.ocr("a.pdf", pages="3-9")[1].startswith("<!-- Page 3 -->")
    assert "has 4 pages" in server.error("fetch_content", url="a.pdf", pages="5")


def test_a_font_that_maps_its_glyphs_to_other_characters_is_read_by_ocr(server):
    # The codes , - . 0 1 2 are drawn as the letters of "Phones", and are said to mean themselves.
    names = b"/Encoding<</Differences[44/P/h/o 48/n/e/s]>>/ToUnicode 99 0 R"
    table = b"1 begincodespacerange <00> <ff> endcodespacerange"
    table += b" 1 beginbfrange <20> <7e> <0020> endbfrange"
    stream = b"99 0 obj<</Length %d>>stream\n%s\nendstream endobj\nxref" % (len(table), table)
    data = pdf([(20, ",-.012")]).replace(b"/Helvetica", b"/Helvetica" + names)
    Path("a.pdf").write_bytes(data.replace(b"xref", stream, 1))
    assert server.fetch("a.pdf")[1] == "Phones"
    Path("a.pdf").write_bytes(pdf('"1" . . . . . . . . -2, 3.'))
    assert "text layer" in server.fetch("a.pdf")[0]


def test_a_page_that_fails_is_named_and_the_rest_returned(server, home):
    home.configure(backend="llama")
    Path("a.pdf").write_bytes(pdf("Typed text", scan()))
    header, text = server.fetch("a.pdf")
    assert "Page 2: Not read: No server answers" in header
    assert text == "<!-- Page 1 -->\n\nTyped text\n\n<!-- Page 2: not read -->"


def test_at_the_deadline_the_pages_that_are_ready_are_returned():
    Path("a.pdf").write_bytes(pdf(*[scan()] * 40))
    with Jobs().start(Options(until=time.monotonic()), Call()) as job:
        result = read_file(from_path(Path("a.pdf")), job)
    job.worker.close()
    following = int(re.search(r'call again with pages="(\d+)-40"', result.header())[1])
    assert result.text.count("Monday") == following - 1 > 0


def test_a_hit_in_a_long_pdf_comes_with_its_page(server):
    Path("a.pdf").write_bytes(pdf(*(f"Clause {n} applies to all parties." for n in range(1, 301))))
    header, text = server.fetch("a.pdf", maxChars=300, meta={"progressToken": 1})
    assert text.startswith("Outline:\n- Page 1 (offset 0)")
    assert "Page 300 of 300" in server.progress()
    where = {"responseId": re.search(r'responseId="(\w+)"', header)[1], "findText": "clause 217 "}
    assert "at Page 217," in server.call("get_search_content", **where)[1]


def test_an_encrypted_pdf_says_so_and_the_cli_takes_its_password(server):
    path = DATA / "files/locked.pdf"
    assert "--password" in server.error("fetch_content", url=path)
    assert "password is wrong" in cli(path, "--password", "no", status=1).stderr
    assert cli(path, "--password", "sesame").stdout == "Locked text\n"


def test_without_the_worker_pdftotext_serves(server, home, need):
    need("pdftotext")
    (home.path / "workers").unlink()
    Path("a.pdf").write_bytes(pdf("Typed text", scan()))
    header, text = server.fetch("a.pdf")
    assert "Typed text" in text
    assert re.search("Page 2: Not read.* setup", header)


def test_word_keeps_its_structure_and_its_pictures_text_in_place(server):
    document = docx.Document()
    document.add_heading("Minutes", 1)
    document.add_picture(io.BytesIO(encoded(picture("Inside the picture"))))
    document.add_paragraph("Buy milk", "List Bullet")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("a|b", "c")):
        cell.text = text
    document.save("a.docx")
    text = server.fetch("a.docx")[1]
    assert re.match(r"(?s)# Minutes\n.*Inside the picture.*- Buy milk.*\| a\\\|b \| c \|", text)


def test_slides_and_sheets_are_marked_and_can_be_selected(server):
    deck, book = pptx.Presentation(), openpyxl.Workbook()
    for word in ("Alpha", "Beta"):
        deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = word
        book.create_sheet(word).append([word, 1.5])
    book.active.sheet_state = "hidden"
    deck.save("a.pptx")
    book.save("a.xlsx")
    for name, unit in (("a.pptx", "Slide"), ("a.xlsx", "Sheet")):
        text = server.fetch(name, pages="2" if unit == "Slide" else "3")[1]
        assert text.startswith(f"<!-- {unit} ")
        assert ("Alpha" in text, "Beta" in text) == (False, True)
    assert 'The hidden sheet "Sheet" is included' in server.fetch("a.xlsx")[0]


def test_the_other_office_formats(server):
    for extension in ("doc", "odt", "rtf", "epub", "xls", "ods", "ppt", "odp"):
        with zipfile.ZipFile(DATA / "files/office.zip") as samples:
            text = server.fetch(samples.extract(f"a.{extension}"))[1]
        assert re.search("(?s)Alpha.*Café", text), extension


def test_damage_and_excess_are_refused_and_the_server_goes_on(server):
    docx.Document().save("a.docx")
    for name, data in (("a.docx", Path("a.docx").read_bytes()), ("a.pdf", pdf("Text"))):
        Path(name).write_bytes(data[: len(data) // 3])
        assert "damaged" in server.error("fetch_content", url=name)
    with zipfile.ZipFile("a.docx", "w") as package:
        package.writestr("word/document.xml", "x")
        package.infolist()[0].file_size = 2**31 - 2
    assert "unpacks to over 1 GB" in server.error("fetch_content", url="a.docx")
    Path("a.pdf").write_bytes(pdf(*[""] * 10_000, "Last page"))
    assert "the limit is 10000" in server.error("fetch_content", url="a.pdf")
    assert "Last page" in server.fetch("a.pdf", pages="10001")[1]


@pytest.mark.parametrize(
    ("name", "count"), [(b"xl/workboo\xff.xml", 1), (b"xl/\xecorkbook.xml", -1)]
)
def test_a_package_with_a_garbled_name_is_damaged(server, name, count):
    openpyxl.Workbook().save("a.xlsx")
    Path("a.xlsx").write_bytes(Path("a.xlsx").read_bytes().replace(b"xl/workbook.xml", name, count))
    assert "it is damaged" in server.error("fetch_content", url="a.xlsx")


def test_the_public_documents(outside):
    folder, missing, total = outside / "public/documents", [], 0
    left_out = ("encrypted", "scan-handwritten", "shift-jis")
    files = [p for p in folder.iterdir() if p.suffix != ".txt" and p.stem not in left_out]
    subprocess.run([*CLI, *files, "-o", "out"], check=False)  # a scan may be only partly read
    for path in files:
        if (listing := path.with_suffix(".phrases.txt")).exists():
            lost, count = missing_phrases(listing, Path(f"out/{path.name}.md").read_text("utf-8"))
            missing, total = missing + lost, total + count
    assert len(missing) <= 0.1 * total, missing


def test_a_batch_of_scans_keeps_each_text_with_its_file():
    for number in range(4):
        Path(f"{number}.pdf").write_bytes(pdf(scan(f"Receipt number {number + 500}")))
    cli(".", "-o", "out")
    for number in range(4):
        assert Path(f"out/{number}.pdf.md").read_text() == f"Receipt number {number + 500}\n"
