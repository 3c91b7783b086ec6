"""Images as people have them, and as opencode stores them."""

import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from rigs.database import Writer
from rigs.drawing import encoded, picture
from rigs.engine import labelled
from rigs.product import DATA

TEXT = "The order was shipped on Monday\nand the invoice follows by post"


def with_orientation(image):
    exif = Image.Exif()
    exif[274] = 6
    return encoded(image.rotate(90, expand=True), "JPEG", exif=exif)


def photographed(image):
    tilted = image.resize((image.width * 2, image.height * 2)).rotate(4, 3, True, fillcolor="white")
    pixels = np.asarray(tilted.filter(ImageFilter.GaussianBlur(1))) * 0.8
    noisy = pixels + np.random.default_rng(0).normal(0, 6, pixels.shape)
    return encoded(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), "JPEG")


FORMS = {
    **{k: lambda i, k=k: encoded(i, k) for k in ("JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")},
    **{f"turned {a}": lambda i, a=a: encoded(i.rotate(a, expand=True)) for a in (90, 180, 270)},
    "palette": lambda image: encoded(image.quantize(16)),
    "16-bit": lambda i: encoded(
        Image.fromarray(np.asarray(i.convert("L")).astype(np.uint16) * 257)
    ),
    "CMYK": lambda image: encoded(image.convert("CMYK"), "JPEG"),
    "EXIF": with_orientation,
    "photo": photographed,
    "dark on clear": lambda _: encoded(picture(TEXT, mode="RGBA", paper=(0, 0, 0, 0))),
    "light on clear": lambda _: encoded(picture(TEXT, None, "white", (255, 255, 255, 0), "RGBA")),
    "HEIC": lambda _: (DATA / "files/shipped.heic").read_bytes(),
}


def test_every_form_gives_the_same_text_whatever_its_name(server):
    read = {}
    for name, encode in FORMS.items():
        Path("a.png").write_bytes(encode(picture(TEXT)))
        read[name] = server.ocr("a.png")[1].split()
    assert read == dict.fromkeys(FORMS, TEXT.split())


def test_each_page_of_a_tiff(server):
    picture("First page").save("a.tif", save_all=True, append_images=[picture("Second page")])
    assert (
        server.ocr("a.tif")[1] == "<!-- Page 1 -->\n\nFirst page\n\n<!-- Page 2 -->\n\nSecond page"
    )
    assert "First" not in server.ocr("a.tif", pages="2")[1]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_names_its_frames(server, kind):
    frames = [picture(text, (400, 90)) for text in ("Saving the order", "Disk quota exceeded")]
    Path("a.png").write_bytes(encoded(frames[0], kind, save_all=True, append_images=frames[1:]))
    header, text = server.ocr("a.png")
    assert ("first of 2 frames" in header, text) == (True, "Saving the order")
    assert "Disk quota exceeded" in server.ocr("a.png", pages="2")[1]


def test_a_blank_image_says_so(server):
    for size in ((1, 1), (3, 900), (800, 600)):
        Image.new("RGB", size, "grey").save("a.png")
        header, text = server.ocr("a.png")
        assert (header.endswith("No text found."), text) == (True, "")


def test_a_truncated_or_vast_image_is_refused(server):
    for kind in ("PNG", "JPEG", "WEBP", "GIF"):
        data = encoded(picture(TEXT), kind)
        Path("a.png").write_bytes(data[: len(data) // 2])
        assert "Save or send it again" in server.error("ocr_image", target="a.png")
    Path("a.png").write_bytes(labelled("", (12_000, 12_000)))
    assert "the limit is 120 million" in server.error("ocr_image", target="a.png")


def test_the_original_of_a_shrunk_post_is_used_only_while_it_matches(connect, sample_database):
    db, server = Writer(sample_database(1)), connect()
    original = picture("Total 118.00 is due", (600, 9000), px=18)
    original.save("page.png")
    stored = encoded(original.resize((133, 2000), Image.LANCZOS), "JPEG", quality=85)
    message = db.post(db.session("a"), stored, path=str(Path("page.png").absolute()))
    header, text = server.ocr(message)
    assert ("600x9000" in header, text) == (True, "Total 118.00 is due")
    picture("A private note instead", (600, 9000), px=18).save("page.png")
    header, text = server.ocr(message)
    assert "133x2000" in header
    assert "opencode shrinks images" in header
    db.db.close()


INVOICE, ERROR, RECEIPT, CHART = "INVOICE 1042", "TypeError: cart", "RECEIPT 77", "Sales chart Q3"
POSTED = {
    "Single image": [INVOICE],
    "Three images": [INVOICE, ERROR, RECEIPT],
    "PDF": ["TERMS PAGE ONE"],
    "Read tool image": [CHART],
    "MCP tool image": [CHART],
    "Parent of a subagent": [ERROR],
    "Read screenshot": [ERROR],
    "Undone image": [INVOICE],
    "No image": [],
    "Blog draft": ["BLOG HEADER"],
    "Screenshot question": [INVOICE, ERROR],
    "Attached with -f": [RECEIPT],
    "Killed during the call": ["BLOG DRAFT"],
    "warm": [],
    "v2 three images": [INVOICE, ERROR, "TERMS PAGE ONE"],
    "v2 undone image": [INVOICE],
    "v2 read tool image": [CHART],
    "v2 parent of a subagent": [ERROR],
    "v2 file mention": [CHART],
    "v2 blog": ["BLOG DRAFT"],
    "v2 blob image": [RECEIPT],
}


@pytest.mark.parametrize(("major", "table", "count"), [(1, "session", 14), (2, "session_v2", 21)])
def test_each_recorded_session_gives_its_images(sample_database, connect, major, table, count):
    path = sample_database(major)
    shutil.copy(path, "copy.db")
    db = sqlite3.connect("copy.db")
    sessions = db.execute(f"SELECT id, title FROM {table}").fetchall()
    db.close()
    server = connect("opencode", f"{major}.0.0")
    calls = [
        server.start("ocr_image", meta={"ai.opencode/sessionID": session})
        if major == 2
        else server.start("ocr_image", target=f"session:{session}")
        for session, _ in sessions
    ]
    assert len(calls) == count
    for call, (_, title) in zip(calls, sessions):
        wanted = POSTED[title.partition(" (")[0]]
        texts = server.texts(call, fails=not wanted)
        assert len(texts[1::2]) == len(wanted), title
        assert all(words in text for words, text in zip(wanted, texts[1::2])), (title, texts)
        assert wanted or "Ask the user to paste one" in texts[0]
    assert path.read_bytes() == Path("copy.db").read_bytes()


@pytest.mark.parametrize("px", range(16, 34, 2))
def test_letters_on_their_side_are_not_taken_for_korean(server, px):
    picture(TEXT, px=px).rotate(90, expand=True).save("a.png")
    assert server.ocr("a.png")[1].split() == TEXT.split()
