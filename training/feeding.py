"""Make samples from the pages, and keep the newest of them in a pool to draw batches from."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from queue import Queue
from random import Random

import cv2
import torch
from torch import Tensor
from torch.utils import data

from .pages import Page
from .task import Sample, Task

#: Each time that a sample is shown, its chance is multiplied by this much, going by its loss.
EASIEST, HARDEST = 0.3, 0.9
#: The pool is filled with this many batches before the first step.
FIRST_BATCHES = 10


class _Samples(data.IterableDataset[Sample]):
    def __init__(self, task: Task, pages: Path, seed: str) -> None:
        self._task, self._pages, self._seed = task, pages, seed

    def __iter__(self) -> Iterator[Sample]:
        """Pages are listed again now and then, so that those rendered meanwhile join in."""
        worker = data.get_worker_info()
        rng = Random(f"{self._seed} {worker.id if worker else 0}")
        cv2.setNumThreads(1)
        if worker:
            os.nice(5)  # the process that keeps the GPU busy comes first
        while True:
            paths = sorted(self._pages.glob("*.page"))
            if not paths:
                raise SystemExit(f"There are no pages in {self._pages}. Render some first.")
            for path in rng.sample(paths, min(len(paths), 200)):
                yield from self._task.samples(Page.load(path), rng)


class Pool:
    """Without `makers` each step waits for new samples. With them it takes those that are ready."""

    def __init__(self, task: Task, pages: Path, seed: str, scale: int, makers: int) -> None:
        self._batch, self._ready = task.batch * scale, Queue[list[Tensor]]() if makers else None
        samples = _Samples(task, pages, seed)
        chunk = task.batch * (2 if makers else 1)
        gpu = torch.cuda.is_available()
        self._chunks = iter(
            data.DataLoader(samples, chunk, num_workers=makers, pin_memory=gpu, in_order=not makers)
        )
        device = "cuda" if gpu else "cpu"
        self._chances = torch.zeros(task.pool * scale // chunk * chunk, device=device)
        self._parts = [
            part.new_empty(len(self._chances), *part.shape[1:], device=device)
            for part in next(self._chunks)
        ]
        self.made = 0
        while self.made < FIRST_BATCHES * self._batch:
            self._add(next(self._chunks))
        self._open, self._collector = True, threading.Thread(target=self._collect)
        self._collector.start()

    def _collect(self) -> None:
        while self._open and self._ready:
            self._ready.put(next(self._chunks))

    def close(self) -> None:
        self._open = False
        self._collector.join()

    def _add(self, chunk: list[Tensor]) -> None:
        start = self.made % len(self._chances)
        places = slice(start, start + len(chunk[0]))
        for part, new in zip(self._parts, chunk):
            part[places].copy_(new, non_blocking=True)
        self._chances[places] = 1
        self.made += len(chunk[0])

    def draw(self) -> list[Tensor]:
        if self._ready and not self._collector.is_alive():
            raise SystemExit("Samples are no longer being made. The error is above.")
        for _ in range(self._ready.qsize() if self._ready else 1):
            self._add(self._ready.get() if self._ready else next(self._chunks))
        self._drawn = torch.multinomial(self._chances, self._batch)
        return [part[self._drawn] for part in self._parts]

    def judge(self, losses: Tensor) -> None:
        """Those of the last batch that were hard come again sooner, until new ones replace them."""
        kept = (losses / losses.mean()).clamp(EASIEST, HARDEST)
        self._chances[self._drawn] = (self._chances[self._drawn] * kept).clamp(min=1e-9)
