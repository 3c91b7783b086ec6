"""Load an exported model back into its network, to go on training from it."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from unlimited_ocr_worker.arrays import Array

#: The length that training leaves a normalised filter with. It sets how far a step turns one.
FILTER_NORM = 1.3


@torch.no_grad()
def restore(network: nn.Module, path: Path, inputs: list[Array]) -> None:
    """Export folds each normalisation into its layer. They are parted by measuring on `inputs`."""
    graph = onnx.load(path).graph
    stored = {one.name: torch.tensor(numpy_helper.to_array(one)) for one in graph.initializer}
    modules = dict(network.named_modules())
    #: For each normalisation, the factor and the offset that it must apply.
    wanted: dict[nn.Module, tuple[Tensor, Tensor]] = {}
    for node in graph.node:
        values = [stored.get(name, torch.empty(0)) for name in node.input]
        if node.op_type == "BatchNormalization":
            _, gain, offset, mean, variance = values
            factor = gain / (variance + 1e-5).sqrt()
            wanted[modules[_path(node.name)]] = factor, offset - mean * factor
        elif node.op_type in ("Conv", "QLinearConv", "Gemm"):
            weight, bias = _weight_and_bias(node.op_type, values)
            layer = modules[name := _path(node.name)]
            assert isinstance(layer, nn.Conv2d)
            if layer.bias is None:
                factor = weight.flatten(1).norm(dim=1).clamp(min=1e-6) / FILTER_NORM
                wanted[modules[f"{name[:-1]}1"]] = factor, bias
                weight = weight / factor[:, None, None, None]
            else:
                layer.bias.copy_(bias)
            layer.weight.copy_(weight)

    def fit(norm: nn.Module, given: tuple[Tensor]) -> None:
        assert isinstance(norm, nn.BatchNorm2d)
        (factor, offset), (variance, mean) = wanted[norm], torch.var_mean(given[0], (0, 2, 3))
        state = {"weight": factor * (variance + norm.eps).sqrt(), "bias": offset + factor * mean}
        norm.load_state_dict(state | {"running_mean": mean, "running_var": variance}, strict=False)

    hooks = [norm.register_forward_pre_hook(fit) for norm in wanted]
    network.eval()(torch.from_numpy(np.concatenate(inputs)))
    for hook in hooks:
        hook.remove()
    network.train()


def _weight_and_bias(kind: str, values: list[Tensor]) -> tuple[Tensor, Tensor]:
    if kind == "Conv":
        return values[1], values[2]
    if kind == "Gemm":
        return values[0][..., None, None], values[2][:, 0]
    _, input_scale, _, weight, scales, *_, bias = values
    return weight * scales[:, None, None, None], bias * input_scale * scales


def _path(node: str) -> str:
    """`/network/body/body.3/wide/wide.0/Conv` is the module `body.3.wide.0`."""
    return ".".join(a for a, b in pairwise(node.split("/")[2:]) if not b.startswith(f"{a}."))
