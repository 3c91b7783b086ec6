"""What the trainer needs to know of a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from torch import Tensor, nn

from unlimited_ocr_worker.arrays import Array

from .pages import Page

#: The network's input, then its targets. All samples of a model have the same shapes.
Sample = tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    network: Callable[[], nn.Module]
    samples: Callable[[Page, Random], Iterator[Sample]]
    #: From the network's outputs and the targets to each sample's loss, and figures to log.
    loss: Callable[..., tuple[Tensor, dict[str, Tensor]]]
    #: Wraps the network in what the worker calls.
    exported: Callable[[nn.Module], nn.Module]
    steps: int
    batch: int
    #: How many samples are kept to draw from at random.
    pool: int
