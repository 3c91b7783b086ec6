"""A request's parameters and its content."""

from __future__ import annotations

from typing import Any

from .errors import InputError


class Request:
    def __init__(self, params: dict[str, Any], data: bytes) -> None:
        self._params, self._data = params, data

    def __getitem__(self, name: str) -> Any:
        return self._params.get(name)

    @property
    def source(self) -> str | bytes:
        """The path if there is one, for a library that can read a large file piece by piece."""
        return str(self["path"]) if self["path"] else self._data

    def read(self) -> bytes:
        if not self["path"]:
            return self._data
        try:
            with open(self["path"], "rb") as file:
                return file.read()
        except OSError as error:
            raise InputError(f"{error.strerror}. Check the file and try again.") from error
