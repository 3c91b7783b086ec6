"""Average models that were trained on from the same start. The mean often reads better than any."""

from pathlib import Path

import torch
from torch import nn

from unlimited_ocr_worker.arrays import Array

from .restoring import restore
from .task import Task


@torch.no_grad()
def averaged(task: Task, paths: list[Path], inputs: list[Array]) -> nn.Module:
    networks = [task.network() for _ in paths]
    for network, path in zip(networks, paths):
        restore(network, path, inputs)
        _fold(network)
    for own, *others in zip(*(network.parameters() for network in networks)):
        own.copy_(torch.stack([own, *others]).mean(0))
    return networks[0]


def _fold(network: nn.Module) -> None:
    """Only with its normalisation does a filter have a scale that two models share."""
    for layers in network.modules():
        for index, norm in enumerate(layers if isinstance(layers, nn.Sequential) else ()):
            if isinstance(norm, nn.BatchNorm2d):
                state, before = norm.state_dict(), list(layers.children())[index - 1]
                norm.weight.div_((state["running_var"] + norm.eps).sqrt())
                norm.bias.sub_(state["running_mean"] * norm.weight)
                norm.reset_running_stats()
                if isinstance(before, nn.Conv2d):
                    before.weight.mul_(norm.weight[:, None, None, None])
                    norm.weight.fill_(1)
