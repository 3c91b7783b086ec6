"""Set text, rules and annotations on PDF pages. Places are in points, with y running down."""

from pathlib import Path

HEIGHT = 792
SENTENCES = (
    "The pump must be drained before the first frost of the season, and",
    "the inlet valve closed until the gauge reads zero. Remove the lower",
    "plug and let the housing empty into a bucket, and then store all of",
    "the seals in a dry box away from sunlight until the spring.",
)
_FONTS = {"R": "Helvetica", "B": "Helvetica-Bold", "M": "Courier", "H": "Helvetica/ToUnicode 3 0 R"}
#: The font H draws a to z, and says that they are Hebrew letters.
_HEBREW = (
    "1 begincodespacerange <00> <ff> endcodespacerange "
    "2 beginbfrange <20> <3f> <0020> <61> <7a> <05d0> endbfrange"
)


def text(x, y, *pieces, font="R", size=10, state=""):
    """A piece is a text, or operators and a text as a pair."""
    pairs = (("", piece) if isinstance(piece, str) else piece for piece in pieces)
    shown = " ".join(f"{operators} <{own.encode('cp1252').hex()}> Tj" for operators, own in pairs)
    return f"q {state} BT /{font} {size} Tf {x} {HEIGHT - y} Td {shown} ET Q\n"


def raised(own, then, rise=4):
    """Return two pieces of `text`."""
    return (f"/R 7 Tf {rise} Ts", own), ("/R 10 Tf 0 Ts", then)


def lines(y, texts=SENTENCES, x=72, leading=12, **style):
    return "".join(text(x, y + leading * n, own, **style) for n, own in enumerate(texts))


def row(y, xs, cells, **style):
    return "".join(text(x, y, cell, **style) for x, cell in zip(xs, cells) if cell)


def rule(x0, y0, x1, y1):
    return f"0.4 w {x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def grid(xs, ys):
    return "".join(
        [*(rule(xs[0], y, xs[-1], y) for y in ys), *(rule(x, ys[0], x, ys[-1]) for x in xs)]
    )


def fill(x0, y0, x1, y1, colour="0 g"):
    return f"q {colour} {x0} {HEIGHT - y1} {x1 - x0} {y1 - y0} re f Q\n"


def annotation(kind, x0, y0, x1, y1, entries=""):
    top, bottom = HEIGHT - y0, HEIGHT - y1
    quad = f"/QuadPoints[{x0} {top} {x1} {top} {x0} {bottom} {x1} {bottom}]"
    quad *= kind in ("Highlight", "StrikeOut")
    return f"<</Type/Annot/Subtype/{kind}/F 4/Rect[{x0} {bottom} {x1} {top}]{quad}{entries}>>"


def print_pdf(*pages, annotations=(), name="a.pdf"):
    """Write pages of operators, the first with the annotations, and return the file's name."""
    objects = ["", ""]

    def add(body, stream=None):
        objects.append(
            body if stream is None else f"<</Length {len(stream)}>>stream\n{stream}\nendstream"
        )
        return f"{len(objects)} 0 R"

    add("", _HEBREW)
    fonts = "".join(
        f"/{k}<</Type/Font/Subtype/Type1/Encoding/WinAnsiEncoding/BaseFont/{v}>>"
        for k, v in _FONTS.items()
    )
    attached = [add(own) for own in annotations]
    fields = " ".join(ref for ref, own in zip(attached, annotations) if "/Widget" in own)
    kids = [
        add(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 {HEIGHT}]/Contents {add('', page)}"
            f"/Resources<</Font<<{fonts}>>>>/Annots[{' '.join(attached) * (not number)}]>>"
        )
        for number, page in enumerate(pages)
    ]
    form = f"/AcroForm<</Fields[{fields}]/DA(/R 10 Tf)/DR<</Font<<{fonts}>>>>>>" * bool(fields)
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{form}>>"
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    data, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF\n"
    Path(name).write_bytes(f"{data}xref\n0 {size}\n{table}{trailer}".encode("latin-1"))
    return name
