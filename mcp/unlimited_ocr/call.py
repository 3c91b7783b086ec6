"""One piece of work that can be cancelled and can report progress, and threads that share it."""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from .errors import CancelledError


class Call:
    def __init__(self, report: Callable[[str], None] = lambda message: None) -> None:
        self.progress = report
        #: The call that this one is a branch of, however far down.
        self.trunk = self
        self._cancelled = threading.Event()
        self._hooks: list[Callable[[], object]] = []

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()
        for hook in self._hooks.copy():
            hook()

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError

    def sleep(self, duration_s: float) -> None:
        self._cancelled.wait(duration_s)
        self.check()

    @contextmanager
    def on_cancel(self, hook: Callable[[], object]) -> Iterator[None]:
        """Let `hook` interrupt a blocking step. It runs in another thread, perhaps twice."""
        self._hooks.append(hook)
        try:
            self.check()
            yield
        finally:
            self._hooks.remove(hook)

    @contextmanager
    def branch(self) -> Iterator[Call]:
        """Yield a call that is cancelled with this one, and at the end of the block."""
        child = Call(self.progress)
        child.trunk = self.trunk
        try:
            with self.on_cancel(child.cancel):
                yield child
        finally:
            child.cancel()


class Task[R]:
    """A result that a thread is working on. Unlike an executor's threads, it cannot delay exit."""

    def __init__(self, work: Callable[[], R]) -> None:
        self._work = work
        self._done = threading.Event()
        self._error: Exception | None = None

    def start(self) -> Task[R]:
        threading.Thread(target=self.run, daemon=True).start()
        return self

    def run(self) -> None:
        try:
            self._value = self._work()
        except Exception as error:
            self._error = error
        self._done.set()

    def wait(self, until: float | None = None) -> bool:
        """Say whether the work ended before the monotonic time `until`."""
        return self._done.wait(None if until is None else max(until - time.monotonic(), 0))

    def result(self) -> R:
        self._done.wait()
        if self._error:
            raise self._error
        return self._value


def in_order[T, R](
    work: Callable[[T, Call], R],
    items: Sequence[T],
    concurrency: int,
    call: Call,
    until: float | None = None,
) -> Generator[R]:
    """Yield the results in order, working on `concurrency` items at a time.

    It ends early at the monotonic time `until`, though never before the first result. Whatever
    is unfinished when it ends is cancelled.
    """
    with call.branch() as branch:
        tasks = [Task(partial(work, item, branch)) for item in items]
        waiting = iter(tasks)

        def run() -> None:
            while not branch.cancelled and (task := next(waiting, None)):
                task.run()

        threads = [Task(run).start() for _ in tasks[:concurrency]]
        for task in tasks:
            while not task.wait(0):
                if until is not None and task is not tasks[0] and time.monotonic() > until:
                    return
                if branch.cancelled and all(thread.wait(0) for thread in threads):
                    raise CancelledError
                task.wait(time.monotonic() + 0.1)
            yield task.result()
