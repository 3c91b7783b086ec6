"""The edges of fresh diagrams. Mermaid's are drawn if OCR_BENCH_MERMAID names mermaid.min.js."""

import json
import os
from random import Random

from rigs import diagrams

from .measuring import server, table

COUNT = 20


def _row(name, client, paths, graphs):
    true = given = ends = whole = 0
    for path, edges in zip(paths, graphs):
        blocks = json.loads(client.ocr(path, format="json")[1])["blocks"]
        found = {block["text"] for block in blocks if block["kind"] == "edge"}
        wanted = set(map(diagrams.written, edges))
        bare = [{edge.partition(":")[0] for edge in side} for side in (found, wanted)]
        true, given = true + len(wanted), given + len(found)
        ends, whole = ends + len(bare[0] & bare[1]), whole + len(found & wanted)
    return name, true, given, ends, whole


def run(options):
    random = Random(options.seed)
    graphs = [diagrams.random_edges(random) for _ in range(COUNT)]
    paths = {"Graphviz": [f"dot-{number}.png" for number in range(COUNT)]}
    for edges, path in zip(graphs, paths["Graphviz"]):
        diagrams.draw_dot(diagrams.dot_source(edges, random), path)
    if script := os.environ.get("OCR_BENCH_MERMAID"):
        paths["Mermaid"] = [f"mermaid-{number}.png" for number in range(COUNT)]
        sources = [diagrams.mermaid_source(edges, random) for edges in graphs]
        diagrams.draw_mermaid(sources, paths["Mermaid"], script)
    with server() as client:
        rows = [_row(name, client, own, graphs) for name, own in paths.items()]
    table(("Edges", "Drawn", "Given", "Right ends and direction", "Right label too"), *rows)
