"""Simulate scanned pages with known text: skewed, blurred, speckled and compressed."""

import io
import random
import subprocess
import textwrap
from pydoc_data.topics import topics

import numpy as np
from PIL import Image, ImageFilter

from rigs.drawing import encoded, picture

FAMILIES = ("Liberation Serif", "Liberation Sans", "DejaVu Serif", "Lato", "Liberation Mono")
PAGE_PX = (1700, 2200)  # Letter at 200 dpi


def prose(seed, words=480):
    """Return a run of words from Python's own documentation."""
    known = [
        w for w in " ".join(topics.values()).split() if w.isascii() and w.strip(".,").isalnum()
    ]
    start = random.Random(seed).randrange(len(known) - words)
    return " ".join(known[start : start + words])


def scanned_page(seed):
    """Return the picture and its text."""
    chance, family = random.Random(seed), FAMILIES[seed % len(FAMILIES)]
    font = subprocess.check_output(["fc-match", "-f", "%{file}", family], text=True)
    text = textwrap.fill(prose(seed), 80)
    page = picture(text, (1560, 2000), font=font, px=chance.randint(25, 30), mode="L")
    sheet = Image.new("L", PAGE_PX, "white")
    sheet.paste(page, (90, 100))
    sheet = sheet.rotate(chance.uniform(-1.5, 1.5), Image.BICUBIC, fillcolor="white")
    pixels = (
        np.asarray(sheet.filter(ImageFilter.GaussianBlur(chance.uniform(0.6, 1.2)))) * 0.85 + 20
    )
    noise = np.random.default_rng(seed)
    pixels += noise.normal(0, chance.uniform(4, 14), pixels.shape)
    if seed % 2:  # black and white, as from a copier
        pixels = np.where(pixels > chance.uniform(135, 175), 255, 0)
        pixels[noise.random(pixels.shape) < 3e-4] = 0
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return Image.open(io.BytesIO(encoded(image, "JPEG", quality=70))).convert("RGB"), text
