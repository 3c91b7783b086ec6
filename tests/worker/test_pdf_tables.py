"""Tables of PDFs, from their rules, their fills, or their white space alone."""

import json
import subprocess

import pytest

from bench.tables import score_folder
from rigs.printing import SENTENCES, fill, grid, lines, print_pdf, row, rule, text
from rigs.product import CLI
from unlimited_ocr.markdown import table

XS = (75, 155, 215)
PARTS = [
    ["Part", "Count", "Price"],
    ["Washer", "120", "0.15"],
    ["Gasket", "", "1.25"],
    ["Pin", "8", "7.40"],
]


def cells(rows=PARTS, top=100, xs=XS, step=16):
    return "".join(row(top + 11 + step * n, xs, own) for n, own in enumerate(rows))


@pytest.mark.parametrize(
    "drawn",
    [
        grid((72, 150, 210, 260), range(100, 165, 16)),
        grid((72, 150, 210, 260), (100, 116, 164)),
        rule(72, 100, 260, 100) + rule(72, 116, 260, 116) + rule(72, 164, 260, 164),
        fill(72, 100, 260, 116, "0.9 g") + fill(72, 132, 260, 148, "0.9 g"),
        "",
    ],
    ids=["grid", "columns", "three-rules", "stripes", "nothing"],
)
def test_a_table_keeps_its_place_however_it_is_ruled(server, drawn):
    page = lines(40) + drawn + cells() + lines(200)
    paragraph = " ".join(SENTENCES)
    assert server.fetch(print_pdf(page))[1].split("\n\n") == [paragraph, table(PARTS), paragraph]


def test_tight_cells_are_parted_and_thousands_are_not(server):
    rows = [["Model", "F1", "Cases"], ["Small", "0.812", "1 204"], ["Large", "0.901", "3 560"]]
    page = cells(rows, xs=(74, 104, 134)) + "".join(rule(72, y, 165, y) for y in (100, 116, 150))
    assert server.fetch(print_pdf(page))[1] == table(rows)


@pytest.mark.parametrize(
    "drawn", [grid((72, 150, 210, 400), (100, 116, 146, 176)), ""], ids=["ruled", "open"]
)
def test_a_wrapped_cell_is_one_cell(server, drawn):
    page = row(111, XS, ("Name", "Access", "Meaning"), font="B")
    page += row(128, XS, ("MODE", "RW", "Selects the sampling mode, and")) + text(
        215, 140, "clears the queue"
    )
    page += row(158, XS, ("STAT", "RO", "Shows whether the last conver-")) + text(
        215, 170, "sion is ready"
    )
    assert server.fetch(print_pdf(page + drawn))[1].splitlines()[2:] == [
        "| MODE | RW | Selects the sampling mode, and clears the queue |",
        "| STAT | RO | Shows whether the last conversion is ready |",
    ]


def test_a_span_stands_in_its_first_cell(server):
    page = grid((72, 150, 270), (100, 132, 164)) + rule(210, 116, 210, 164)
    page += rule(150, 116, 270, 116) + rule(150, 148, 270, 148)
    page += text(75, 119, "Region") + text(198, 111, "Sales") + text(75, 151, "North")
    page += cells([["", "Q1", "Q2"], ["", "1", "2"], ["", "3", "4"]], top=116)
    assert server.fetch(print_pdf(page))[1] == table(
        [["Region", "Sales", ""], ["", "Q1", "Q2"], ["North", "1", "2"], ["", "3", "4"]]
    )


def test_the_title_and_the_note_in_a_frame_are_not_rows(server):
    page = grid((72, 150, 210, 260), range(100, 165, 16)) + grid((72, 260), (80, 184)) + cells()
    page += text(75, 94, "Table 2: Stock") + text(75, 178, "Source: the store")
    found = server.fetch(print_pdf(page))[1]
    assert found.split("\n\n") == ["Table 2: Stock", table(PARTS), "Source: the store"]


def test_a_table_that_goes_on_gets_its_heading_again(server):
    more = [["Nut", "40", "0.05"], ["Bolt", "35", "0.20"]]
    first = cells(top=600) + grid((72, 150, 210, 260), range(600, 665, 16))
    second = cells(more) + grid((72, 150, 210, 260), (100, 116, 132))
    found = server.fetch(print_pdf(first, second))[1]
    assert found.endswith(f"<!-- The table of page 1 goes on -->\n\n{table([PARTS[0], *more])}")


def test_a_watermark_does_not_break_a_table(server):
    mark = text(0, 792, "VOID", size=40, state="0.8 g 0.8 0.6 -0.6 0.8 130 625 cm")
    assert server.fetch(print_pdf(mark + cells()))[1] == table(PARTS)


def test_charts_contents_and_numbered_headings_are_not_tables(server):
    chart = grid((100, 200, 300), (100, 130, 160, 190))
    for number, value in enumerate(("300", "200", "100", "0")):
        chart += row(103 + 30 * number, (78, 305), (value, f"{3 - number}%"))
    contents = [[f"Part {name}", ". " * 30, str(page)] for page, name in enumerate("ABC", 4)]
    headings = [["24.5.1", "Description"], ["24.5.2", "Types"], ["24.5.3", "Functions"]]
    pages = chart, cells(contents, xs=(72, 105, 275)), cells(headings, xs=(72, 118))
    found = server.fetch(print_pdf(*pages))[1]
    assert "<!-- Labels in a drawing -->\n\n300  3%\n200  2%" in found
    assert "|" not in found


def test_a_caption_that_is_level_with_a_paragraph_is_no_table(server):
    page = lines(100, SENTENCES[:2]) + lines(100, ("Figure 3", "A pump"), x=450)
    found = server.fetch(print_pdf(page))[1]
    assert " ".join(found.split()) == f"{SENTENCES[0]} {SENTENCES[1]} Figure 3 A pump"


def test_each_cell_has_its_box(server):
    blocks = json.loads(server.ocr(print_pdf(cells()), format="json")[1])["blocks"]
    washer = next(block for block in blocks if block["text"] == "Washer")
    assert (washer["kind"], washer["box"][0]) == ("table", round(75 * 200 / 72))


def test_the_public_tables(outside, tmp_path):
    folder = outside / "public/tables"
    subprocess.run([*CLI, *folder.glob("*.pdf"), "-o", "out"], check=False)  # some logos are unread
    assert score_folder(folder, tmp_path / "out")[2] >= 0.95
