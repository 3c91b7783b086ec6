"""What the header says of words that may be wrong."""

from unlimited_ocr.page import Block, Box, Page
from unlimited_ocr.pipeline.doubts import doubtful_words


def photo(*confidences):
    blocks = (Block("word", Box(0, 0, 9, 9), confidence=one) for one in confidences)
    return Page(tuple(blocks), regions=len(confidences))


def test_a_photo_that_is_barely_legible_is_warned_of():
    (warning,) = doubtful_words(photo(0.2, 0.3, 0.9, 0.9))
    assert warning.startswith("Warning: 2 doubtful word(s)")


def test_one_weak_word_in_a_photo_brings_no_warning():
    assert not list(doubtful_words(photo(0.2, *[0.9] * 19)))
