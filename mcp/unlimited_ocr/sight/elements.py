"""The things that a screen is made of, and the words for them."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..page import Box

if TYPE_CHECKING:
    from ..worker.messages.recognition import WireElement


class Element(NamedTuple):
    #: page, panel, line, text, control, icon, picture or drawing; or pixels, in a comparison.
    kind: str
    box: Box
    colour: str = ""
    #: For a control, its state.
    text: str = ""
    #: The size of a text in pixels, and whether it is bold or monospace.
    size: int = 0
    style: str = ""
    #: The text beside a control.
    label: str = ""
    border: str = ""
    border_px: int = 0
    radius: int = 0

    @property
    def name(self) -> str:
        return quoted(self.text) if self.kind == "text" else self.text or self.kind

    @property
    def rim(self) -> str:
        return f"{self.border_px}px {self.border}" if self.border else "none"

    @property
    def looks(self) -> str:
        size, radius = (
            f"{self.size}px" * bool(self.size),
            f"radius {self.radius}" * (self.radius > 1),
        )
        border = self.border and f"border {self.rim}"
        return " ".join(filter(None, (self.colour, size, self.style, border, radius)))

    def __str__(self) -> str:
        return f"{self.name} {self.box.as_region()} {self.looks}".rstrip()


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def element_from_wire(wire: WireElement, place: Callable[[Box], Box]) -> Element:
    kind, box, colour, text, size, style, label, border, border_px, radius = wire
    return Element(
        kind,
        place(Box(*box)),
        _hex(colour),
        text,
        size,
        style,
        label,
        _hex(border),
        border_px,
        radius,
    )


def _hex(colour: Sequence[int] | None) -> str:
    return f"#{bytes(colour).hex()}" if colour else ""
