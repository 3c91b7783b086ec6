"""The one error that the worker reports as the input's fault and not as a crash."""

from __future__ import annotations


class InputError(Exception):
    """The message says what is wrong and what to do. The core adds which input it was."""
