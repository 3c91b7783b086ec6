"""Choose where a target's bytes come from."""

from ..errors import OcrError, UsageError, about_input
from ..job import Job
from .caller import Caller
from .inputs import Input, decode_data_url, from_path, from_standard_input
from .kinds import sniff
from .targets import CLIPBOARD, STANDARD_INPUT, is_data, is_post, is_url, to_path


def find_inputs(target: str, caller: Caller, job: Job) -> list[Input]:
    target = target.strip()
    if is_post(target):
        from .opencode.posts import find_posted

        return find_posted(target, caller)
    if is_data(target):
        data = decode_data_url(target)
        return [Input("image", data, sniff(data))]
    if target in (STANDARD_INPUT, CLIPBOARD) and not caller.in_shell:
        raise UsageError(
            f"Only the command line reads {target!r}. For an image that the user pasted, call "
            "ocr_image with no target; for a file, pass its path."
        )
    if target == CLIPBOARD:
        from .clipboard import from_clipboard

        return from_clipboard(job)
    try:
        if target == STANDARD_INPUT:
            return [from_standard_input()]
        if is_url(target):
            from .urls import download_input

            return [download_input(target, job)]
        return [from_path(to_path(target))]
    except OcrError as error:
        raise about_input(
            "standard input" if target == STANDARD_INPUT else target, error
        ) from error
