"""What every format gives: a file that is open, and whose pages can be read one by one."""

from collections.abc import Callable
from dataclasses import dataclass

from ..job import Job
from ..page import Page


@dataclass(frozen=True)
class Document:
    count: int
    #: Takes a page's number, from 1. It is called from several threads, once for each page chosen.
    #: An `OcrError` costs only that page.
    read: Callable[[int, Job], Page]
    #: Page, Slide or Sheet.
    unit: str = "Page"
    #: What the header must say of the file as a whole.
    notes: tuple[str, ...] = ()
    #: As in `Page`: what was cut or only partly read, and why.
    missing: tuple[str, ...] = ()
