"""The model's reading of one image, while it is under way."""

from collections.abc import Callable

from ...call import Task
from ...errors import OcrError
from ...page import Page
from .crosscheck import checked


class PartialError(OcrError):
    """The model answered, but not in full. `page` has what is good, and says what is missing."""

    def __init__(self, message: str, page: Page) -> None:
        super().__init__(message)
        self.page = page


class Attempt:
    def __init__(self, read: Callable[[], Page], cpu: Page | None = None) -> None:
        self._task = Task(read).start()
        #: The CPU's reading, if the model's is to be checked against it.
        self.cpu = cpu
        self.notes: tuple[str, ...] = ()

    def wait(self, until: float | None) -> bool:
        return self._task.wait(until)

    def result(self) -> Page:
        try:
            return self._checked(self._task.result())
        except PartialError as error:
            raise PartialError(str(error), self._checked(error.page)) from None

    def _checked(self, page: Page) -> Page:
        return (checked(page, self.cpu) if self.cpu else page).noting(*self.notes)
