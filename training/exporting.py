"""Write a trained network as ONNX: whole, to go on training from, and in 8 bits, to read with."""

from __future__ import annotations

import logging
import tempfile
import warnings
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from torch import nn

from unlimited_ocr_worker.arrays import Array

from .pages import Page
from .task import Task

#: For each model, the axes of its input that may have any length.
FREE_AXES = {"finder": (1, 2), "recogniser": (2,), "checker": (2,), "classifier": (0,)}
#: The range of each layer's values is measured on a few samples from each of so many pages.
MEASURED_PAGES, MEASURED_SAMPLES = 40, 3


def export(name: str, task: Task, work: Path, folder: Path) -> None:
    """Normalisation is left unfolded in the whole file, so that training can go on from it."""
    network, whole = task.network(), work / "weights" / f"{name}.onnx"
    network.load_state_dict(torch.load(work / f"{name}.pt", "cpu")["network"])
    rng, paths = Random(0), sorted((work / "pages").glob("*.page"))
    inputs = [
        sample[0][None]
        for path in rng.sample(paths, min(len(paths), MEASURED_PAGES))
        for sample in islice(task.samples(Page.load(path), rng), MEASURED_SAMPLES)
    ]
    whole.parent.mkdir(exist_ok=True)
    warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter renames the weights
    torch.onnx.export(
        task.exported(network).eval(),
        (torch.from_numpy(np.ascontiguousarray(inputs[0])),),
        whole,
        input_names=["pixels"],
        dynamic_axes={"pixels": {axis: f"n{axis}" for axis in FREE_AXES[name]}},
        opset_version=18,
        do_constant_folding=False,
        dynamo=False,
    )
    _quantise(whole, folder / whole.name, inputs)


class _Inputs(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: list[Array]) -> None:
        self._feeds = ({"pixels": pixels} for pixels in inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def _quantise(whole: Path, path: Path, inputs: list[Array]) -> None:
    """The first layer is no faster in 8 bits, and the last ones would lose their precision."""
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = f"{scratch}/folded.onnx"
        onnxruntime.InferenceSession(whole, options)
        model = onnx.load(folded)
    nodes = model.graph.node
    first = next(index for index, node in enumerate(nodes) if node.op_type == "Conv")
    quantization.quantize_static(
        model,
        path,
        _Inputs(inputs),
        quant_format=quantization.QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Relu", "Add"],
        nodes_to_exclude=[n.name for i, n in enumerate(nodes) if i <= first or "_out" in n.name],
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors that have AVX2 and no VNNI
        activation_type=quantization.QuantType.QUInt8,
        calibrate_method=quantization.CalibrationMethod.Percentile,
        extra_options={"CalibPercentile": 99.999},
    )


def restore(network: nn.Module, path: Path) -> None:
    """Load what a whole file has. Layers that were added since keep their random weights."""
    weights = {
        tensor.name.split(".", 1)[1]: torch.tensor(numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
        if "." in tensor.name
    }
    network.load_state_dict(weights, strict=False)
