"""Write the differences between two captures, a line for each."""

from collections.abc import Sequence
from typing import NamedTuple

from ..page import Block, around
from .elements import Element, quoted

#: What moved together is named by this many of its parts.
MAX_MOVED = 4
#: A photo or a video differs all over. Past this many patches, one box takes them in.
MAX_PATCHES = 12


class Change(NamedTuple):
    #: changed, removed, added, moved, out of view, into view, or pixels.
    kind: str
    before: Sequence[Element] = ()
    after: Sequence[Element] = ()
    #: What changed: text, colour, border or size.
    aspects: Sequence[str] = ()


def write_changes(changes: Sequence[Change], scale: float = 1) -> list[Block]:
    patches = [change for change in changes if change.kind == "pixels"]
    if len(patches) > MAX_PATCHES:
        box = around(one.box for patch in patches for one in (*patch.before, *patch.after))
        rest = write_changes([change for change in changes if change.kind != "pixels"], scale)
        text = f"pixels differ in {len(patches)} places within {box.as_region()}"
        return [*rest, Block(text, box, "change")]
    return [
        Block(_line(change, scale), around(e.box for e in change.after or change.before), "change")
        for change in changes
    ]


def _named(element: Element) -> str:
    if element.kind == "control":
        return quoted(f"{element.text} {element.label}".rstrip())
    return element.name + f" near {quoted(element.label)}" * bool(element.label)


def _line(change: Change, scale: float) -> str:
    elements = change.after or change.before
    one, box = elements[0], around(element.box for element in elements).as_region()
    if change.kind == "changed":
        return _changed(change.before[0], one, change.aspects)
    if change.kind == "moved":
        return _moved(change.before, change.after, scale)
    if change.kind == "pixels":
        return f"pixels differ at {box}" + f" near {quoted(one.label)}" * bool(one.label)
    if change.kind in ("added", "removed"):
        return f"{change.kind} {_named(one)} at {box} {one.looks}".rstrip()
    texts = (e.text if e.kind == "control" else e.name for e in elements)
    return f"{change.kind} at {box}: {', '.join(texts)}"


def _changed(a: Element, b: Element, aspects: Sequence[str]) -> str:
    what = f"{_named(a)} -> {_named(b)}" if "text" in aspects else _named(b)
    sizes = [
        " ".join(
            [
                f"{e.box.width:.0f}x{e.box.height:.0f}",
                *[f"({e.size}px {e.style}".rstrip() + ")"] * bool(e.size),
            ]
        )
        for e in (a, b)
    ]
    states = {"colour": (a.colour, b.colour), "border": (a.rim, b.rim), "size": sizes}
    details = [f"{name} {old} -> {new}" for name, (old, new) in states.items() if name in aspects]
    return f"changed {what} at {b.box.as_region()}" + f": {', '.join(details)}" * bool(details)


def _moved(before: Sequence[Element], after: Sequence[Element], scale: float) -> str:
    x, y = (round(after[0].box[i] - before[0].box[i] * scale) for i in (0, 1))
    ways = (x, "left", "right"), (y, "up", "down")
    far = " and ".join(f"{abs(px)}px {names[px > 0]}" for px, *names in ways if px)
    texts = sorted(after, key=lambda one: one.kind != "text")[:MAX_MOVED]
    names = [_named(one._replace(text=one.text[:40] + "…" * (len(one.text) > 40))) for one in texts]
    more = f" and {len(after) - len(names)} more" * (len(after) > len(names))
    old, new = (around(one.box for one in side).as_region() for side in (before, after))
    return f"moved {far}: {', '.join(names)}{more}, {old} -> {new}"
