"""Who is asking, which decides whose post `latest` means."""

import os
from dataclasses import dataclass, field

from ..schema import Json


@dataclass(frozen=True)
class Caller:
    """Who is asking: `opencode`, a person's `shell`, or some `other` MCP client."""

    host: str
    #: opencode's major version, if it gave it.
    major: int | None = None
    session: str | None = None
    #: The tool that was called and its arguments. None for the command line.
    tool: str | None = None
    arguments: Json = field(default_factory=dict)
    #: When this server started. Calls from before that were left by an opencode that was killed.
    since_ms: float = 0
    #: Only a command may read standard input and the clipboard. A tool call never does.
    in_shell: bool = False


def caller_in_shell() -> Caller:
    if session := os.environ.get("OPENCODE_SESSION_ID"):
        return Caller("opencode", session=session, in_shell=True)
    return Caller("opencode" if os.environ.get("OPENCODE") else "shell", in_shell=True)
