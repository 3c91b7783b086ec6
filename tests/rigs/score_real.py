"""Score what was read from real screenshots, against labels that a model wrote.

phrases   share of the phrases found exactly, white space collapsed
passages  share of the runs of lines or cells found whole and in order, white space ignored
stray     share of the output's words that are not in the image: misreads, and icons taken for text
lost      share of the image's words that are not in the output
controls  share of checkboxes, radios, toggles and status icons given beside their label
marks     share of drawn boxes, circles, arrows and highlights that the header names with their text

Then counts of images: with a table where none is; with a drawn mark where none is; with a warning
about scripts and nothing but Latin text.
"""

import json
import re
from collections import Counter

from .score import TABLE_RULE, plain_lines

STATE = re.compile(r"\[x\]|\[ \]|\(•\)|\( \)|\[on\]|\[off\]|[✓✗⚠]")
MARK = re.compile(
    r"\b(?:(?:box|circle) around|arrow (?:from|at|to)|highlight on|line under)"
    r'(?:"(?:\\.|[^"\\])*"|[^;"])*'
)
WORD = re.compile(
    r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[^\x00-\x7f\u2500-\u257f\u3000-\u303f\uff00-\uffef•·›]"
)
#: Characters that a reader of the image could not tell apart.
FOLD = str.maketrans(dict(zip("‘’“”–—|│", "''\"\"--  ")) | {"…": "..."})
#: A doubtful word and its other reading.
QUOTED = r"'[^ ']*' \(or '[^']*'\)"
SHARES = ("phrases", "passages", "stray", "lost", "controls", "marks")
COUNTS = ("false tables", "false marks", "false script warnings")


def flat(text):
    return " ".join(text.translate(FOLD).split())


def words(text):
    """An ideograph is a word. ASCII punctuation, box drawing and states are not."""
    return Counter(WORD.findall(STATE.sub(" ", flat(text))))


def beside(state, label, lines):
    """The state is the last one before the label, or else the first after it."""
    parts = (line.partition(label) for line in lines if label in line)
    return any((STATE.findall(a)[-1:] or STATE.findall(b)[:1]) == [state] for a, _, b in parts)


def score(truth, header, output):
    """Return each measure as a count, and what it is out of."""
    lines = [flat(line) for line in plain_lines(output)]
    text = " ".join(filter(None, lines))
    packed = STATE.sub("", text).replace(" ", "")
    drawn = [flat(re.sub(r"\\(.)", r"\1", mark)) for mark in MARK.findall(header)]
    checks = {
        "phrases": [flat(p) in text for p in truth["phrases"]],
        "passages": [STATE.sub("", flat(p)).replace(" ", "") in packed for p in truth["passages"]],
        "controls": [beside(state, flat(label), lines) for state, label in truth["controls"]],
        "marks": [any(flat(t) in mark for mark in drawn) for _, t in truth["marks"]],
    }
    wanted, got = words(truth["text"]), words(text)
    has_table = any(TABLE_RULE.match(line.strip()) for line in output.splitlines())
    shapes = any(not mark.startswith("highlight") for mark in drawn)  # programs draw highlights too
    warned = bool(re.search(r"\bscripts?\b", re.sub(QUOTED, "", MARK.sub("", header))))
    return {name: (sum(found), len(found)) for name, found in checks.items()} | {
        "stray": ((got - wanted).total(), got.total()),
        "lost": ((wanted - got).total(), wanted.total()),
        "false tables": (has_table and not truth["table"], 1),
        "false marks": (shapes and not truth["marks"], 1),
        "false script warnings": (warned and truth["scripts"] == ["Latin"], 1),
    }


def score_replies(folder, replies):
    """`replies` has the header and the text for each image's name."""
    counts, totals = Counter(), Counter()
    for name, reply in replies.items():
        truth = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
        for measure, (count, total) in score(truth, *reply).items():
            counts[measure] += count
            totals[measure] += total
    return {m: counts[m] / totals[m] for m in SHARES} | {m: counts[m] for m in COUNTS}
