"""Spell a character with the recogniser's classes. The worker's `spelling` goes the other way."""

import functools
import unicodedata

from unlimited_ocr_worker.ocr.alphabet import CHARACTERS, LOOKALIKES

#: Signs that differ from one in the alphabet only in weight or size.
VARIANTS = dict(zip("✔✅✘✖❌✕❱➜⟶►▸▾╭╮╰╯━┃═║−\xa0Ð⏎◯", "✓✓✗✗✗×❯→→▶▶▼┌┐└┘─│─│- Đ↵○"), **{"…": "..."})


_CLASS_OF = {character: index for index, character in enumerate(CHARACTERS)}
_FOLDED = str.maketrans(
    {letter: shape for pairs in LOOKALIKES.values() for shape, letter in pairs.items()} | VARIANTS
)


@functools.cache
def classes_of(character: str) -> tuple[int, ...]:
    """Return the classes that spell a character, or none if it cannot be spelt."""
    whole = character.translate(_FOLDED)
    if not all(part in _CLASS_OF for part in whole):
        whole = unicodedata.normalize("NFD", character).translate(_FOLDED)
    return tuple(map(_CLASS_OF.__getitem__, whole)) if set(whole) <= _CLASS_OF.keys() else ()
