"""SRT and WebVTT, as one line for each cue with the time that it starts."""

import html
import re

from ..errors import OcrError

_TIMING = re.compile(r"\s*(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:]\d+)?\s*-->")
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>]+)>")
_STYLE = re.compile(r"(?i)</?(?:[biucv]|font|ruby|rt|lang)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")


def subtitles_to_markdown(text: str) -> str:
    lines = [line.strip() for line in text.splitlines()]
    vtt = text.lstrip().startswith("WEBVTT")
    timings = [(i, match) for i, line in enumerate(lines) if (match := _TIMING.match(line))]
    if not timings:
        raise OcrError("it has no cues with times, so it is not a subtitle file. Check the file.")
    cues = []
    for (start, match), end in zip(timings, [*(i for i, _ in timings[1:]), len(lines)]):
        body = lines[start + 1 : end]
        while body and not body[-1] and not vtt:
            body.pop()
        if body and end < len(lines) and body[-1].isdecimal() and (not vtt or "" in body):
            body.pop()  # the next cue's number
        said = "\n".join(body)
        if vtt:  # comments and the next cue's name follow a blank line
            said = re.sub(r"(?s)(?:\A|\n)\n(?:NOTE|STYLE|REGION)\b.*", "", said).strip()
            if end < len(lines) and lines[end - 1] and "\n\n" in said:
                said = said.rpartition("\n\n")[0]
        said = re.sub(r"(?i)</?s>", "~~", said)
        said = " ".join(html.unescape(_STYLE.sub("", _VOICE.sub(r"\1: ", said))).split())
        hours, minutes, seconds = (int(part or 0) for part in match.groups())
        if said:
            cues.append(f"[{hours:02}:{minutes:02}:{seconds:02}] {said}")
    return "\n".join(cues)
