"""What happens to a screenshot before it is pasted: it is resized, compressed or scanned."""

import math
from random import Random

import cv2
import numpy as np

from unlimited_ocr_worker.arrays import Array

from .pages import Page

SMALLEST_PX = 6.4


def _usual_px(page: Page) -> float:
    return float(np.median([row.size for row in page.rows] or [SMALLEST_PX]))


def pick_scale(page: Page, rng: Random, unchanged: float) -> float:
    if rng.random() < unchanged or not page.rows:
        return 1
    usual = _usual_px(page)
    least = min(rng.choice([7.2, 8.6, 8.6]) / usual, 1)
    if least < 0.5 and rng.random() < 0.3:
        return 0.5
    return math.exp(rng.uniform(math.log(least), math.log(max(least, min(1.9, 26 / usual)))))


def worn(image: Array, page: Page, scale: float, rng: Random) -> Array:
    usual_px = _usual_px(page) * scale
    if scale != 1:
        ways = [cv2.INTER_AREA, cv2.INTER_AREA] if scale < 1 else []
        ways += [cv2.INTER_LINEAR, cv2.INTER_CUBIC] if scale > 0.55 else []
        ways += [cv2.INTER_NEAREST_EXACT] if scale > 1.2 else []
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=rng.choice(ways))
    if rng.random() < 0.3:  # systems blend glyphs' edges differently
        curve = 255 * np.linspace(0, 1, 256) ** math.exp(rng.uniform(-0.35, 0.35))
        image = cv2.LUT(image, curve.round().astype(np.uint8))
    chance = rng.random()
    if chance < 0.06:
        image = _scanned(image, rng)
    elif chance < 0.1:  # the page behind a dialog
        image = cv2.convertScaleAbs(image, None, rng.uniform(0.25, 0.6), rng.choice([0, 90]))
    elif chance < 0.16:  # large text is blurred as far as when a small capture is enlarged
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 0.65) * max(usual_px / 13, 1))
    elif chance < 0.21:  # some ways of shrinking sharpen
        sharper = rng.uniform(0.3, 0.9)
        image = cv2.addWeighted(image, 1 + sharper, cv2.GaussianBlur(image, (3, 3), 0), -sharper, 0)
    if rng.random() < 0.2:
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 92)])[1]
        image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return image


def _scanned(image: Array, rng: Random) -> Array:
    noise = np.random.default_rng(rng.getrandbits(32))
    grey: Array = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grain = noise.standard_normal(grey.shape, np.float32)
    grey = cv2.GaussianBlur(grey + grain * rng.uniform(2, 11), (3, 3), rng.uniform(0.4, 0.8))
    light = cv2.resize(noise.uniform(0.75, 1.05, (4, 4)).astype(np.float32), grey.shape[::-1])
    lit: Array = np.clip(grey * light, 0, 255).astype(np.uint8)
    return cv2.cvtColor(lit, cv2.COLOR_GRAY2RGB)
