"""Write a trained network as ONNX, in 8 bits."""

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
from onnxruntime import quantization
from torch import nn

from unlimited_ocr_worker.arrays import Array

from .pages import Page
from .streamlining import streamline
from .task import Task

#: For each model, the axes of its input that may have any length.
FREE_AXES = {"finder": (1, 2), "recogniser": (2,), "classifier": (0,)}
#: The range of each layer's values is measured on a few samples from each of so many pages.
MEASURED_PAGES, MEASURED_SAMPLES = 40, 3


def some_inputs(task: Task, work: Path) -> list[Array]:
    rng, paths = Random(0), sorted((work / "pages").glob("*.page"))
    return [
        sample[0][None]
        for path in rng.sample(paths, min(len(paths), MEASURED_PAGES))
        for sample in islice(task.samples(Page.load(path), rng), MEASURED_SAMPLES)
    ]


def export(name: str, task: Task, network: nn.Module, inputs: list[Array], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter renames the layers
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            task.exported(network).eval(),
            (torch.from_numpy(np.ascontiguousarray(inputs[0])),),
            whole := f"{scratch}/whole.onnx",
            input_names=["pixels"],
            dynamic_axes={"pixels": {axis: f"n{axis}" for axis in FREE_AXES[name]}},
            opset_version=18,
            dynamo=False,
        )
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = f"{scratch}/folded.onnx"
        onnxruntime.InferenceSession(whole, options)
        _quantise(onnx.load(folded), path := folder / f"{name}.onnx", inputs)
    if name == "finder":
        streamline(model := onnx.load(path))
        onnx.save(model, path)


class _Inputs(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: list[Array]) -> None:
        self._feeds = ({"pixels": pixels} for pixels in inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def _quantise(model: onnx.ModelProto, path: Path, inputs: list[Array]) -> None:
    """The first layer's input and the last ones' outputs would lose their precision in 8 bits."""
    logging.disable(logging.WARNING)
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
