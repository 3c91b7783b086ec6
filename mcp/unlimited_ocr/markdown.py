"""Write Markdown structures so that the text inside them stays text."""

import re
from collections.abc import Sequence


def fence(text: str, language: str = "") -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{ticks}{language}\n{text}\n{ticks}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Short rows are filled with empty cells."""
    width = max(map(len, rows), default=0)
    if not width:
        return ""
    lines = [[_cell(text) for text in row] + [""] * (width - len(row)) for row in rows]
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str) -> str:
    return re.sub(r"\r\n?|\n", "<br>", text.strip()).replace("|", "\\|")
