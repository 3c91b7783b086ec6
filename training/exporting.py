"""Write a trained network as the ONNX file that the worker loads, and read such a file back."""

from __future__ import annotations

import warnings
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from unlimited_ocr_worker.ocr import crops

from .task import Task

#: For each model, an input's shape, and which of its axes may have any length.
INPUTS = {
    "finder": ((1, 64, 64, 3), (1, 2)),
    "recogniser": ((1, crops.HEIGHT_PX, 64, 3), (2,)),
    "classifier": ((2, crops.PATCH_PX, crops.PATCH_PX, 3), (0,)),
}


def export(name: str, task: Task, checkpoint: Path, path: Path) -> None:
    """Normalisation is left unfolded, so that training can go on from the file."""
    network = task.network()
    network.load_state_dict(torch.load(checkpoint)["network"])
    shape, free = INPUTS[name]
    warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter renames the weights
    torch.onnx.export(
        task.exported(network).eval(),
        (torch.zeros(shape, dtype=torch.uint8),),
        path,
        input_names=["pixels"],
        dynamic_axes={"pixels": {axis: f"n{axis}" for axis in free}},
        opset_version=18,
        do_constant_folding=False,
        dynamo=False,
    )


def restore(network: nn.Module, path: Path) -> None:
    """Load what an exported file has. Layers that were added since keep their random weights."""
    weights = {
        tensor.name.split(".", 1)[1]: torch.tensor(numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
        if "." in tensor.name
    }
    network.load_state_dict(weights, strict=False)
