"""Documents with no pictures, of a size that people bring."""

import textwrap
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx

from rigs.drawing import pdf

from .scans import prose

_CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="book.opf"
media-type="application/oebps-package+xml"/></rootfiles></container>"""


def typed_pdf(name, pages):
    texts = [textwrap.fill(prose(number, 550), 95) for number in range(min(pages, 20))]
    Path(name).write_bytes(pdf(*(texts[number % 20] for number in range(pages))))
    return name


def _epub(name, chapters):
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    with zipfile.ZipFile(name, "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr("META-INF/container.xml", _CONTAINER)
        parts = f"<metadata/><manifest>{items}</manifest><spine>{spine}</spine>"
        book.writestr(
            "book.opf", f'<package xmlns="http://www.idpf.org/2007/opf">{parts}</package>'
        )
        for number, text in enumerate(chapters):
            book.writestr(
                f"{number}.xhtml", f"<html><body><h1>{number}</h1><p>{text}</p></body></html>"
            )


def documents():
    texts = [prose(number, 400) for number in range(14)]
    word, deck, book = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    for number, text in enumerate(texts):
        word.add_heading(f"Part {number}")
        word.add_paragraph(text)
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text[:400]
        for row, cell in enumerate(text.split()[:40]):
            book.active.append([cell, row, number / 4, cell.upper()])
    for document, name in ((word, "a.docx"), (deck, "a.pptx"), (book, "a.xlsx")):
        document.save(name)
    _epub("a.epub", texts)
    return [typed_pdf("a.pdf", 14), "a.docx", "a.xlsx", "a.pptx", "a.epub"]
