"""Drop what is not text, and find the text that could not be read."""

from __future__ import annotations

from statistics import fmean

import numpy as np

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
        if strip.words and (strip.pitch or not _is_ornament(strip, unit)):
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
    if max(strip.height, strip.width) < 0.5 * unit or confidence < 0.5:
        return True
    if not any(map(str.isalnum, text)) and confidence < 0.9:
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
        if strip.pitch and min((word.confidence for word in strip.words), default=0) > 0.5:
            continue
        if _looks_written(strip, unit) and missed_share(strip) > 0.25:
            missed.append(strip)
    return missed


def _looks_written(strip: Strip, unit: float) -> bool:
    """Tell writing from a row of icons: it is closely set, thin-stroked and of one colour."""
    if strip.height < 0.7 * unit or strip.width < 3 * strip.height:
        return False
    stems = strip.sides.max() / 510
    inked = np.count_nonzero(strip.columns > INKED)
    return bool(
        stems > 1.1 * strip.width / strip.height
        and inked > 0.6 * strip.width
        and strip.ink.mean() < 110
    )


def missed_share(strip: Strip) -> float:
    """Return the share of the inked columns that no sure character accounts for."""
    inked = strip.columns > INKED
    total = np.count_nonzero(inked)
    for glyph in strip.glyphs:
        if glyph.confidence > DOUBTFUL:
            reach = (0.85 if glyph.char >= "\u2e80" or glyph.char in "mwMW@%—…_" else 0.52) * max(
                strip.ascent, 0.7 * strip.height
            )
            inked[max(round(glyph.x - reach), 0) : max(round(glyph.x + reach), 0)] = False
    return np.count_nonzero(inked) / max(total, 1)
