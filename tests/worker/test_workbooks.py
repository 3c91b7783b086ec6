"""Workbooks: every cell, as it is shown, at a cost that follows the content."""

import json
import struct
import zipfile

import openpyxl
import pytest
import xlsxwriter

from rigs.packages import amend, related
from rigs.product import DATA
from unlimited_ocr.markdown import table
from unlimited_ocr_worker.documents.sheets.addresses import moved


def workbook(*rows, name="a.xlsx"):
    book = xlsxwriter.Workbook(name)
    sheet = book.add_worksheet("Stock")
    for number, own in enumerate(rows):
        sheet.write_row(number, 0, own)
    return book, sheet


def save_marked():
    book, sheet = workbook(
        ["Part", "Bin", "Count"], ["Washer", "A4", 120], ["Spindle", "C9", -18], ["Gasket", "B2"]
    )
    sheet.write(3, 2, -5, book.add_format({"num_format": "0;[Red]0"}))
    sheet.set_row(2, options={"hidden": True})
    sheet.set_column(1, 1, options={"hidden": True})
    sheet.write_comment("A2", "Price excludes tax")
    sheet.write_url("A6", "https://a.example/s", string="Supplier")
    sheet.write_rich_string("A7", "10", book.add_format({"font_script": 1}), "5")
    sheet.write("C7", "gone", book.add_format({"font_strikeout": True}))
    sheet.write("A5000", "far")
    secret = book.add_worksheet("Secret")
    secret.write("A1", "psst")
    secret.hide()
    book.close()
    return "a.xlsx"


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_every_format_of_a_workbook_says_the_same(server, extension):
    with zipfile.ZipFile(DATA / "files/marked.zip") as samples:
        name = save_marked() if extension == "xlsx" else samples.extract(f"s.{extension}")
    header, found = server.fetch(name)
    for wanted in (
        "| Washer [Comment: Price excludes tax] | A4 | 120 |",
        "| Spindle | C9 | -18 |",
        "| <!-- hidden -->\n| Gasket | B2 | -5 |",
        "| [Supplier](https://a.example/s) |",
        "| 10^5 |  | ~~gone~~ |",
        "| far |",
        "| psst |",
    ):
        assert found.count(wanted) == 1, wanted
    assert len(found.splitlines()) < 25
    for wanted in ("rows are included, and marked: 3.", 'B "Bin"', 'hidden sheet "Secret"'):
        assert wanted in header


def binary_workbook():
    with zipfile.ZipFile(DATA / "files/marked.zip") as samples:
        return samples.extract("s.xlsb")


def test_a_binary_workbook_has_its_hidden_cells_comments_and_links(server):
    header, found = server.fetch(binary_workbook())
    for wanted in (
        "| Washer [Comment by Ann: Price excludes tax] | A4 | 120 |",
        "| Spindle | C9 | -18 | <!-- hidden -->\n| Gasket | B2 | -5 |",
        "| [Supplier](https://a.example/s) |",
        "| $1,234.50 | TRUE | 0.07 |",
        "| psst |",
    ):
        assert wanted in found
    for wanted in ("rows are included, and marked: 3.", 'B "Bin"', 'hidden sheet "Secret"'):
        assert wanted in header


def test_a_binary_workbook_keeps_its_raised_text(server):
    def record(kind, body):
        return bytes([kind, len(body)]) + body

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    with zipfile.ZipFile(name := binary_workbook()) as package:
        styles, strings = (package.read(f"xl/{part}.bin") for part in ("styles", "sharedStrings"))
    raised_font = record(43, struct.pack("<4H", 220, 0, 400, 1))
    rich = record(19, b"\1" + string("105") + struct.pack("<IHH", 1, 2, 1))
    strings = strings.replace(record(19, b"\0" + string("C9")), rich)
    amend(name, {"xl/styles.bin": styles + raised_font, "xl/sharedStrings.bin": strings})
    assert "| Spindle | 10^5 |" in server.fetch(name)[1]


def test_a_password_is_named_as_the_cause(server):
    assert "encrypted" in server.error("fetch_content", url=str(DATA / "files/locked.xlsx"))


def test_numbers_are_as_they_are_shown(server):
    book, sheet = workbook(["Shown"])
    shown = {
        "yyyy-mm-dd": "2024-03-04",
        "$#,##0.00": "$45,355.00",
        "0%": "4535500%",
        ";;;": "45355",
    }
    for number, code in enumerate(shown, 1):
        sheet.write(number, 0, 45355, book.add_format({"num_format": code}))
    sheet.write_column(5, 0, [0.1 + 0.2, 1.2e-9, True])
    book.close()
    found = [line.strip("| ") for line in server.fetch("a.xlsx")[1].splitlines()[2:]]
    assert found == [*shown.values(), "0.3", "0.0000000012", "TRUE"]


def test_a_formula_stands_in_for_its_missing_value_and_json_has_each(server):
    book, sheet = workbook(["Count", "Twice", "Sum"], [3, "=A2*2"])
    sheet.write_formula("C2", "=A2+B2", None, 9)
    book.close()
    assert server.fetch("a.xlsx")[1].endswith("| 3 | =A2*2 | 9 |")
    blocks = json.loads(server.ocr("a.xlsx", format="json")[1])["blocks"]
    assert blocks[0] == {"text": "Count", "kind": "cell", "cell": "A1"}
    assert blocks[-1] == {"text": "9", "kind": "cell", "cell": "C2", "formula": "=A2+B2"}


def test_a_shared_formula_is_moved_to_its_cell():
    formula = "SUM(A1:$B2,C$3,D:D)&\"A1\"&'Q1 A1'!Z9+LOG10(AB1)"
    assert moved(formula, 2, 1) == "SUM(B3:$B4,D$3,E:E)&\"A1\"&'Q1 A1'!AA11+LOG10(AC3)"


def test_text_boxes_and_headers_are_read(server):
    book, sheet = workbook(["a", "b"])
    sheet.insert_textbox("D4", "Count again")
    sheet.set_header('&L&"Arial,Bold"R&&D&RDraft')
    sheet.set_footer("&CPage &P of &N")
    book.close()
    found = server.fetch("a.xlsx")[1]
    assert found.split("\n\n")[1:] == ["[Text box: Count again]", "[Header: R&D Draft]"]


def test_threads_checkboxes_and_shared_formulas(server):
    book, sheet = workbook(["Part", "Next"], [1, "=A2+1"], [2, "=0"])
    sheet.write_comment("A1", "[Threaded comment] Your version of Excel ...")
    book.close()
    control = '<v:shape><div>Paid</div><x:ClientData ObjectType="Checkbox"><x:Checked>1</x:Checked>'
    control += "<x:Anchor>2, 0, 1, 0</x:Anchor></x:ClientData></v:shape>"
    changes = {
        "xl/worksheets/_rels/sheet1.xml.rels": related(threadedComment="../thread.xml"),
        "xl/thread.xml": '<a><threadedComment ref="A1"><text>Why?</text></threadedComment></a>',
        "xl/drawings/vmlDrawing1.vml": ("</xml>", f"{control}</xml>"),
        "xl/worksheets/sheet1.xml": ("<f>A2", '<f t="shared" si="0">A2'),
    }
    amend("a.xlsx", changes)
    amend("a.xlsx", {"xl/worksheets/sheet1.xml": ("<f>0</f>", '<f t="shared" si="0"/>')})
    assert server.fetch("a.xlsx")[1] == table(
        [["Part [Comment: Why?]", "Next"], ["1", "=A2+1", "[x] Paid"], ["2", "=A3+1"]]
    )


def test_scattered_cells_are_listed_and_not_laid_out(server):
    book = openpyxl.Workbook()
    for number in range(1, 201):
        book.active.cell(number * 5000, number * 80, "x")
    book.save("a.xlsx")
    found = server.fetch("a.xlsx")[1].splitlines()
    assert (len(found), found[0]) == (200, "CB5000: x")


def test_a_workbook_of_many_rows_is_read(server):
    book, _ = workbook(*([number, "item", 1.5] for number in range(100_000)))
    book.close()
    header = server.fetch("a.xlsx")[0]
    where = {"responseId": header.partition('responseId="')[2].partition('"')[0]}
    assert (
        "| 99999 | item | 1.5 |" in server.call("get_search_content", findText="99999", **where)[1]
    )
