"""Leave out what was read but is no text, and say why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..pixels import holds
from ..sight.symbols import Symbol
from .crops import MIDDLE_EMS
from .finder import Maps
from .lines import Line, Word

#: An icon can look like one letter of any script. A script is believed once it shows for longer.
SCRIPT_EMS = {"Han": 1.0}
USUAL_SCRIPT_EMS = 2.5
#: These open a node of a tree. Programs draw them as icons or as characters, and they look alike.
TWISTIES = "▶▼"
SURE = 0.9
#: Doubt among these is no doubt that there is a cross, or a diff's minus.
ALIKE = set("×✗"), set("-–—")


def without_stray_scripts(lines: Sequence[Line]) -> list[Line]:
    """Short runs take the script of the page's long ones, since the rare scripts are confused."""
    believed = Counter[str]()
    for line in lines:
        in_text = line.script == "Han" and len(line.words) > 1
        if line.script_ems >= SCRIPT_EMS.get(line.script, USUAL_SCRIPT_EMS) / (1 + in_text):
            believed[line.script] += round(line.script_ems)
    names = [name for name, ems in believed.most_common() if 5 * ems >= max(believed.values())]
    return [
        line
        if not line.script or line.script in names
        else line._replace(script="".join(names[:1]))
        for line in lines
    ]


def sift(line: Line, symbols: Sequence[Symbol], maps: Maps) -> tuple[Line, list[tuple[Line, str]]]:
    place = line.place
    y = place.y - MIDDLE_EMS * place.size
    near = [
        s
        for s in symbols
        if s.box[1] <= y <= s.box[3] and s.box[0] < place.x1 and s.box[2] > place.x0
    ]

    is_rule = line.mono < 0.9 and not line.text.strip("─│_— ")

    def reason(word: Word) -> str:
        if is_rule:
            return "it is a rule"
        if len(word.xs) > 3:
            return ""
        symbol = next((s for s in near if all(holds(s.box, x, y) for x in word.xs)), None)
        if symbol and word.text != symbol.state:
            is_text = word.chance > SURE and maps.favours_text((word.xs[0] + word.xs[-1]) / 2, y)
            # Terminals have no icons, and the recogniser has learnt to pass over those in a line.
            in_code = line.mono > 0.5 and len(line.words) > 1 and word.text.isascii()
            in_text = len(line.words) > 1 and len(word.xs) > 1 and not symbol.state
            if not (in_code or in_text or (is_text and not symbol.state)):
                return "it is an icon"
        if word.text in TWISTIES:
            return "it opens a tree"
        is_letter = word.text.isascii() and word.text.isalnum() and maps.favours_text(word.xs[0], y)
        if (
            len(line.words) == 1
            and len(word.xs) <= 2
            and not any({word.text, word.other} <= kin for kin in ALIKE)
            and word.chance < (0.25 if is_letter else 0.5)
        ):
            return "a lone mark, and a doubtful one"
        return ""

    reasons = [(word, reason(word)) for word in line.words]
    dropped = [(line._replace(words=(word,)), why) for word, why in reasons if why]
    kept = [word for word, why in reasons if not why]
    if kept and len(kept[0].text) > 1 and kept[0].text[0] in TWISTIES:
        kept[0] = kept[0]._replace(text=kept[0].text[1:], xs=kept[0].xs[1:])
    return line._replace(words=tuple(kept)), dropped
