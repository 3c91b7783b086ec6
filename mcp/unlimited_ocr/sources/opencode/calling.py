"""Work out which opencode 1 session is calling, from the calls that its database shows running."""

import os
from pathlib import Path

from ...errors import OcrError
from ..caller import Caller
from .v1 import RunningCall


def is_within(path: str, folder: str) -> bool:
    inner, outer = (Path(os.path.normcase(os.path.realpath(p))) for p in (path, folder))
    return inner.is_relative_to(outer)


def own_call(caller: Caller, running: list[RunningCall]) -> RunningCall:
    """Return the one session's call that can be ours. With none or several, nothing is guessed."""
    here = os.getcwd()
    if caller.tool:
        ours = [
            call
            for call in running
            if call.tool.endswith(caller.tool)
            and call.updated_ms >= caller.since_ms
            and is_within(here, call.directory)
            and is_within(call.directory, here)
        ]
        # A call's arguments are recorded a moment after the call, so an empty one may be ours.
        ours = [call for call in ours if call.arguments in (caller.arguments, {})]
        ours = [call for call in ours if call.arguments == caller.arguments] or ours
    else:
        ours = [
            call
            for call in running
            if "command" in call.arguments
            and is_within(here, os.path.join(call.directory, call.arguments.get("workdir") or ""))
        ]
        ours = [call for call in ours if "ocr" in str(call.arguments["command"]).lower()]
    sessions = sorted({call.session for call in ours})
    if len(sessions) == 1:
        return ours[0]
    why = (
        "Several opencode sessions are calling at once"
        if ours
        else "The calling session is unknown"
    )
    retry = "Call again, or pass" if ours else "Pass"
    raise OcrError(
        f"{why}, so `latest` could be another conversation's image. {retry} the image's path or "
        "session:<id> as the target."
    )
