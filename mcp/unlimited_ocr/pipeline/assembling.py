"""Put rendered pages together into one result, with their warnings."""

from collections.abc import Iterator
from itertools import accumulate

from ..errors import OcrError
from ..formats.document import Document
from ..ranges import write_ranges
from .rendering import RenderedPage
from .result import Result, with_offsets

MAX_NOTES = 8
#: The pages that were read, by their numbers, in order.
Pages = dict[int, RenderedPage]


def assemble(
    label: str, document: Document, pages: Pages, unread: list[int], as_json: bool
) -> Result:
    """`unread` has the numbers of the pages that time ran out for."""
    if not unread and all(page.error for page in pages.values()):
        raise OcrError(next(iter(pages.values())).error)
    result = (_of_blocks if as_json else _of_text)(label, document, pages)
    if size := next((page.size for page in pages.values() if page.size), None):
        result.facts.append(f"{size[0]}x{size[1]}")
        result.members = {"width": size[0], "height": size[1]} if as_json else {}
    if as_json and (seen := [one for page in pages.values() for one in page.seen]):
        result.members |= {"seen": seen}
    units = f"{document.unit.lower()}s"
    if document.count > 1:
        chosen = "" if len(pages) == document.count else f"{write_ranges(list(pages))} of "
        result.facts.append(f"{chosen}{document.count} {units}")
    result.facts += dict.fromkeys(name for page in pages.values() for name in page.backends if name)
    if unread:
        result.notes.append(
            f'The other {units} are not read yet: call again with pages="{write_ranges(unread)}".'
        )
    result.notes += [*document.missing, *_notes(document, pages), *document.notes]
    result.complete = not (unread or document.missing or any(p.missing for p in pages.values()))
    return result


def _of_text(label: str, document: Document, pages: Pages) -> Result:
    if document.count == 1:
        return Result(label, pages[1].text)
    texts = [
        f"<!-- {document.unit} {number}{': not read' if page.error else ''} -->"
        + (page.text and f"\n\n{page.text}")
        for number, page in pages.items()
    ]
    starts = accumulate((len(text) + 2 for text in texts), initial=0)
    names = (f"{document.unit} {number}" for number in pages)
    return Result(label, "\n\n".join(texts), page_starts=list(zip(starts, names)))


def _of_blocks(label: str, document: Document, pages: Pages) -> Result:
    text, blocks = with_offsets([block for page in pages.values() for block in page.blocks])
    firsts = accumulate((len(page.blocks) for page in pages.values()), initial=0)
    starts = [
        (blocks[first][0], f"{document.unit} {number}")
        for first, (number, page) in zip(firsts, pages.items())
        if page.blocks and document.count > 1
    ]
    return Result(label, text, blocks=blocks, page_starts=starts)


def _notes(document: Document, pages: Pages) -> Iterator[str]:
    """Say each thing once, with its pages. What is missing comes first, and what was seen last."""
    noted: dict[str, list[int]] = {}
    missing = ((note, number) for number, page in pages.items() for note in page.missing)
    others = ((note, number) for number, page in pages.items() for note in page.notes)
    for note, number in (*missing, *others):
        noted.setdefault(note, []).append(number)
    notes = sorted(noted.items(), key=lambda item: item[0].startswith("Seen: "))
    if rest := sorted({number for _, numbers in notes[MAX_NOTES:] for number in numbers}):
        notes[MAX_NOTES:] = [("more warnings; read each alone for them.", rest)]
    for note, numbers in notes:
        on = write_ranges(sorted(set(numbers)))
        yield f"{document.unit} {on}: {note}" if document.count > 1 else note
    if not (notes or any(page.text.strip() or page.blocks for page in pages.values())):
        yield "No text found."
