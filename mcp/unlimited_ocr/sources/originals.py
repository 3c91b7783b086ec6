"""Find the best copy of a posted image that there is."""

import os
from contextlib import suppress
from dataclasses import replace

from ..errors import OcrError
from ..job import Job
from .inputs import Input, from_path
from .kinds import IMAGES, sniff, stated_size
from .targets import to_path

SHRUNK_SIDE_PX = 2000  # what opencode scales the longer side down to


def best_copy(source: Input, job: Job) -> Input:
    """Return what a post was made from: the plugin's copy, or else the file, if it matches."""
    if not source.posted or source.kind not in IMAGES:
        return source
    from .lending import borrow

    stored = source.read()
    if lent := borrow(stored):
        return replace(source, content=lent, kind=sniff(lent))
    size = stated_size(stored) or (0, 0)
    path = to_path(source.original or "")
    with suppress(OcrError):
        original = from_path(path) if os.path.isabs(path) else source
        data = original.read() if original.kind in IMAGES else stored
        if original is not source and data == stored:
            return source
        shrunk = data != stored and job.worker.installed
        if shrunk and job.ask.is_shrunk_copy(stored + data, split=len(stored)):
            note = f"Read from the original, {path}, since opencode stores a reduced copy."
            return replace(source, content=data, kind=original.kind, notes=(*source.notes, note))
    if max(size) == SHRUNK_SIDE_PX:
        note = (
            f"opencode shrinks images to {SHRUNK_SIDE_PX} px, so small text may be wrong. To avoid "
            "that, give the original file's path."
        )
        return replace(source, notes=(*source.notes, note))
    return source
