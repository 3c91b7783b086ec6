"""One operation: what was asked, and everything that is needed to do it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from .call import Call
from .config import Config
from .errors import UsageError
from .page import Page
from .ranges import parse_ranges
from .worker.client import Worker

if TYPE_CHECKING:
    from .worker.messages import Methods
    from .worker.messages.images import View

_LOCATE = re.compile(r"(?is)\blocate\s*<\|ref\|>(.+?)<\|/ref\|>")


@dataclass(frozen=True)
class Options:
    #: Selects a task. Unlimited-OCR returns nothing for most wordings, so it is rarely sent.
    prompt: str = ""
    format: str = "markdown"
    region: tuple[int, ...] | None = None
    pages: str | None = None
    backend: str | None = None
    encoding: str | None = None
    password: str | None = None
    #: The monotonic time at which to answer with the pages that are ready.
    until: float | None = None
    #: How long `auto` waits for the model before it takes the CPU's text.
    patience_s: float | None = None
    #: The absolute path of a folder, for what each stage of the CPU backend saw.
    debug: Path | None = field(default=None, repr=False)
    #: The target of an image to give the differences from.
    compare: str | None = None

    def __post_init__(self) -> None:
        if self.pages:
            parse_ranges(self.pages)
        if self.region and (len(self.region) != 4 or min(self.region) < 0 or 0 in self.region[2:]):
            raise UsageError(
                "The region must be x, y, width and height in pixels, from 0, 0, 1, 1."
            )
        if self.compare and self.format not in ("markdown", "json"):
            raise UsageError(f"compare gives differences, not format {self.format}. Omit one.")
        if self.compare and (self.pages or self.describes or self.sought):
            raise UsageError("compare takes two images, with no prompt or pages. Omit those.")
        if self.format == "layout" and self.sought:
            raise UsageError(
                "Format layout gives every box. Omit it, or the prompt to locate text."
            )

    @property
    def measures(self) -> bool:
        """Whether it asks for what is measured from the pixels, which only the CPU reader does."""
        return self.format == "layout" or bool(self.compare)

    @property
    def sought(self) -> str | None:
        found = _LOCATE.search(self.prompt[:2000])
        return found[1] if found else None

    @property
    def describes(self) -> bool:
        return self.prompt.lstrip().lower().startswith("describe")

    @property
    def wants_boxes(self) -> bool:
        return self.format == "json" or self.prompt.lstrip().lower().startswith("<|grounding|>")


@dataclass(frozen=True)
class Image:
    """What a backend is given: an image, or one page of a TIFF or PDF, or a region of either."""

    content: bytes | Path
    kind: str | None
    #: Counted from 0.
    page: int = 0
    region: tuple[int, ...] | None = None

    @property
    def corner(self) -> tuple[int, ...]:
        return self.region[:2] if self.region else (0, 0)


class Health(NamedTuple):
    #: What `status` shows, such as versions.
    detail: str
    #: The name of the backend that does the reading, if it is another.
    delegate: str | None = None


class Backend(Protocol):
    def concurrency(self, job: Job) -> int:
        """Return how many pages are worth having under way at once."""

    def read(self, image: Image, job: Job) -> Page: ...

    def health(self, job: Job) -> Health:
        """Describe a backend that works, or raise the error that a read would meet."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Job:
    config: Config
    options: Options
    call: Call
    worker: Worker
    backend: Backend

    def with_call(self, call: Call) -> Job:
        return replace(self, call=call)

    def with_options(self, **changes: Any) -> Job:
        return replace(self, options=replace(self.options, **changes))

    def for_input(self, name: str) -> Job:
        """Keep one input's `debug` files apart from the others'."""
        return self.with_options(debug=self.options.debug and self.options.debug / name)

    @property
    def ask(self) -> Methods:
        """The worker's methods, which end with this job's call and within its time limit."""
        return self.worker.methods(self.call, self.config.timeout_s)

    def view_of(self, image: Image) -> View:
        return {
            "pdf": image.kind == "pdf",
            "password": self.options.password,
            "page": image.page,
            "region": list(image.region) if image.region else None,
        }
