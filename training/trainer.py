"""Train one model on one core. A run that is stopped goes on from its last checkpoint."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import nn

from .muon import Optimiser
from .pages import Page
from .task import Sample, Task

WARM_UP_STEPS = 100
#: The rate falls to zero over this last share of the steps. A model is poor until it has.
DECAY_SHARE = 0.65
CHECKPOINT_STEPS = 250


def train(task: Task, network: nn.Module, pages: Path, checkpoint: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser, done = Optimiser(network), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.adam.load_state_dict(saved["adam"])
        optimiser.momenta, done = saved["momenta"], saved["step"]
    rng = Random(f"{checkpoint.stem} {done}")
    stream, pool = _stream(task, pages, rng), list[Sample]()
    totals, started = Counter[str](), time.time()
    for step in range(done + 1, steps + 1):
        while len(pool) < min(task.pool, task.batch * (step - done + 20)):
            pool.append(next(stream))
        batch = [pool.pop(rng.randrange(len(pool))) for _ in range(task.batch)]
        inputs, *targets = (torch.from_numpy(np.stack(part)) for part in zip(*batch))
        losses, figures = task.loss(network(inputs), *targets)
        network.zero_grad()
        losses.mean().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step(min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAY_SHARE * steps)))
        # By chance, and not the very worst, or a sample that cannot be learnt would stay for ever.
        hardest = losses.topk(round(2 * task.again * task.batch)).indices.tolist()[1:]
        pool += [batch[index] for index in hardest if rng.random() < 0.5]
        totals.update(figures | {"steps": 1})
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {"network": network.state_dict(), "adam": optimiser.adam.state_dict()}
            torch.save(
                state | {"momenta": optimiser.momenta, "step": step},
                checkpoint.with_suffix(".part"),
            )
            checkpoint.with_suffix(".part").replace(checkpoint)
            means = " ".join(f"{name} {totals[name] / totals['steps']:.4f}" for name in figures)
            print(f"{checkpoint.stem} {step} ({time.time() - started:.0f} s): {means}", flush=True)
            totals, started = Counter(), time.time()


def _stream(task: Task, pages: Path, rng: Random) -> Iterator[Sample]:
    """Pages are listed again now and then, so that those rendered meanwhile join in."""
    while True:
        paths = sorted(pages.glob("*.page"))
        if not paths:
            raise SystemExit(f"There are no pages in {pages}. Render some first.")
        for path in rng.sample(paths, min(len(paths), 1500)):
            yield from task.samples(Page.load(path), rng)
