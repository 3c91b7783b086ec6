"""Read and edit JSON with comments and trailing commas, leaving every other character as it is.

`without` undoes exactly what `with_member` added. Text that does not parse raises `ValueError`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_SPACE = " \t\r\n\ufeff"
_GAP = re.compile(rf"(?:[{_SPACE}]+|//[^\r\n]*|/\*.*?\*/)*", re.S)
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.+-]+')
MAX_DEPTH = 200


class _Member(NamedTuple):
    key: str
    start: int
    node: _Node
    #: Where the comma that follows it is.
    comma: int | None


class _Node(NamedTuple):
    start: int
    end: int
    value: Any = None
    members: Sequence[_Member] = ()

    def member(self, key: str) -> _Member | None:
        return next((member for member in reversed(self.members) if member.key == key), None)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unexpected(text: str, position: int) -> ValueError:
    return json.JSONDecodeError("Not valid JSON", text, position)


def _parse(text: str, start: int, depth: int = 0) -> _Node:
    closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if not closing or depth > MAX_DEPTH:
        try:
            scalar = _SCALAR.match(text, start)
            return _Node(
                start, scalar.end() if scalar else 0, json.loads(scalar[0] if scalar else "")
            )
        except ValueError:
            raise _unexpected(text, start) from None
    members, position = [], _skip(text, start + 1)
    while not text.startswith(closing, position):
        key, node = "", _parse(text, position, depth + 1)
        if closing == "}":
            key, colon = node.value, _skip(text, node.end)
            if not isinstance(key, str) or not text.startswith(":", colon):
                raise _unexpected(text, colon)
            node = _parse(text, _skip(text, colon + 1), depth + 1)
        after = _skip(text, node.end)
        if not text.startswith((",", closing), after):
            raise _unexpected(text, after)
        members.append(_Member(key, position, node, after if text[after] == "," else None))
        position = _skip(text, after + 1) if text[after] == "," else after
    values = [member.node.value for member in members]
    value = dict(zip((member.key for member in members), values)) if closing == "}" else values
    return _Node(start, position + 1, value, members)


def _root(text: str) -> _Node:
    root = _parse(text, _skip(text, 0))
    if (end := _skip(text, root.end)) < len(text):
        raise _unexpected(text, end)
    return root


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def loads(text: str) -> Any:
    return _root(text).value


def with_member(text: str, path: Sequence[str], value: Any) -> str:
    """Set the value at `path`. What is missing on the way is added, first in its object."""
    node, rest = _root(text), list(path)
    while rest and (member := node.member(rest[0])):
        node, rest = member.node, rest[1:]
    if not rest:
        return text[: node.start] + json.dumps(value, ensure_ascii=False) + text[node.end :]
    if not isinstance(node.value, dict):
        raise ValueError(f"{'.'.join(path[: -len(rest)]) or 'The top level'} is not an object")
    for key in reversed(rest):
        value = {key: value}
    before_first = text[node.start : node.members[0].start] if node.members else ""
    if lead := re.search(r"\r?\n[ \t]*\Z", before_first):
        lines = json.dumps(value, ensure_ascii=False, indent=2).split("\n")[1:-1]
        added = "".join(lead[0] + line[2:] for line in lines)
    else:
        added = json.dumps(value, ensure_ascii=False)[1:-1]
    return text[: node.start + 1] + added + "," * bool(node.members) + text[node.start + 1 :]


def without(text: str, path: Sequence[str], only_if_empty: bool = False) -> str:
    """Remove the member at `path`, if it is there. An object with a comment is not empty."""
    parent = node = _root(text)
    for key in path:
        if not (member := node.member(key)):
            return text
        parent, node = node, member.node
    if not member or (only_if_empty and text[node.start + 1 : node.end - 1].strip(_SPACE)):
        return text
    index = parent.members.index(member)
    comma = member.comma or (parent.members[index - 1].comma if index else None)
    head, tail = text[: member.start], text[node.end :]
    if comma and comma < member.start:
        head = head[:comma] + head[comma + 1 :]
    elif comma:
        tail = text[node.end : comma] + text[comma + 1 :]
    # The line break before the member may be what ends a comment.
    bare = head.rstrip(_SPACE)
    return (bare if len(bare) == parent.start + 1 or tail.startswith(("\r", "\n")) else head) + tail
