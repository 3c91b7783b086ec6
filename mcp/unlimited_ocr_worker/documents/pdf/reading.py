"""Turn a PDF's pages into lines, tables and asides for the core, and say what needs OCR."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...errors import InputError
from .. import notation
from ..findings import watermark_note
from . import figures, inline, pictures
from .annotations import Attached, read_attached
from .art import Art, Paints, survey
from .directions import rebuilt
from .geometry import Box, around, mended
from .layer import Layer
from .lines import body_style, with_markers, write_lines
from .pages import Frame, flattened, open_page, opened
from .runs import Run, find_footnotes, find_lifted, runs_of
from .tables import Row, Table, find_tables
from .tables.regions import find_prose, with_fill_edges
from .visibility import is_blacked_out, sift
from .watermarks import take_watermarks
from .words import Word, reads_leftwards, written

if TYPE_CHECKING:
    from unlimited_ocr.worker.messages.documents import (
        Aside,
        PdfText,
        TextLayer,
        WirePhrase,
        WireTable,
    )

#: With this much text outside its tables and charts, a page shows the size of its body there.
BODY_CHARS = 400
HIDDEN = "Text that the page does not show (covered, white, clipped or outside it) is left out."


def read_pages(source: str | bytes, password: str | None, indexes: list[int]) -> PdfText:
    with opened(source, password) as document:
        return {"count": len(document), "pages": [_read(document, index) for index in indexes]}


def _read(document: pdfium.PdfDocument, index: int) -> TextLayer:
    try:
        page = open_page(document, index)
        attached, objects = read_attached(document, page), raw.FPDFPage_CountObjects(page)
        with (
            closing(flattened(document, index, page)) as page,
            closing(page.get_textpage()) as text,
        ):
            return _report(page, Layer(page, text), attached, objects)
    except (InputError, pdfium.PdfiumError) as error:
        return {"error": str(error)}


def _report(page: pdfium.PdfPage, layer: Layer, attached: Attached, objects: int) -> TextLayer:
    """`objects` is how many the page had before its fields were made part of it."""
    frame = layer.frame
    art = survey(page, frame, objects)
    garbled = layer.is_garbled()
    words = [] if garbled else layer.words()
    seen, unseen = sift(page, layer, words, art, [frame.place(*r) for r in attached.covers])
    # Text that is laid over or under a scan is someone else's OCR, and often a poor one.
    drawings = pictures.find_pictures(art, sum(len(word.text) for word in seen))
    ocr = _ocr_layer(unseen, drawings, art)
    if scanned := garbled or len(ocr) > len(seen) or (not seen and art.drawn and not unseen):
        paints = Paints(art.paints)
        covers = [frame.place(*rect) for rect in attached.covers]
        seen += (
            word
            for word in ocr
            if not is_blacked_out(word, paints) and not any(c.holds(word.x, word.y) for c in covers)
        )
    own = {w for w in seen + unseen if (s := art.texts.get(w.source)) and s.attached}
    left_out = set(unseen) - set(ocr) - own
    hidden = any(char.isalnum() for word in left_out for char in word.text)
    seen, watermarks = take_watermarks(seen, art)
    notes = [HIDDEN] * hidden
    if watermarks:
        notes.append(watermark_note(watermarks))
    report = _content(layer, seen, art, attached, own)
    report |= {"size": frame.size_px, "turns": frame.turns, "scanned": scanned, "notes": notes}
    report["pictures"] = [] if scanned else pictures.worth_reading(page, frame, art, seen)
    return report


def _ocr_layer(unseen: list[Word], drawings: list[Box], art: Art) -> list[Word]:
    """Return the unseen words that say what a picture shows."""
    on = [word for word in unseen if any(box.holds(word.x, word.y) for box in drawings)]
    inkless = [word for word in on if not word.style.inked or not word.style.alpha]
    # Some scanners put ordinary text under the scan. A picture that hides a few words is no scan.
    under = len(on) == len(unseen) and any(min(b.width, b.height) > 250 for b in drawings)
    return on if under and len({w.source for w in on}) >= 0.9 * len(art.texts) else inkless


def _content(
    layer: Layer, words: list[Word], art: Art, attached: Attached, own: set[Word]
) -> TextLayer:
    frame = layer.frame
    text = inline.Text(layer, words)
    for field in attached.fields:
        inline.fill_in(text, frame.place(*field.rect), field, own)
    across = inline.apply_strokes(text, art.across)
    for rect in attached.strikes:
        inline.strike(text, frame.place(*rect))
    for rect, url in attached.links:
        inline.link(text, frame.place(*rect), url)
    inline.apply_drawn_marks(text, art)
    asides = _comments(text, attached, frame)
    words = rebuilt(layer, text.words())
    find_lifted(words)
    runs = runs_of(words)
    prose = find_prose(runs)
    body = body_style(runs)
    find_footnotes(with_markers(runs), body[0])

    rules = with_fill_edges(across, art)
    plots = figures.find_plots(art, rules, runs, frame.box)
    tables = find_tables(runs, prose, rules, plots)
    if tables:
        taken = {word for table in tables for word in table.words}
        runs = runs_of(word for word in words if word not in taken)
        prose = find_prose(runs)
    for plot in plots:
        if len(labels := figures.labels_of(plot, runs, prose)) > 3:
            runs = [run for run in runs if run not in labels]
            asides.append(_labels(labels, plot, frame))
    if sum(run.length for run in runs) > BODY_CHARS:
        body = body_style(runs)
    used = [table.box.grown(12) for table in tables] + [plot.grown(3) for plot in plots]
    drawn = [Box(r.start, r.at - 0.2, r.end, r.at + 0.2) for r in across]
    drawn += [Box(r.at - 0.2, r.start, r.at + 0.2, r.end) for r in mended(art.down)]
    leftwards = reads_leftwards(layer.text)
    return {
        "blocks": write_lines(with_markers(runs), body, frame),
        "rules": [frame.pixels(r) for r in drawn if not any(b.holds(r.x, r.y) for b in used)],
        "tables": [_wire_table(table, frame) for table in tables],
        "asides": asides,
        "leftwards": leftwards,
    }


def _comments(text: inline.Text, attached: Attached, frame: Frame) -> list[Aside]:
    asides: list[Aside] = []
    for author, said, rect, marked in attached.comments:
        box = frame.place(*rect)
        about = " ".join(
            w.text for part in marked for w in text.touching(frame.place(*part).grown(-1))
        )
        level = text.touching(Box(0, box.y0 - 4, frame.box.x1, box.y1 + 4))
        if near := min(level, key=lambda w: abs(w.x - box.x) + 9 * abs(w.y - box.y), default=None):
            box = around([near])
        comment, edges = notation.comment(author, said, about), frame.pixels(box)
        asides.append({"kind": "comment", "box": edges, "rows": [[(comment, edges)]]})
    return asides


def _labels(labels: list[Run], plot: Box, frame: Frame) -> Aside:
    rows: list[list[WirePhrase]] = [
        [(run.text, frame.pixels(run.box)) for run in row] for row in figures.in_rows(labels)
    ]
    return {
        "kind": "labels",
        "box": frame.pixels(around([plot, *(r.box for r in labels)])),
        "rows": rows,
    }


def _wire_table(table: Table, frame: Frame) -> WireTable:
    return {
        "box": frame.pixels(table.box),
        "edges": [round(column.limit * frame.scale) for column in table.columns[:-1]],
        "continues": 0,
        "headed": table.headings > 1 or _stands_out(table.rows[0], table.rows[-1]),
        "rows": [
            [
                [(written(p.words), frame.pixels(around(p.words))) for p in row.get(index, ())]
                for index in range(len(table.columns))
            ]
            for row in table.rows
        ],
    }


def _stands_out(row: Row, other: Row) -> bool:
    """Say whether a row has another type than the other, or words where that has numbers."""
    pairs = [(cell[0], other[index][0]) for index, cell in row.items() if index in other]
    bolder = all(cell[0].bold for cell in row.values())
    return bolder or any(b.numeric and not a.numeric for a, b in pairs[1:])
