"""The edges of diagrams that Graphviz lays out. The text is given, so only the tracing is tried."""

import json
import subprocess
from dataclasses import replace
from random import Random

import pytest
from PIL import Image

from rigs import diagrams
from rigs.product import DATA
from rigs.scenes import Sketch
from unlimited_ocr_worker.ocr.crops import Baseline
from unlimited_ocr_worker.ocr.lines import Line, Word
from unlimited_ocr_worker.sight.arrows import heads_at
from unlimited_ocr_worker.sight.diagrams import find_diagram

FLOW = "Gateway->Orders Orders->Billing Orders->Mailer Billing->Store Mailer->Store Gateway->Store"
FLOW_EDGES = {edge.replace("->", " -> ") for edge in FLOW.split()}


def edges_of(scene):
    diagram = find_diagram(scene, lambda image: scene)
    return {diagrams.written(edge) for edge in diagram.edges} if diagram else set()


@pytest.fixture
def traced(need):
    def trace(source):
        diagrams.draw_dot(source, "a.png", need("dot"))
        graph = json.loads(subprocess.check_output([need("dot"), "-Tjson"], input=source.encode()))
        sketch, image = Sketch(1, 1), Image.open("a.png").convert("RGB")
        scale, pad = int(graph.get("dpi", 96)) / 72, 72 * float(graph.get("pad", 4 / 72))
        parts = (*graph["objects"], *graph["edges"])
        for text in (op for part in parts for op in part.get("_ldraw_", ()) if op["op"] == "T"):
            x, y = (text["pt"][0] + pad) * scale, image.height - (text["pt"][1] + pad + 1) * scale
            half, em = text["width"] * scale / 2, 14 * scale
            word = Word(text["text"], [x - half + em / 4, x + half - em / 4], 1)
            sketch.lines.append(Line(Baseline(x - half, x + half, y, em), (word,)))
        return edges_of(sketch.scene(image))

    return trace


def test_random_diagrams_give_their_edges_with_direction_and_label(traced):
    random, true, given, right = Random(7), 0, 0, 0
    for _ in range(15):
        edges = diagrams.random_edges(random)
        found = traced(diagrams.dot_source(edges, random))
        true, given = true + len(edges), given + len(found)
        right += len(found & set(map(diagrams.written, edges)))
    assert right >= 0.9 * true
    assert right >= 0.97 * given


@pytest.mark.parametrize(
    "style",
    [
        "splines=ortho node [shape=box]",
        "edge [penwidth=2.5 color=red] node [penwidth=2]",
        "node [shape=box style=filled fillcolor=navy fontcolor=white]",
        "bgcolor=black node [color=white fontcolor=white] edge [color=white]",
        "node [shape=cylinder] edge [style=dashed]",
    ],
)
def test_the_style_changes_no_edge(traced, style):
    assert traced(f"digraph {{ {style} {FLOW} }}") == FLOW_EDGES


def test_direction_is_that_of_the_heads(traced):
    turned = {" -> ".join(edge.split(" -> ")[::-1]) for edge in FLOW_EDGES}
    assert traced(f"digraph {{ edge [dir=back] {FLOW} }}") == turned
    assert traced(f"digraph {{ edge [dir=both] {FLOW} }}") == turned | FLOW_EDGES
    assert traced(f"digraph {{ edge [dir=none] {FLOW} }}") == set()


def test_a_record_is_one_node_and_namesakes_are_numbered(traced):
    nodes = 'a [shape=record label="{Order|id}"] b [label=Retry] c [label=Retry]'
    edges = traced(f"digraph {{ {nodes} a->b b->c }}")
    assert edges == {"Order id -> Retry (1)", "Retry (1) -> Retry (2)"}


def two_boxes():
    sketch = Sketch(480, 220)
    for x, name in ((30, "Orders"), (330, "Kafka")):
        sketch.panel(x, 30, 110, 50, "#ececff", "#9370db")
        sketch.text(x + 55, 61, name, centred=True)
    sketch.draw.line((140, 55, 322, 55), "#333333", 1)
    sketch.draw.polygon([(329, 55), (319, 50), (319, 60)], "#333333")
    return sketch


def test_a_label_that_hides_the_line_is_its_label_and_no_node():
    sketch = two_boxes()
    sketch.panel(202, 43, 58, 24, "#e8e8e8")
    sketch.text(231, 61, "publish", centred=True)
    assert edges_of(sketch.scene()) == {"Orders -> Kafka: publish"}


def test_a_label_in_a_tight_frame_is_no_node():
    sketch = two_boxes()
    sketch.panel(199, 44, 64, 23, "white", "#333333")
    sketch.text(231, 61, "publish", centred=True)
    assert edges_of(sketch.scene()) == {"Orders -> Kafka: publish"}


def test_a_framed_label_is_no_node_though_its_size_is_underrated():
    sketch = two_boxes()
    sketch.panel(199, 41, 64, 29, "white", "#333333")
    sketch.text(231, 61, "never", centred=True)
    last = sketch.lines.pop()
    sketch.lines.append(last._replace(place=last.place._replace(size=0.75 * last.place.size)))
    assert edges_of(sketch.scene()) == {"Orders -> Kafka: never"}


def test_a_line_that_is_lost_at_a_label_does_not_go_on_as_another_beside_it():
    sketch = Sketch(420, 300)
    for x, y, name in ((40, 20, "Orders"), (40, 220, "Kafka"), (160, 220, "Mailer")):
        sketch.panel(x, y, 110, 50, "#ececff", "#9370db")
        sketch.text(x + 55, y + 31, name, centred=True)
    for x, top in ((120, 70), (185, 152)):
        sketch.draw.line((x, top, x, 212), "#333333", 1)
        sketch.draw.polygon([(x, 219), (x - 5, 209), (x + 5, 209)], "#333333")
    sketch.text(127, 146, "no  query")
    assert {edge.partition(":")[0] for edge in edges_of(sketch.scene())} <= {"Orders -> Kafka"}


def test_what_is_left_of_a_rim_is_no_part_of_a_name():
    scene = two_boxes().scene()
    first, *rest = scene.lines
    remains = Word("`", [40], 0.9), *first.words, Word("[off]", [130], 0.9)
    clean = replace(scene, lines=[first._replace(words=remains), *rest])
    assert [edge.source for edge in find_diagram(scene, lambda image: clean).edges] == ["Orders"]


@pytest.mark.parametrize(("radius", "wanted"), [(3, set()), (2.3, {"Orders -> Kafka"})])
def test_poor_heads_make_a_diagram_only_if_they_are_tiny(monkeypatch, radius, wanted):
    def poor(image, node):
        return [replace(head, fit=0.7, radius=radius) for head in heads_at(image, node)]

    monkeypatch.setattr("unlimited_ocr_worker.sight.diagrams.heads_at", poor)
    assert edges_of(two_boxes().scene()) == wanted


def test_a_tight_box_that_two_lines_leave_is_not_their_label():
    sketch = Sketch(560, 220)
    for x, y, name in ((10, 75, "Orders"), (420, 30, "Kafka"), (420, 120, "Mailer")):
        sketch.panel(x, y, 110, 50, "#ececff", "#9370db")
        sketch.text(x + 55, y + 31, name, centred=True)
    sketch.draw.line((120, 100, 240, 100), "#333333", 1)
    for start, y in ((96, 55), (104, 145)):
        sketch.draw.line((290, start, 320, start, 390, y, 412, y), "#333333", 1)
        sketch.draw.polygon([(419, y), (409, y - 5), (409, y + 5)], "#333333")
    sketch.panel(230, 88, 64, 25, "white", "#333333")
    sketch.text(262, 106, "Billing", centred=True)
    assert not any(edge.startswith("Orders") for edge in edges_of(sketch.scene()))


def test_a_line_that_ends_nowhere_and_a_lone_arrow_on_a_page_are_no_edges():
    broken, page = two_boxes(), two_boxes()
    broken.panel(140, 40, 90, 30, "white")
    for row, text in enumerate(("Your basket", "Delivery address", "Payment")):
        page.text(30 + 130 * row, 130 + 30 * row, text)
    assert edges_of(broken.scene()) == edges_of(page.scene()) == set()


def test_ordinary_screens_have_no_edges(server):
    for name in ("apps/zenity-dialogs.png", "screens/ide-02.png", "screens/table-02-plain.png"):
        blocks = json.loads(server.ocr(DATA / name, format="json")[1])["blocks"]
        assert "edge" not in {block["kind"] for block in blocks}


def test_edges_end_the_text_even_when_a_model_server_runs(server, model, need):
    model("<|det|>text [0, 0, 500, 500]<|/det|>Gateway")
    diagrams.draw_dot(f"digraph {{ node [fontname=Helvetica] {FLOW} }}", "a.png", need("dot"))
    header, text = server.ocr("a.png")
    assert "6 arrow(s)" in header
    assert len(set(text.splitlines()[-6:]) & FLOW_EDGES) >= 4
