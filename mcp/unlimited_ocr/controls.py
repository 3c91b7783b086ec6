"""Keep control codes in what was read from steering a terminal, however the text gets there."""

import re

#: All but the tab, the line feed and the form feed.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


def escaped_in_json(text: str) -> str:
    """`json.dumps` leaves the controls from DEL upwards as they are."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """File names and servers' messages may hold line breaks and escape codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)
