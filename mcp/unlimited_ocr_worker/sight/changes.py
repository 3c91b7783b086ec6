"""What differs between two captures. The pixels decide, so a misreading is never a difference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, components
from ..ocr.lines import Colour, Edges
from ..pixels import (
    CLEAN_LEVELS,
    apart,
    area,
    around,
    covers,
    grown,
    holds,
    inside,
    middle,
    noise,
    strongest,
    window,
)
from .elements import Element
from .facts import distance
from .pairing import Pairing, Shift, scale_between, shift_of

#: Two pixels differ past this many levels; past the second, if a capture is compressed or scaled.
CLEAN_STEP, ROUGH_STEP = 3, 44
#: The colour of thin shapes is measured less exactly than a fill.
INK_LEVELS = 24
#: Only the commonest shifts are tried on the pixels that belong to no element.
MOST_SHIFTS = 6
#: Differing pixels this close together are one patch.
PATCH_PX = 15


class Change(NamedTuple):
    """The members are those of the core's `Change`."""

    kind: str
    before: Sequence[Element] = ()
    after: Sequence[Element] = ()
    aspects: Sequence[str] = ()


class Capture(NamedTuple):
    image: Array
    #: As `survey` gives them, with the page first.
    elements: Sequence[Element]


def _moved(box: Edges, shift: Shift, way: int = 1) -> Edges:
    x, y = way * shift[0], way * shift[1]
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def _blurred(image: Array, sigma: float) -> Array:
    """JPEG keeps hue at half the resolution of brightness, so hue is blurred the more."""
    light, *hues = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb))
    planes = [cv2.GaussianBlur(light, (0, 0), sigma)]
    planes += [cv2.GaussianBlur(hue, (0, 0), sigma + 1.2) for hue in hues]
    return cv2.cvtColor(cv2.merge(planes), cv2.COLOR_YCrCb2RGB)


class Comparison:
    """It works in the second capture's scale, and gives each element as its own capture has it."""

    def __init__(self, first: Capture, second: Capture) -> None:
        self._given = first.elements[1:], second.elements[1:]
        self._pages = first.elements[0], second.elements[0]
        self.scale = scale = scale_between(*self._given)
        self._rough = scale != 1 or max(noise(first.image), noise(second.image)) > CLEAN_LEVELS
        self._step = ROUGH_STEP if self._rough else CLEAN_STEP
        self._slack_px = 2 * max(scale, 1) + 1 if scale != 1 else int(self._rough)
        images = [first.image, second.image]
        if scale != 1:
            images[0] = cv2.resize(
                images[0], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
            )
        if self._rough:
            sigma = 1.6 * max(scale, 1) if scale != 1 else 0.8
            images = [_blurred(image, sigma) for image in images]
        self._images = images
        scaled = [
            one._replace(box=(x0, y0, x1, y1), size=round(one.size * scale))
            for one in self._given[0]
            for x0, y0, x1, y1 in [[value * scale for value in one.box]]
        ]
        self._sides = scaled, self._given[1]
        self._pairing = Pairing(*self._sides)
        self._part_lookalikes()
        #: In each capture, the boxes whose pixels a change accounts for.
        self._told: tuple[list[Edges], list[Edges]] = [], []

    def _part_lookalikes(self) -> None:
        """What is still where it belongs has not moved, though its twin may stand elsewhere."""
        pairing, (first, second) = self._pairing, self._sides
        for i, j in list(pairing.pairs.items()):
            strayed = np.ptp([pairing.shifts[i], pairing.scroll], axis=0).max() > self._slack_px
            ends = enumerate((first[i], second[j]))
            if strayed and any(self._is_same(one.box, pairing.scroll, k) for k, one in ends):
                del pairing.pairs[i], pairing.shifts[i]

    def changes(self) -> list[Change]:
        changes, pages = [*self._altered(), *self._unpaired(0), *self._unpaired(1)], self._pages
        changes.sort(key=lambda change: (change.after or change.before)[0].box[1::-1])
        repainted = self._colours_differ(pages[0].colour, pages[1].colour, 0)
        if repainted and not self._shares_its_ground():
            return [Change("changed", pages[:1], pages[1:], ["colour"]), *changes, *self._moves()]
        return [*changes, *self._moves(), *self._patches()]

    def _shares_its_ground(self) -> bool:
        """A scroll can make another colour the commonest, without any having changed."""
        return any(
            one.kind == "panel" and one.colour == page.colour
            for page, others in zip(self._pages, self._given[::-1])
            for one in others
        )

    def _colours_differ(self, a: Colour | None, b: Colour | None, levels: int) -> bool:
        if a and b:
            return apart(a, b) > (3 * levels + 8 if self._rough else levels)
        return a != b and not self._rough

    def _differences(self, box: Edges, shift: Shift, side: int) -> tuple[Edges, Array]:
        """Return the part of a box that both captures show, and which of its pixels differ."""
        way, own, other = 1 - 2 * side, self._images[side], self._images[1 - side]
        there = inside(_moved(inside(box, own), shift, way), other)
        here = _moved(there, shift, -way)
        a, b = window(own, here), window(other, there)
        if not a.size or a.shape != b.shape:
            return here, np.zeros((0, 0), bool)
        return here, strongest(cv2.absdiff(a, b)) > self._step

    def _is_same(self, box: Edges, shift: Shift, side: int = 0) -> bool:
        differs = self._differences(grown(box, 1), shift, side)[1]
        return bool(differs.size) and not differs.any()

    def _altered(self) -> Iterator[Change]:
        for i, j in self._pairing.pairs.items():
            a, b, shift = self._sides[0][i], self._sides[1][j], self._pairing.shifts[i]
            box = around(a.box, _moved(b.box, shift, -1))
            if any(self._is_same(box, one) for one in (shift, *self._pairing.guesses(a.box))):
                continue
            if aspects := self._aspects(a, b, shift):
                self._told[0].append(a.box)
                self._told[1].append(b.box)
                yield Change("changed", [self._given[0][i]], [self._given[1][j]], aspects)

    def _aspects(self, a: Element, b: Element, shift: Shift) -> list[str]:
        if a.text != b.text:
            # A state that is known says more than its colour does.
            stated = a.kind == b.kind == "control"
            recoloured = not stated and self._colours_differ(a.colour, b.colour, INK_LEVELS)
            return ["text", *["colour"] * recoloured]
        # A side that the edge of a capture cuts says nothing of the element's size.
        steps = [
            0 if min(abs(a.box[k] - ends[0]), abs(b.box[k] - ends[1])) <= 1 else b.box[k] - a.box[k]
            for k in range(4)
            for ends in [[image.shape[1 - k % 2] * (k > 1) for image in self._images]]
        ]
        cut = [self._is_cut(one.box, side) for side, one in enumerate((a, b))]
        growth = [abs(steps[k + 2] - steps[k]) for k in (0, 1)]
        if any(cut):
            growth = [
                g * bool((steps[k] and steps[k + 2]) or not any(shift))
                for k, g in enumerate(growth)
            ]
        slack = self._slack_px + (1 if a.kind == "text" else 0 if a.kind == "panel" else 3)
        slack += 0.02 * (b.box[2] - b.box[0]) * (self.scale != 1 and a.kind == "text")
        # What lies on a panel can hide part of it, while its rim stays as it was.
        outlined = a.kind == "drawing" or (
            self._is_shown(a, shift, 0) and self._is_shown(b, shift, 1)
        )
        differences = {
            "colour": self._colours_differ(a.colour, b.colour, INK_LEVELS * (a.kind != "panel")),
            "border": self._colours_differ(a.border, b.border, 2)
            or (a.border_px != b.border_px and not self._rough),
            "size": max(growth) > slack and not outlined,
        }
        return [aspect for aspect, differs in differences.items() if differs]

    def _is_cut(self, box: Edges, side: int) -> bool:
        height, width = self._images[side].shape[:2]
        return not covers((1, 1, width - 1, height - 1), box)

    def _unpaired(self, side: int) -> Iterator[Change]:
        pairing, beyond = self._pairing, []
        paired = set(pairing.pairs.values() if side else pairing.pairs)
        for index, one in enumerate(self._sides[side]):
            if index in paired:
                continue
            guesses = pairing.guesses(one.box, side)
            if self._is_beyond(one.box, side):
                self._told[side].append(one.box)
                beyond += [self._given[side][index]] * bool(one.text)
            elif self._rough and one.kind not in ("text", "control", "panel"):
                continue  # noise makes and breaks lines and icons, so their pixels must tell
            elif not any(self._is_shown(one, shift, side) for shift in guesses):
                self._told[side].append(one.box)
                given = [self._given[side][index]]
                yield Change("added", after=given) if side else Change("removed", given)
        if beyond:
            beyond.sort(key=lambda one: (middle(one.box)[1] // 8, one.box[0]))
            yield Change("into view", after=beyond) if side else Change("out of view", beyond)

    def _is_shown(self, one: Element, shift: Shift, side: int) -> bool:
        """Say whether the other capture has these pixels too. Of a panel, only the rim counts."""
        if one.kind not in ("panel", "drawing", "picture"):
            return self._is_same(one.box, shift, side)
        differs = self._differences(grown(one.box, 2), shift, side)[1]
        differs[5:-5, 5:-5] = False
        return bool(differs.size) and differs.sum() < sum(differs.shape)

    def _is_beyond(self, box: Edges, side: int) -> bool:
        """Say whether a scroll or a smaller window has taken a box off the other capture."""
        there = _moved(box, self._pairing.scroll, 1 - 2 * side)
        height, width = self._images[1 - side].shape[:2]
        if not covers((0, 0, width, height), there):
            return True
        return any(
            holds(bar, *corner) and not holds(bar, *middle(box))
            for bar in self._bars()
            for corner in (there[:2], there[2:])
        )

    def _bars(self) -> list[Edges]:
        """Return the panels that stay in place over what scrolls."""
        pairing = self._pairing
        still = (i for i, shift in pairing.shifts.items() if any(pairing.scroll) and not any(shift))
        return [self._sides[0][i].box for i in still if self._sides[0][i].kind == "panel"]

    def _moves(self) -> Iterator[Change]:
        groups: dict[Shift, list[tuple[int, int]]] = {}
        for i, j in self._pairing.pairs.items():
            a, b, shift = self._sides[0][i], self._sides[1][j], self._pairing.shifts[i]
            cut = self._is_cut(a.box, 0) or self._is_cut(b.box, 1)
            if max(map(abs, shift)) <= self._slack_px or cut or self._is_same(b.box, (0, 0), 1):
                continue
            if shift[0]:  # text that moves sideways is smoothed anew
                self._told[0].append(a.box)
                self._told[1].append(b.box)
            near = (
                s
                for s in groups
                if max(abs(s[0] - shift[0]), abs(s[1] - shift[1])) <= self._slack_px
            )
            groups.setdefault(next(near, shift), []).append((i, j))
        for pairs in sorted(groups.values(), key=len, reverse=True):
            pairs.sort(key=lambda pair: self._sides[1][pair[1]].box[1::-1])
            # The first pair gives the distance, so it must be one that kept its shape.
            pairs.sort(key=lambda pair: not self._is_rigid(*pair))
            before, after = ([self._given[k][pair[k]] for pair in pairs] for k in (0, 1))
            if self._is_rigid(*pairs[0]):
                yield Change("moved", before, after)

    def _is_rigid(self, i: int, j: int) -> bool:
        return shift_of(self._sides[0][i].box, self._sides[1][j].box) == self._pairing.shifts[i]

    def _patches(self) -> Iterator[Change]:
        """Yield the pixels that differ where no element tells why, as in an icon or a picture."""
        counts = Counter([(0, 0), *self._pairing.shifts.values()])
        shifts = [shift for shift, _ in counts.most_common(MOST_SHIFTS)]
        found: list[Edges] = []
        for side in (1, 0):
            image, way = self._images[side], 1 - 2 * side
            whole, scroll = (0, 0, image.shape[1], len(image)), self._pairing.scroll
            odd: Array = np.zeros(image.shape[:2], np.uint8)
            window(odd, self._differences(whole, scroll, side)[0])[:] = 1
            for shift in shifts:
                here, differs = self._differences(whole, shift, side)
                if differs.size:
                    window(odd, here)[~differs] = 0
            others = (*self._told[1 - side], *self._bars(), *found)
            theirs = (_moved(box, shift, -way) for box in others for shift in {scroll, *shifts[:2]})
            for box in (*self._told[side], *theirs):
                window(odd, grown(box, 3 + self._slack_px))[:] = 0
            odd = cv2.morphologyEx(odd, cv2.MORPH_CLOSE, np.ones((PATCH_PX,) * 2, np.uint8))
            for box in components(odd > 0)[1].tolist():
                if area(box) >= 4 * (1 + self._slack_px) ** 2:
                    found.append(box)
                    yield self._patch(box, side)

    def _patch(self, box: Edges, side: int) -> Change:
        x0, y0, x1, y1 = (round(value / (1 if side else self.scale)) for value in box)
        texts = (one for one in self._given[side] if one.kind == "text")
        near = min(
            texts, key=lambda one: distance(one.box, *middle((x0, y0, x1, y1))), default=None
        )
        patch = [Element("pixels", (x0, y0, x1, y1), label=near.text if near else "")]
        return Change("pixels", after=patch) if side else Change("pixels", patch)
