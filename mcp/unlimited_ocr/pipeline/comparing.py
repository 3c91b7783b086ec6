"""Say what differs between two images."""

from dataclasses import replace

from ..backends.rapidocr import page_of, placer, reader_settings
from ..errors import OcrError, UsageError
from ..formats.document import Document
from ..job import Image, Job
from ..page import Block, Page
from ..sight.changes import Change, write_changes
from ..sight.elements import element_from_wire
from ..sources.caller import Caller
from ..sources.finding import find_inputs
from ..sources.inputs import Input
from ..sources.kinds import IMAGES
from ..sources.originals import best_copy
from .doubts import doubtful_words, unread_lines
from .paging import read_pages
from .reading import Reader
from .result import Result


def comparer(caller: Caller, job: Job) -> Reader:
    """Find the image that the options name, and return what compares an input with it."""
    found = find_inputs(job.options.compare or "", caller, job)
    if len(found) > 1:
        raise UsageError(
            f"compare stands for {len(found)} files: {', '.join(one.label for one in found[:8])}. "
            "Name one, as in msg_ID:1."
        )
    first = best_copy(_image(found[0]), job)

    def compare(source: Input, job: Job) -> Result:
        page = _compared(first, _image(source), job)
        result = read_pages(source.label, Document(1, lambda number, job: page), job)
        return replace(result, source=source.label, notes=[*result.notes, *first.notes])

    return compare


def _image(source: Input) -> Input:
    if source.kind not in IMAGES:
        raise UsageError(f"compare takes two images, and {source.label[:300]} is not one.")
    return source


def _compared(first: Input, second: Input, job: Job) -> Page:
    data, image = first.read(), Image(second.read(), second.kind, 0, job.options.region)
    answer = job.ask.compare(
        data + second.read(),
        split=len(data),
        view=job.view_of(image),
        settings=reader_settings(job),
    )
    (old_width, old_height), (width, height) = answer["sizes"]
    about = f"Compared with {first.label[:300]} [{old_width}x{old_height}]"
    page = Page(size=(width, height), backend="rapidocr")
    if not (readings := answer["readings"]):
        same = "The regions are identical." if image.region else "The images are identical."
        return replace(page, blocks=(Block(same, kind="change"),)).noting(f"{about}.")
    if readings[0]["turns"] != readings[1]["turns"]:
        raise OcrError("one image is turned and the other is not. Turn both the same way up.")
    old, new = (placer(reading, image) for reading in readings)
    changes = [
        Change(
            kind,
            [element_from_wire(one, old) for one in before],
            [element_from_wire(one, new) for one in after],
            aspects,
        )
        for kind, before, after, aspects in answer["changes"]
    ]
    pages = [page_of(reading, image) for reading in readings]
    blocks = [*_edges(*pages), *write_changes(changes, answer["scale"])]
    notes = [f"{about}, whose state comes first. Boxes are [x, y, width, height]."]
    if answer["scale"] != 1:
        notes.append(f"This image is drawn at {answer['scale']:.3g} times that one's scale.")
    if not blocks:
        blocks = [Block("No difference was found in what both images show.", kind="change")]
        notes.append("They are not identical: they differ in extent, or very slightly in colour.")
    return replace(page, blocks=tuple(blocks)).noting(*notes, *_warnings(pages, changes))


def _edges(old: Page, new: Page) -> list[Block]:
    """An arrow that was not followed may still be there, so it is not called removed or new."""
    return [
        replace(block, text=f"{what} edge {block.text}", kind="change")
        for what, one, other in (("removed", old, new), ("added", new, old))
        for known in [{block.text for block in other.blocks if block.kind == "edge"}]
        for block in one.blocks
        if block.kind == "edge" and known and block.text not in known and not other.missing
    ]


def _warnings(pages: list[Page], changes: list[Change]) -> list[str]:
    """Only the doubts about text that is quoted as new or gone."""
    told = [one for c in changes if c.kind != "moved" for one in (*c.before, *c.after) if one.text]
    words = {word for one in told for word in one.text.split()}
    blocks = tuple(
        replace(block, words=quoted)
        for page in pages
        for block in page.blocks
        if (quoted := tuple(word for word in block.words if word.text in words))
    )
    return [*doubtful_words(replace(pages[1], blocks=blocks)), *unread_lines(pages[1])]
