"""Terminals in X11's bitmap fonts, which xterm uses by default and Chromium cannot draw."""

import io
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unlimited_ocr_worker.ocr.alphabet import STYLES

from ..pages import Page, Row
from .texts import Texts
from .themes import Theme

#: Each font's cell, which is also its name, and whether it has a bold cut.
CELLS = [(6, 13, True)] * 4 + [
    (7, 13, True),
    (7, 14, True),
    (8, 13, True),
    (9, 15, True),
    (6, 12, False),
    (10, 20, False),
    (8, 16, False),
    (8, 16, False),
    (12, 24, False),
]
WIDTH_PX, HEIGHT_PX = 720, 560


def terminal(rng: Random, texts: Texts) -> Page:
    width, height, has_bold = rng.choice(CELLS)
    fonts = [
        ImageFont.truetype(f"/usr/share/fonts/X11/misc/{width}x{height}{cut}.pcf.gz", height)
        for cut in ("", "B" * has_bold)
    ]
    capital, small = (
        -fonts[0].getmask(c).getbbox()[1] + fonts[0].getmask(c).getbbox()[3] for c in "Hx"
    )
    size, theme = (capital / 0.71 + small / 0.53) / 2, Theme.random(rng, rng.random() < 0.5)
    image = Image.new("RGB", (WIDTH_PX, HEIGHT_PX), theme.paper)
    draw, rows, count = ImageDraw.Draw(image), [], HEIGHT_PX // height - 1
    code = texts.code(rng, count)
    for number in range(count):
        text = rng.choice([texts.output(rng), rng.choice(code)])[: WIDTH_PX // width - 1]
        text = "".join(c if c.isascii() or (c in "‘’“”" and has_bold) else " " for c in text)
        y, styles = (number + 1) * height, []
        bold, colour = False, theme.shade(1)
        for column, character in enumerate(text):
            if character == " ":
                bold, colour = (
                    rng.random() < 0.25,
                    rng.choice([theme.shade(1)] * 3 + [theme.colour(rng)]),
                )
            else:
                draw.text((2 + column * width, y), character, colour, fonts[bold], anchor="ls")
                styles.append(
                    1 << STYLES.index("mono") | (bold and has_bold) << STYLES.index("bold")
                )
        if columns := [column for column, character in enumerate(text) if character != " "]:
            edges = np.array([(2 + c * width, 2 + (c + 1) * width) for c in columns], np.float32)
            spaced = np.diff(columns, prepend=columns[0]) > 1
            rows.append(
                Row(y, size, text.replace(" ", ""), edges, spaced, np.array(styles, np.uint8))
            )
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    return Page(png.getvalue(), rows, [], [], [], [])
