"""Random box-and-arrow diagrams whose edges are known, drawn by Graphviz and by Mermaid."""

import html
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

NAMES = (
    "Gateway,Orders,Billing,Postgres,Kafka,Mailer,Search,Web app,Auth service,Cache,Worker,Queue,"
    "Scheduler,Reports,Storage,Build,Deploy,Review,Parser,Router,Load balancer,Metrics,Start,Done"
)
LABELS = "yes,no,publish,retry,reads,writes,on error,token,events,sync,query,timeout"
CELL_PX = 1300, 1000


def random_edges(random):
    """Mostly a tree, with a few edges across it and back. Each is (from, to, label)."""
    names = random.sample(NAMES.split(","), random.randint(4, 9))
    pairs = [(random.choice(names[:i][-3:]), names[i]) for i in range(1, len(names))]
    pairs += [tuple(random.sample(names, 2)) for _ in range(random.randint(0, 3))]
    share = random.choice((0, 0.3, 0.7))
    return [
        (*pair, random.choice(LABELS.split(",")) * (random.random() < share))
        for pair in dict.fromkeys(pairs)
    ]


def written(edge):
    return f"{edge[0]} -> {edge[1]}" + f": {edge[2]}" * bool(edge[2])


def _names(edges):
    return list(dict.fromkeys(name for edge in edges for name in edge[:2]))


def dot_source(edges, random):
    pick = random.choice
    font = f'fontname="{pick(("Times", "Helvetica"))}"'
    style = pick(("", "style=rounded", "style=filled", "style=filled fillcolor=lightblue"))
    usual = pick(("box", "ellipse"))
    lines = [
        f"rankdir={pick(('TB', 'LR'))} dpi={pick((72, 96, 96, 144))} pad=0.2",
        f"node [{font} {style}] edge [{font} color={pick(('black', 'black', 'gray40'))}]",
        *(f'"{n}" [shape={pick([usual] * 7 + ["diamond", "cylinder"])}]' for n in _names(edges)),
        *(
            f'"{a}" -> "{b}" [label="{label}" style={pick(["solid"] * 7 + ["dashed"])}]'
            for a, b, label in edges
        ),
    ]
    if random.random() < 0.25:
        lines.append(f'subgraph cluster {{ label="Backend" "{edges[1][0]}" "{edges[1][1]}" }}')
    return "digraph {\n" + "\n".join(lines) + "\n}"


def draw_dot(source, path, program="dot"):
    subprocess.run([program, "-Tpng", "-o", path], input=source, text=True, check=True)


def mermaid_source(edges, random):
    pick, names = random.choice, _names(edges)
    theme = pick(("default", "default", "neutral", "forest", "dark"))
    shapes = ["[%s]"] * 6 + ["(%s)", "([%s])", "[(%s)]", "{%s}", "((%s))"]
    lines = [f"%%{{init: {json.dumps({'theme': theme})}}}%%", f"flowchart {pick(('TD', 'LR'))}"]
    lines += [f"n{i}{pick(shapes) % name}" for i, name in enumerate(names)]
    for a, b, label in edges:
        arrow = pick(["-->"] * 8 + ["-.->"]) + f"|{label}|" * bool(label)
        lines.append(f"n{names.index(a)} {arrow} n{names.index(b)}")
    if random.random() < 0.25:
        lines += ["subgraph Backend", *(f"n{names.index(name)}" for name in edges[1][:2]), "end"]
    return "\n".join(lines)


def draw_mermaid(sources, paths, script, browser="chromium"):
    """`script` is the path of mermaid.min.js. One page holds them all: a browser starts slowly."""
    width, height = CELL_PX
    cells = "".join(
        f'<pre class=mermaid style="margin:0;padding:20px;box-sizing:border-box;overflow:hidden;'
        f'height:{height}px;background:{"#1e1e1e" if "dark" in source else "white"}">'
        f"{html.escape(source)}</pre>"
        for source in sources
    )
    with tempfile.TemporaryDirectory() as folder:
        page, shot = Path(folder, "page.html"), Path(folder, "shot.png")
        page.write_text(
            "<meta charset=utf-8>"
            f"<style>body{{margin:0}}svg{{max-height:{height - 40}px}}</style>{cells}"
            f'<script src="{Path(script).absolute().as_uri()}"></script>'
            "<script>mermaid.initialize({deterministicIds: true})</script>"
        )
        flags = ["--headless", "--no-sandbox", "--hide-scrollbars", "--virtual-time-budget=20000"]
        flags += [f"--window-size={width},{height * len(sources) + 200}"]
        flags += [f"--user-data-dir={folder}/profile", "--disable-background-networking"]
        run = partial(subprocess.run, check=True, capture_output=True)
        # A screenshot does not wait for scripts, so the page is drawn first and shot after.
        page.write_bytes(run([browser, *flags, "--dump-dom", page.as_uri()]).stdout)
        run([browser, *flags, f"--screenshot={shot}", page.as_uri()])
        with Image.open(shot) as whole:
            for index, path in enumerate(paths):
                whole.crop((0, index * height, width, (index + 1) * height)).save(path)
