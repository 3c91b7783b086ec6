"""Real programs to show text in: the Monaco editor, xterm.js and a diff viewer."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .screens import Screens


@dataclass(frozen=True)
class Program:
    styles: tuple[str, ...]
    scripts: tuple[str, ...]
    #: JavaScript that fills `box` from `given`.
    show: str
    content: Callable[[Screens], dict[str, Any]]


def _source(screens: Screens) -> dict[str, Any]:
    rng = screens.rng
    options = {
        "value": "\n".join(line for _ in range(4) for line in screens.texts.code(rng, 18)),
        "language": rng.choice(["python", "cpp", "go", "rust", "java"]),
        "theme": rng.choice(["vs", "vs-dark", "vs-dark", "hc-black"]),
        "fontLigatures": rng.random() < 0.3,
        "renderLineHighlight": rng.choice(["line", "all"]),
    }
    return {"options": options, "line": rng.randint(1, 20), "column": rng.randint(1, 30)}


def _session(screens: Screens) -> dict[str, Any]:
    rng = screens.rng
    codes = [0] * 14 + [
        1,
        2,
        4,
        7,
        31,
        32,
        33,
        34,
        35,
        36,
        90,
        91,
        92,
        94,
        "30;42",
        "97;41",
        "30;43",
    ]
    lines = [
        " ".join(
            f"\x1b[{rng.choice(codes)}m{word}\x1b[0m"
            for word in screens.texts.output(rng).split(" ")
        )
        for _ in range(70)
    ]
    return {
        "text": "\r\n".join(lines),
        "paper": rng.choice(["#000", "#1e1e1e", "#012456", "#300a24"]),
    }


def _change(screens: Screens) -> dict[str, Any]:
    rng, old = screens.rng, screens.texts.code(screens.rng, 50)
    new = [
        line.replace(rng.choice(line.split()), screens.texts.name(rng))
        if line and rng.random() < 0.3
        else line
        for line in old
        if rng.random() < 0.92
    ]
    name = screens.texts.path(rng)
    options = {
        "outputFormat": rng.choice(["side-by-side", "line-by-line"]),
        "colorScheme": rng.choice(["light", "dark"]),
        "drawFileList": False,
    }
    return {
        "diff": "\n".join(difflib.unified_diff(old, new, name, name, lineterm="")),
        "options": options,
    }


PROGRAMS = (
    Program(
        (),
        ("monaco-editor/min/vs/loader.js",),
        """require.config({paths: {vs: `${modules}/monaco-editor/min/vs`}});
        await new Promise((done) => require(["vs/editor/editor.main"], done));
        monaco.editor.getModels().forEach((model) => model.dispose());
        const {fontFamily, fontSize} = getComputedStyle(box);
        const editor = monaco.editor.create(box, {...given.options, fontFamily,
          fontSize: parseFloat(fontSize), minimap: {enabled: true}, stickyScroll: {enabled: false}});
        editor.setSelection(new monaco.Range(given.line, given.column, given.line + 1, 9));
        await monaco.editor.colorize("", given.options.language, {});
        editor.render(true);""",
        _source,
    ),
    Program(
        ("@xterm/xterm/css/xterm.css",),
        ("@xterm/xterm/lib/xterm.js",),
        """const {fontFamily, fontSize} = getComputedStyle(box), size = parseFloat(fontSize);
        box.style.background = given.paper;
        const terminal = new Terminal({fontFamily, fontSize: size, theme: {background: given.paper},
          cols: Math.floor(innerWidth / size / 0.62), rows: Math.floor(innerHeight / size / 1.2)});
        terminal.open(box);
        await new Promise((done) => terminal.write(given.text, done));""",
        _session,
    ),
    Program(
        ("diff2html/bundles/css/diff2html.min.css",),
        ("diff2html/bundles/js/diff2html.min.js",),
        """box.innerHTML = Diff2Html.html(given.diff, given.options);
        box.querySelector(".d2h-file-header").remove();
        for (const table of box.querySelectorAll("table")) table.style.font = "inherit";""",
        _change,
    ),
)
