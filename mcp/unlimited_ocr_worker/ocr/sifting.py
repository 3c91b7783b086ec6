"""Drop what is not text, and find the text that could not be read."""

from __future__ import annotations

from statistics import fmean

import cv2
import numpy as np

from ..arrays import Array, kernel, runs
from .strip import INKED, SHAPES, Strip, Word, is_ideograph, is_wide

DOUBTFUL = 0.75


def sift(strips: list[Strip], unit: float) -> list[Strip]:
    """Return the strips that hold text, less the icons at their ends."""
    ideographs = sum(sum(map(is_ideograph, s.text)) for s in strips if _is_cjk_text(s))
    kept = []
    for strip in strips:
        if strip.words and not strip.pitch:
            words = [word for word in strip.words if not _is_icon(word, strip, ideographs > 0)]
            if len(words) < len(strip.words):
                strip.words, strip.text = words, " ".join(word.text for word in words)
                if words and not strip.outline:
                    strip.outline = (
                        round(words[0].x0),
                        strip.box[1],
                        round(words[-1].x1),
                        strip.box[3],
                    )
        written = ideographs and sum(map(is_ideograph, strip.text)) >= 2
        if strip.words and (strip.pitch or written or not _is_ornament(strip, unit)):
            kept.append(strip)
    return kept


def _is_cjk_text(strip: Strip) -> bool:
    return sum(is_ideograph(g.char) and g.confidence > 0.9 for g in strip.glyphs) >= 2


def _is_icon(word: Word, strip: Strip, cjk_page: bool) -> bool:
    text = word.text
    if all(c in SHAPES or is_wide(c) for c in text):
        return (
            word.confidence < 0.5 and len(text) == 1
            if cjk_page
            else word.confidence < 0.98 or text[0] in SHAPES
        )
    at_end = word is strip.words[0] or word is strip.words[-1]
    return at_end and len(text) == 1 and word.confidence < 0.55


def _is_ornament(strip: Strip, unit: float) -> bool:
    """Recognise specks, borders, avatars and rows of tool bar icons."""
    text = strip.text.replace(" ", "")
    confidence = fmean(glyph.confidence for glyph in strip.glyphs)
    if text == "0" and 0.5 < strip.width / strip.height < 0.85:  # alone, it is as likely an O
        return bool(not 0.75 * unit < strip.height < 1.5 * unit and confidence < DOUBTFUL)
    if max(strip.height, strip.width) < 0.5 * unit or confidence < 0.5:
        return True
    if not any(map(str.isalnum, text)) and confidence < 0.9:
        return True
    if len(text) <= 3 and 0.88 < strip.width / strip.height < 1.2 and len(strip.pieces) == 1:
        large, solid = strip.height > 1.5 * unit, strip.ink.mean() > 140
        if (large or solid) and (confidence < 0.9 or text in "QO0oX") and text.isascii():
            return True
    if len(text) <= 2:
        inked = strip.ink > INKED
        bars = np.array_equal(inked.any(axis=0), inked.mean(axis=0) > 0.85)
        framed = inked[[0, 0, -1, -1], [0, -1, 0, -1]].all() and strip.height > 1.5 * unit
        return bool(
            confidence < DOUBTFUL or framed or (bars and (text not in "Il" or confidence < 0.9))
        )
    return confidence < DOUBTFUL and max(len(word.text) for word in strip.words) <= 3


def unread(strips: list[Strip], unit: float) -> list[Strip]:
    """Return the strips that look like writing, but whose ink the reading leaves out.

    Given a script that it lacks, the recogniser confidently names the letters that resemble Latin
    ones and passes over the others, so its confidence alone shows nothing.
    """
    missed = []
    for strip in strips:
        settled = strip.pitch and min((word.confidence for word in strip.words), default=0) > 0.5
        if _skips_letters(strip, unit) or (
            not settled and _looks_written(strip, unit) and _misses_words(strip)
        ):
            missed.append(strip)
    return missed


def _looks_written(strip: Strip, unit: float) -> bool:
    """Tell writing from a drawing: it is closely set and thin-stroked."""
    if strip.height < 0.6 * unit or strip.width < 1.7 * strip.height:
        return False
    inked = np.count_nonzero(strip.columns > INKED)
    dense = strip.most_stems > 1.1 * strip.width / strip.height and inked > 0.5 * strip.width
    return bool(dense and strip.ink.mean() < 110)


def _skips_letters(strip: Strip, unit: float) -> bool:
    """Look for a few pieces of which some are letters that were passed over, and some doubted."""
    labels = strip.labels
    if (
        all(labels)
        or len(labels) < 4
        or strip.ascent < 0.6 * unit
        or any(map(is_wide, strip.chars))
    ):
        return False
    signs = []
    for label, (x0, x1) in zip(labels, strip.pieces.tolist()):
        if label:
            signs.append(int(any(g.confidence < DOUBTFUL and g.char.isalnum() for g in label)))
        else:
            inked = strip.ink[: strip.ascent, x0:x1] > INKED
            stands = inked[-2:].any() and inked.any(axis=1).sum() > 0.6 * strip.ascent
            signs.append(2 * int(stands and 0.4 < (x1 - x0) / strip.ascent < 0.9))
    letters = sum(map(str.isalpha, strip.chars))
    return bool(letters >= 3 and 2 in signs and np.convolve(signs, np.ones(7)).max() >= 4)


def _misses_words(strip: Strip) -> bool:
    """Leave icons out of the count: they are squarish, and stand apart from what is beside them."""
    inked, missed = strip.columns > INKED, _missed_columns(strip)
    if not missed.any():
        return False
    height, dots = strip.height, strip.ink > INKED
    extents = (height - dots[::-1].argmax(axis=0) - dots.argmax(axis=0)) * inked
    if extents[inked].mean() > 0.88 * np.percentile(extents[inked], 90):  # a row of framed buttons
        return False
    clusters = runs(cv2.dilate(inked.astype(np.uint8)[None], kernel(1, height // 7))[0] > 0)
    for x0, x1 in clusters.tolist():
        full = (
            extents[x0:x1].mean() > 0.4 * height
            or dots[:, x0:x1].sum() > 0.95 * extents[x0:x1].sum()
        )
        if full and 0.6 * height < x1 - x0 < 1.6 * height and missed[x0:x1].mean() > 0.3:
            inked[x0:x1] = missed[x0:x1] = False
    count = np.count_nonzero(missed)
    longest = np.convolve(missed, np.ones(4 * height), "full").max()
    return bool(count > max(0.25 * np.count_nonzero(inked), height) or longest > 1.9 * height)


def missed_share(strip: Strip) -> float:
    """Return the share of the inked columns that no sure character accounts for."""
    return float(_missed_columns(strip).sum() / max((strip.columns > INKED).sum(), 1))


def _missed_columns(strip: Strip) -> Array:
    missed: Array = strip.columns > INKED
    size = max(strip.ascent, 0.7 * strip.height)
    for glyph in strip.glyphs:
        if glyph.confidence > DOUBTFUL:
            reach = (0.85 if glyph.char >= "\u2e80" or glyph.char in "mwMW@%—…_" else 0.52) * size
            missed[max(round(glyph.x - reach), 0) : max(round(glyph.x + reach), 0)] = False
    return missed
