"""Draw a screen and say what is on it, so that what is measured needs no model's reading."""

import re

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unlimited_ocr_worker.ocr.crops import Baseline
from unlimited_ocr_worker.ocr.lines import Line, Word
from unlimited_ocr_worker.scene import Scene
from unlimited_ocr_worker.sight.symbols import Symbol, with_states


class Sketch:
    def __init__(self, width, height, paper="white"):
        self.image = Image.new("RGB", (width, height), paper)
        self.draw = ImageDraw.Draw(self.image)
        self.lines, self.symbols = [], []

    def panel(self, x, y, width, height, fill, border=None, radius=0, border_px=1):
        box = x, y, x + width - 1, y + height - 1
        self.draw.rounded_rectangle(box, radius, fill, border, border_px)

    def text(self, x, y, text, ink="#111111", px=16, read_as=None, centred=False):
        """`y` is the baseline. The line's place is a little off, as the finder's is."""
        font = ImageFont.load_default(px)
        x -= round(font.getlength(text) / 2) * centred
        self.draw.text((x, y), text, ink, font, anchor="ls")
        xs = [x + font.getlength(text[:i]) + font.getlength(c) / 2 for i, c in enumerate(text)]
        spans = (found.span() for found in re.finditer(r"\S+", text))
        words = [Word(w, xs[a:b], 0.99) for w, (a, b) in zip((read_as or text).split(), spans)]
        place = Baseline(x - 2, x + font.getlength(text) + 3, y + 0.5, px)
        self.lines.append(Line(place, tuple(words)))

    def checkbox(self, x, y, ticked):
        self.panel(x, y, 14, 14, "#0075ff" if ticked else "white", "#767676")
        self.symbols.append(Symbol((x - 1, y + 1, x + 13, y + 15), "[x]" if ticked else "[ ]", 1))

    def scene(self, image=None):
        pixels, lines = np.array(image or self.image), with_states(self.lines, self.symbols)
        return Scene(pixels, 0, True, None, lines, self.symbols, [], len(lines))
