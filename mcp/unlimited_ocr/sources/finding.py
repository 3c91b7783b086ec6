"""Choose where a target's bytes come from."""

from __future__ import annotations

from ..errors import OcrError, about_input
from ..job import Job
from .caller import Caller
from .inputs import Input, decode_data_url, from_path
from .kinds import sniff
from .targets import is_data, is_post, is_url, to_path


def find_inputs(target: str, caller: Caller, job: Job) -> list[Input]:
    target = target.strip()
    if is_post(target):
        from .opencode.posts import find_posted

        return find_posted(target, caller)
    if is_data(target):
        data = decode_data_url(target)
        return [Input("image", data, sniff(data))]
    try:
        if is_url(target):
            from .urls import download_input

            return [download_input(target, job)]
        return [from_path(to_path(target))]
    except OcrError as error:
        raise about_input(target, error) from error
