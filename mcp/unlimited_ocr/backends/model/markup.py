"""Parse the replies of Unlimited-OCR and its relatives into blocks of Markdown.

    <|det|>title [1, 2, 3, 4]<|/det|>Text              Unlimited-OCR
    <|ref|>title<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>  DeepSeek-OCR, with the text below
    <BLOCK>title[1, 2, 3, 4]<FORK>Text                 Unlimited-OCR-2

A server may drop the special tokens, which leaves the label and box at the start of a line. Boxes
run from 0 to 1000 on each axis. The set of labels is open.
"""

import re

from ...formats.html import html_to_markdown
from ...page import Block, Box

FIGURES = ("image", "chart", "figure")
_NUMBERS = r"\d{1,4}(?:, ?\d{1,4}){3}"
_PLACE = rf"(?P<boxes>\[\[{_NUMBERS}\](?:, ?\[{_NUMBERS}\]){{0,50}}\]|\[{_NUMBERS}\])"
_OPEN, _CLOSE = r"<\|det\|>|<\|ref\|>|<BLOCK>", r"(?:<\|/det\|>|<FORK>)"
_MARKED = re.compile(
    rf"(?:{_OPEN}|^|(?<=<PAGE>))(?P<label>[^<\[\n]{{0,200}}?) ?"
    rf"(?:<\|/ref\|><\|det\|>)?{_PLACE}{_CLOSE}",
    re.M,
)
_BARE = re.compile(rf"(?:^|(?<=<PAGE>))(?P<label>[a-z_]{{3,24}}) ?{_PLACE}", re.M)
_USUAL_LABEL = re.compile(r"text|title|table|image|equation|header")
_TOKENS = re.compile(rf"{_OPEN}|{_CLOSE}|<\|/ref\|>|<\|grounding\|>|<PAGE>|<｜[^｜<>]{{1,40}}｜>")
#: A marker that the reply ends inside, or whose box is malformed.
_BROKEN = re.compile(
    rf"(?:{_OPEN})[a-z_]{{0,24}} ?(?:<\|/ref\|>)?(?:<\|det\|>)?"
    rf"(?:[\[\]\d, -]{{0,200}}(?:{_CLOSE}|$|(?=<[|/a-zA-Z]{{0,7}}$)))"
)
_CUT_TOKEN = re.compile(r"<(?:\|[/a-z|]{0,6}|｜[^｜<>]{0,40}|BLOC?K?|FOR?K?|PAG?E?)$")
_CUT_BARE = re.compile(r"(?:^|\n)[a-z_]{3,24} ?\[[\[\d, ]{0,24}$")
_TABLE = re.compile(r"<table\b.*?(?:</table>|\Z)", re.S | re.I)
_NOT_A_TAG = re.compile(r"(?i)<(?!/?(?:table|thead|tbody|tfoot|caption|t[rdh]|br|su[bp])\b[^<>]*>)")
_ESCAPED_TAG = re.compile(r"&lt; ?(/?t[rd]) ?&gt;")


def parse(reply: str, area: Box | None, cut: bool = False) -> list[Block]:
    """`area` is where the image that the model saw lies on the page, if that is known."""
    if cut:
        reply = _CUT_BARE.sub("", reply.removesuffix("<"))
    markers = list(_MARKED.finditer(reply))
    if not markers:
        markers = list(_BARE.finditer(reply))
        if not any(_USUAL_LABEL.search(marker["label"]) for marker in markers):
            markers = []
    starts = [marker.start() for marker in markers]
    blocks = [_block("text", reply[: starts[0]] if starts else reply, None)]
    for marker, end in zip(markers, [*starts[1:], len(reply)]):
        blocks.append(
            _block(marker["label"].strip(), reply[marker.end() : end], _box(marker["boxes"], area))
        )
    return _joined([block for block in blocks if block.text])


def is_placeholder(block: Block) -> bool:
    return block.kind in FIGURES and block.text == f"[{block.kind.capitalize()}]"


def _box(boxes: str, area: Box | None) -> Box | None:
    if not area:
        return None
    numbers = [min(int(number), 1000) / 1000 for number in re.findall(r"\d+", boxes)]
    xs, ys = [x * area.width for x in numbers[::2]], [y * area.height for y in numbers[1::2]]
    return Box(min(xs), min(ys), max(xs), max(ys)).moved(area.x0, area.y0)


def _block(label: str, body: str, box: Box | None) -> Block:
    text, removed = _CUT_TOKEN.sub("", _BROKEN.sub("", body)), 1
    while removed:  # removing one token may join the halves of another
        text, removed = _TOKENS.subn("", text)
    if label.endswith("table") and "<table" not in text and "<td" in text:
        text = f"<table>{text}"
    text = _TABLE.sub(lambda table: f"\n\n{_table(table[0])}\n\n", text)
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip(
        "\n"
    )
    if label in FIGURES and not text:
        text = f"[{label.capitalize()}]"
    elif label in ("title", "sub_title") and text and not text.startswith("#"):
        text = f"{'##' if label == 'title' else '###'} {' '.join(text.split())}"
    return Block(text, box, label if label.isidentifier() and label != "line" else "text")


def _table(source: str) -> str:
    source = re.sub(r"</?(?:t[a-z]{0,4}(?: [^<>]{0,80})?)?$", "", _ESCAPED_TAG.sub(r"<\1>", source))
    return html_to_markdown(_NOT_A_TAG.sub("&lt;", source))


def _joined(blocks: list[Block]) -> list[Block]:
    """Drop the placeholders of a figure's own parts."""
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        part = last and last.box and block.box and last.box.holds(block.box.x, block.box.y)
        if not (part and last and last.kind in FIGURES and is_placeholder(block)):
            joined.append(block)
    return joined
