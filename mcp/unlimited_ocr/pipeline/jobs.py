"""Start jobs. Backends stay alive between them, until their settings change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..backends import create_backend
from ..backends.auto import Auto
from ..backends.rapidocr import RapidOcr
from ..call import Call
from ..config import Config, Settings, load_config
from ..errors import UsageError
from ..job import Backend, Job, Options


class Jobs:
    def __init__(self, processes: int = 1) -> None:
        """With several `processes`, each has one thread, which reads most pages in a given time."""
        self._processes = processes
        self._lock = threading.Lock()
        self._open: dict[str, tuple[Settings, Backend]] = {}

    @contextmanager
    def start(self, options: Options, call: Call) -> Iterator[Job]:
        config = load_config()
        name = options.backend or config.backend
        if name not in (names := ["auto", *config.backends]):
            raise UsageError(f"There is no backend {name[:80]!r}. Use one of: {', '.join(names)}.")
        if options.measures and (name == "auto" or config.backends[name]["type"] != "rapidocr"):
            if options.backend not in (None, "auto"):
                what = "compare" if options.compare else "Format layout"
                raise UsageError(f"{what} needs the CPU reader, not {name}. Omit the backend.")
            name = "rapidocr"
        cpu = self._get("rapidocr", config)
        assert isinstance(cpu, RapidOcr)
        if name == "auto":
            url = config.backends["llama"]["url"]
            backend: Backend = Auto(cpu, url, lambda other: self._get(other, config))
        else:
            backend = self._get(name, config)
        worker = backend.worker if isinstance(backend, RapidOcr) else cpu.worker
        with worker.held():
            yield Job(config, options, call, worker, backend)

    def _get(self, name: str, config: Config) -> Backend:
        with self._lock:
            for other, (settings, _) in self._open.copy().items():
                if config.backends.get(other) != settings:
                    self._open.pop(other)[1].close()
            if name not in self._open:
                settings = config.backends[name]
                self._open[name] = settings, create_backend(name, settings, self._processes)
            return self._open[name][1]
