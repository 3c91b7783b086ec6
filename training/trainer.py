"""Train a model on one core, or a GPU. A run that is stopped goes on from its last checkpoint."""

import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .feeding import Pool
from .muon import Optimiser
from .task import Task

WARM_UP_STEPS = 100
#: The rate falls to zero over this last share of a run. A model is poor until it has.
DECAY_SHARE = 0.65
CHECKPOINT_S = 40
#: On a GPU, batches and the pool are this many times as large.
GPU_SCALE = 16
HAS_GPU = torch.cuda.is_available()
HAS_BFLOAT16 = HAS_GPU or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Run(NamedTuple):
    #: It ends after whichever of these comes first.
    steps: int
    seconds: float
    #: The highest learning rate, as a share of the optimiser's own.
    peak: float
    #: How many processes make samples beside the one that trains.
    makers: int


class _Learner:
    def __init__(self, network: nn.Module, checkpoint: Path) -> None:
        network.to("cuda" if HAS_GPU else "cpu")
        network.to(memory_format=torch.channels_last)
        self._network, self._checkpoint, self._optimiser = network, checkpoint, Optimiser(network)
        self._figures = defaultdict[str, list[Tensor]](list)
        self.done = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, next(network.parameters()).device)
            network.load_state_dict(saved["network"])
            self._optimiser.adam.load_state_dict(saved["adam"])
            self._optimiser.momenta, self.done = saved["momenta"], saved["step"]

    def learn(self, task: Task, batch: list[Tensor], rate: float) -> Tensor:
        with torch.autocast(batch[0].device.type, torch.bfloat16, enabled=HAS_BFLOAT16):
            outputs = self._network(batch[0])
        losses, figures = task.loss([output.float() for output in outputs], *batch[1:])
        self._network.zero_grad()
        losses.mean().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self._network.parameters(), 2)
        self._optimiser.step(rate)
        self.done += 1
        for name, figure in figures.items():
            self._figures[name].append(figure.detach())
        return losses.detach()

    def save(self) -> str:
        """Also return the mean figures since the last time."""
        state = {"network": self._network.state_dict(), "adam": self._optimiser.adam.state_dict()}
        part = self._checkpoint.with_suffix(".part")
        torch.save(state | {"momenta": self._optimiser.momenta, "step": self.done}, part)
        part.replace(self._checkpoint)
        means = [f"{name} {torch.stack(some).mean():.4f}" for name, some in self._figures.items()]
        self._figures.clear()
        return f"{self._checkpoint.stem} {self.done}: {' '.join(means)}"


def train(task: Task, network: nn.Module, pages: Path, checkpoint: Path, run: Run) -> None:
    started = saved = time.time()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    learner = _Learner(network, checkpoint)
    seed, scale = f"{checkpoint.stem} {learner.done}", GPU_SCALE if HAS_GPU else 1
    with closing(Pool(task, pages, seed, scale, run.makers)) as pool:
        for step in range(learner.done + 1, run.steps + 1):
            left = min(1 - (step - 1) / run.steps, 1 - (time.time() - started) / run.seconds)
            rate = run.peak * min(step / WARM_UP_STEPS, 1, max(left, 0) / DECAY_SHARE)
            pool.judge(learner.learn(task, pool.draw(), rate))
            if time.time() - saved > CHECKPOINT_S or step == run.steps or left <= 0:
                print(learner.save(), flush=True)
                saved = time.time()
            if left <= 0:
                return
