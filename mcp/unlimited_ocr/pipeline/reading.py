"""Read everything that a target stands for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..call import Call, in_order
from ..errors import OcrError, UnavailableError
from ..formats.choosing import read_file
from ..formats.image import unshrunk
from ..job import Job
from ..sources.caller import Caller
from ..sources.inputs import Input, decode_data_url, from_path
from ..sources.kinds import sniff
from ..sources.saving import save
from ..sources.targets import is_data, is_post, is_url, to_path
from .result import Result, failure

Reader = Callable[[Input, Job], Result]


def find_inputs(target: str, caller: Caller, job: Job) -> list[Input]:
    target = target.strip()
    if is_post(target):
        from ..sources.opencode.posts import find_posted

        return find_posted(target, caller)
    if is_data(target):
        data = decode_data_url(target)
        return [Input("image", data, sniff(data))]
    try:
        if is_url(target):
            from ..web.fetching import download_input

            return [download_input(target, job)]
        return [from_path(to_path(target))]
    except OcrError as error:
        raise named(target, error) from error


def read_inputs(
    sources: list[Input], job: Job, destination: str | None = None, read: Reader = read_file
) -> list[Result]:
    """An input that fails is named in its result. It is an error only if all of them fail."""
    errors: list[OcrError] = []

    def one(index: int, call: Call) -> Result:
        source, saved = sources[index], []
        try:
            source = unshrunk(source, job.under(call))
            if destination:
                saved.append(save(source, destination, index + 1 if len(sources) > 1 else None))
            result = read(source, job.under(call))
        except OcrError as error:
            errors.append(named(source.label, type(error)(" ".join([str(error), *saved]))))
            result = failure(source.label, error)
        return replace(result, remarks=[*source.notes, *saved])

    width = job.backend.width(job) if len(sources) > 1 else 1
    results = list(in_order(one, range(len(sources)), width, job.call))
    if len(errors) == len(sources):
        raise errors[0]
    return results


def named(label: str, error: OcrError) -> OcrError:
    """Say which input an error is about, unless it would be the same for any."""
    return (
        error
        if isinstance(error, UnavailableError)
        else OcrError(f"Cannot read {label[:300]}: {error}")
    )
