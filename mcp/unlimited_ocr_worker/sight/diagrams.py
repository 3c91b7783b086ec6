"""The edges of a box-and-arrow diagram. One is given only if it was followed from end to end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..ocr.alphabet import STATES
from ..ocr.lines import Edges, Line, Word
from ..pixels import around, grown, holds, middle, window
from ..scene import Scene
from .arrows import Head, heads_at
from .elements import part_of
from .facts import Fact, in_order, text_in
from .nodes import (
    APART_EMS,
    REACH_EMS,
    Node,
    centred,
    is_tag,
    node_around,
    stands_free,
    whole,
    without_gaps,
    word_runs,
)
from .tracing import Trace, Tracer

#: How far from its line a label may stand, and how far the middle of its left or lower side.
LABEL_EMS, ANCHOR_EMS = 0.9, 1.25
#: A diagram's heads are of one size. One under this share of it is a blot where lines meet.
SMALL_HEAD = 0.72
#: A corner or a letter can pass for a head, but seldom fits this well. Where no more than that
#: share do, the shapes are buttons, and following their borders would be slow and give nothing.
GOOD_FIT, GOOD_SHARE = 0.75, 0.25
#: A smaller head has too few pixels to fit well.
COARSE_PX = 2.4
#: If none of this many shapes has an arrow at it, they are buttons or cells.
TRIED_NODES = 6


class Edge(NamedTuple):
    source: str
    target: str
    label: str
    box: Edges


@dataclass(frozen=True)
class Diagram:
    edges: list[Edge]
    #: How many arrowheads could not be followed to a node.
    untraced: int
    #: All the image's text, as it is read without the diagram's lines.
    lines: list[Line]
    nodes: list[Node]

    def explains(self, fact: Fact) -> bool:
        """Say whether what was taken for an unread drawing or a highlight is this diagram."""
        if fact.kind == "highlight":
            return any(node.holds(*middle(fact.box)) for node in self.nodes)
        return fact.kind == "drawing" and any(holds(fact.box, *middle(e.box)) for e in self.edges)


class _Label(NamedTuple):
    text: str
    box: Edges


def find_diagram(scene: Scene, read: Callable[[Array], Scene]) -> Diagram | None:
    """Rims and arrows spoil the text that they touch, so `read` is given the image without them."""
    image, runs = scene.image, list(word_runs(scene.lines))
    nodes, heads = _nodes_and_heads(image, runs)
    if len(nodes) < 2 or sum(map(_is_good, heads)) <= GOOD_SHARE * len(heads):
        return None
    em = median(node.em for node in nodes)
    targets = [head.node for head in heads if head.fit > GOOD_FIT]
    tags = [node for node in nodes if node not in targets and is_tag(image, node, em)]
    heads = [head for head in heads if head.node not in tags]
    nodes = [node for node in nodes if node not in tags]
    loose = _labels([run for run in _outside(nodes, runs) if len(run.text) > 1])
    light = 2 * sum(head.light for head in heads) > len(heads)
    tracer = Tracer(image, nodes, [label.box for label in loose], tags, light, em)
    traces = [trace for head in heads if (trace := tracer.follow(head))]
    # A tight node with an arrow out of each side looks like a tag, but its line has two heads.
    traces = [
        trace
        for trace in traces
        if not any(tag.box == trace.label for tag in tags)
        or all(abs(head.centre - trace.points[-1]) > 5 * head.radius for head in heads)
    ]
    # A label is on one line. Where several pass through, it is a node whose own head was missed.
    crossed = Counter(trace.label for trace in traces if trace.label)
    traces = [trace for trace in traces if not trace.label or crossed[trace.label] == 1]
    # A lone arrow between two buttons is a person's mark, unless the image shows little else.
    if len(traces) < max(1 if len(loose) <= 2 else 2, len(heads) / 2):
        return None
    clean = read(tracer.erased(image, heads, traces))
    lines = scene.lines if clean.turns else clean.lines
    names = _names(nodes, lines, scene.lines)
    texts = _labelled(traces, _labels(list(_outside(nodes, lines, traces))), tracer.ink, em)
    # Without its line, a short label on its own ground can pass for an icon.
    texts = [text or (text_in(runs, t.label) if t.label else "") for text, t in zip(texts, traces)]
    edges = {
        (names[source], names[head.node], text): around(source.box, head.node.box)
        for (head, source, _, _), text in zip(traces, texts)
        if names[source] and names[head.node]
    }
    ordered = _from_the_roots([Edge(*key, box) for key, box in edges.items()])
    untraced = len(heads) - sum(bool(names[t.source] and names[t.head.node]) for t in traces)
    return Diagram(ordered, untraced, lines, nodes) if ordered else None


def _is_good(head: Head) -> bool:
    return head.fit > GOOD_FIT or head.radius < COARSE_PX


def _nodes_and_heads(image: Array, runs: Sequence[Line]) -> tuple[list[Node], list[Head]]:
    nodes: list[Node] = []

    def add(run: Line, gap: float) -> Node | None:
        if any(node.holds(*middle(run.box)) for node in nodes):
            return None
        node = node_around(image, run, runs, gap)
        nodes.extend([node] if node else [])
        return node

    def heads_of(node: Node) -> Iterator[Head]:
        """A heavy letter can look like a head."""
        sure = (run for run in runs if any(len(w.text) > 2 and w.chance > 0.8 for w in run.words))
        words = [grown(run.box, -0.1 * run.place.size) for run in sure]
        for head in heads_at(image, node):
            if not any(holds(box, head.centre.real, head.centre.imag) for box in words):
                yield head

    # This much is all that an ordinary screen costs. Its own buttons lie towards its edges.
    centre = complex(*image.shape[1::-1]) / 2
    likely = sorted(
        centred(image, runs), key=lambda one: abs(complex(*middle(one[0].box)) - centre)
    )
    tried = (add(run, gap) for run, gap in likely[:TRIED_NODES])
    free = (node for node in tried if node and stands_free(image, node))
    if not any(_is_good(head) for node in free for head in heads_of(node)):
        return [], []
    for run in runs:
        add(run, REACH_EMS * run.place.size)
    nodes = without_gaps(whole(nodes))
    heads = [head for node in nodes for head in heads_of(node)]
    # A head between two nodes fits either way, and better the way that it points.
    best: list[Head] = []
    for head in sorted(heads, key=lambda head: -head.fit):
        within = any(node.holds(head.centre.real, head.centre.imag) for node in nodes)
        if not within and all(abs(head.centre - h.centre) > h.radius for h in best):
            best.append(head)
    usual = median(head.radius for head in best[: len(best) // 2 + 1]) if best else 0
    return nodes, [head for head in best if head.radius > SMALL_HEAD * usual or head.fit > 0.85]


def _outside(
    nodes: Sequence[Node], lines: Sequence[Line], traces: Sequence[Trace] = ()
) -> Iterator[Line]:
    """Yield the text that is in no node, parted at its wide gaps and where an edge passes."""
    points = np.concatenate([np.empty(0), *(trace.points for trace in traces if not trace.label)])
    for line in lines:
        em, runs = line.place.size, list[list[Word]]()
        cuts = points.real[abs(points.imag - middle(line.box)[1]) < em / 4]
        for word in line.words:
            if not any(node.holds(*middle(line.box_of(word))) for node in nodes):
                last, x = runs[-1][-1].xs[-1] if runs else -np.inf, word.xs[0]
                if x - last > APART_EMS * em or ((last < cuts) & (cuts < x)).any():
                    runs.append([])
                runs[-1].append(word)
        parts = (part_of(line, run) for run in runs)
        yield from (part for part in parts if _is_writing(part))


def _is_writing(line: Line) -> bool:
    """A dash is read as a doubtful letter."""
    sure = len(line.text) > 1 or line.words[0].chance > 0.95
    return sure and _has_letters(line.text)


def _name(node: Node, lines: Sequence[Line], before: Sequence[Line]) -> str:
    """What is left of a rim is read as a sign or a control, which the whole rim was not."""
    earlier = text_in(before, node.box)
    words = text_in(lines, node.box).split()
    return " ".join(w for w in words if w in earlier or (w not in STATES and _has_letters(w)))


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def _names(nodes: Sequence[Node], lines: Sequence[Line], before: Sequence[Line]) -> dict[Node, str]:
    """Nodes with the same text are numbered from the top."""
    names = {n: _name(n, lines, before) for n in sorted(nodes, key=lambda n: n.box[1::-1])}
    totals, counts = Counter(names.values()), Counter[str]()
    for node, name in names.items():
        counts[name] += 1
        names[node] += f" ({counts[name]})" * bool(name and totals[name] > 1)
    return names


def _labels(lines: Sequence[Line]) -> list[_Label]:
    """Join the lines that are centred one under another."""
    labels: list[_Label] = []
    for line in in_order(lines):
        em, x = line.place.size, middle(line.box)[0]
        for index, (text, box) in enumerate(labels):
            if abs(middle(box)[0] - x) < 0.3 * em and abs(line.box[1] - box[3]) < 0.6 * em:
                labels[index] = _Label(f"{text} {line.text}", around(box, line.box))
                break
        else:
            labels.append(_Label(line.text, line.box))
    return labels


def _labelled(
    traces: Sequence[Trace], labels: Sequence[_Label], ink: Array, em: float
) -> list[str]:
    """Graphviz sets a label to the right of its line, or above it. The nearest pairs go first."""
    chosen = {
        number: index
        for number, trace in enumerate(traces)
        for index, label in enumerate(labels)
        if trace.label and holds(label.box, *middle(trace.label))
    }
    pairs = []
    for index, (_, box) in enumerate(labels):
        x, y = middle(box)
        gaps = [_gaps(trace.points, box).min() for trace in traces]
        if min(gaps) > LABEL_EMS * em or _is_title(box, traces, ink, em):
            continue
        for number, trace in enumerate(traces):
            away = abs(trace.points - [[complex(box[0], y)], [complex(x, box[3])]]).min()
            if gaps[number] <= LABEL_EMS * em and away <= ANCHOR_EMS * em:
                pairs.append((away + gaps[number] / 2, number, index))
    for _, number, index in sorted(pairs):
        if number not in chosen and index not in chosen.values():
            chosen[number] = index
    return [labels[chosen[i]].text if i in chosen else "" for i in range(len(traces))]


def _gaps(points: Array, box: Edges) -> Array:
    nearest = points.real.clip(box[0], box[2]) + 1j * points.imag.clip(box[1], box[3])
    return np.asarray(abs(points - nearest))


def _is_title(box: Edges, traces: Sequence[Trace], ink: Array, em: float) -> bool:
    """A group's title hangs under its frame: a level line that is no edge."""
    above = box[0] - em / 4, box[1] - 0.7 * em, box[2] + em / 4, box[1] + 0.1 * em
    framed = ((window(ink, above) > 12).mean(axis=1) > 0.85).any()
    corners = [(x, above[1], x, above[3]) for x in above[::2]]
    return bool(framed) and not any(
        all(_gaps(trace.points, corner).min() < 0.3 * em for corner in corners) for trace in traces
    )


def _from_the_roots(edges: list[Edge]) -> list[Edge]:
    """Order the edges as the flow goes, so that a node is reached before it is left."""
    edges = sorted(edges, key=lambda edge: edge.box[0] + edge.box[1])
    targets = {edge.target for edge in edges}
    order: list[str] = []
    for root in sorted((edge.source for edge in edges), key=targets.__contains__):
        waiting = [root]
        for name in waiting:
            if name not in order:
                order.append(name)
                waiting += [edge.target for edge in edges if edge.source == name]
    return sorted(edges, key=lambda edge: order.index(edge.source))
