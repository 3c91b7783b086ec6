"""Rewrite a PP-OCR recogniser for speed, with its weights unchanged but for rounding.

The result takes grey lines of any height that is a multiple of 16, runs the large pointwise
convolutions as 8-bit matrix products, and stops before the last layer, which is returned as
plain arrays: most of its 18,000 classes need not be computed for most frames.
"""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ..arrays import Array

MIN_CHANNELS = 96  # smaller products gain nothing from 8 bits
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits; 7-bit weights cannot overflow that.
WEIGHT_LEVELS = 63


def rewrite(source: Path) -> dict[str, Array]:
    """Return the graph's bytes, the last layer's `weights` and `bias`, and the `alphabet`."""
    model = _fused(source)
    graph = model.graph
    tensors = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
    *body, product, add, _softmax = graph.node
    head = [tensors[product.input[1]], next(tensors[n] for n in add.input if n in tensors)]

    first = next(node for node in body if node.op_type.endswith("Conv"))
    tensors[first.input[1]] = tensors[first.input[1]].sum(axis=1, keepdims=True)
    builder = _Builder(tensors)
    for node in body:
        builder.add(node)
    frames = product.input[0]
    if any(a.name == "transA" and a.i for a in product.attribute):
        builder.nodes.append(helper.make_node("Transpose", [frames], ["frames"], perm=[0, 2, 1]))
        frames = "frames"

    used = {name for node in builder.nodes for name in node.input}
    rewritten = helper.make_graph(
        builder.nodes,
        "recogniser",
        [
            helper.make_tensor_value_info(graph.input[0].name, 1, [1, 1, "height", "width"]),
            helper.make_tensor_value_info("rate", 1, [4]),
        ],
        [helper.make_tensor_value_info(frames, 1, None)],
        [numpy_helper.from_array(a, name) for name, a in tensors.items() if name in used],
    )
    alphabet = next(p.value for p in model.metadata_props if p.key == "character")
    result = helper.make_model(
        rewritten, opset_imports=model.opset_import, ir_version=model.ir_version
    )
    return {
        "graph": np.frombuffer(result.SerializeToString(), np.uint8),
        "weights": head[0],
        "bias": head[1],
        "alphabet": np.array(["", *alphabet.removesuffix("\n").split("\n"), " "]),
    }


def _fused(source: Path) -> onnx.ModelProto:
    """Let ONNX Runtime fold biases and activations, at the level that suits every processor."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(Path(folder, "fused.onnx"))
        onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


class _Builder:
    """Copies nodes, keeping tensors channels-last for as long as matrix products want them."""

    def __init__(self, tensors: dict[str, Array]) -> None:
        self.tensors = tensors
        self.nodes: list[onnx.NodeProto] = []
        self.has_last: set[str] = set()
        self.only_last: set[str] = set()
        self.pooled: set[str] = set()  # one value a channel: too small to be worth 8 bits

    def add(self, node: onnx.NodeProto) -> None:
        output = node.output[0]
        if node.op_type == "ReduceMean" or (
            "Conv" in node.op_type and node.input[0] in self.pooled
        ):
            self.pooled.add(output)
        if node.op_type == "Conv" and output not in self.pooled and self._is_pointwise(node):
            self._add_product(node)
        elif node.op_type in ("Gelu", "Add") and self.only_last.intersection(node.input):
            self._add_last(node.op_type, [self._last(n) for n in node.input], output, node.domain)
        elif node.op_type == "AveragePool":
            self._add_pool(node)
        else:
            for name in node.input:
                self._first(name)
            self.nodes.append(node)

    def _is_pointwise(self, node: onnx.NodeProto) -> bool:
        shape = self.tensors[node.input[1]].shape
        return shape[2:] == (1, 1) and min(shape[:2]) >= MIN_CHANNELS

    def _add_product(self, node: onnx.NodeProto) -> None:
        name = node.output[0]
        weights = self.tensors[node.input[1]][:, :, 0, 0].T
        scale = np.maximum(abs(weights).max(axis=0), 1e-9) / WEIGHT_LEVELS
        self.tensors[f"{name}.weights"] = np.round(weights / scale).astype(np.int8)
        self.tensors[f"{name}.scale"] = scale.astype(np.float32)
        inputs = [
            self._last(node.input[0]),
            f"{name}.weights",
            f"{name}.scale",
            "",
            *node.input[2:],
        ]
        self._add_last("DynamicQuantizeMatMul", inputs, name, "com.microsoft")

    def _add_pool(self, node: onnx.NodeProto) -> None:
        """Average over whatever height is left, and resample the width at the caller's rate."""
        rows = f"{node.output[0]}.rows"
        self._first(node.input[0])
        self.tensors["whole"] = np.zeros(0, np.float32)
        self.nodes += [
            helper.make_node("ReduceMean", node.input, [rows], axes=[2]),
            helper.make_node("Resize", [rows, "whole", "rate"], node.output, mode="linear"),
        ]

    def _add_last(self, operator: str, inputs: list[str], output: str, domain: str) -> None:
        self.nodes.append(helper.make_node(operator, inputs, [f"{output}.last"], domain=domain))
        self.has_last.add(output)
        self.only_last.add(output)

    def _last(self, name: str) -> str:
        if name not in self.has_last:
            self.has_last.add(name)
            node = helper.make_node("Transpose", [name], [f"{name}.last"], perm=[0, 2, 3, 1])
            self.nodes.append(node)
        return f"{name}.last"

    def _first(self, name: str) -> None:
        if name in self.only_last:
            self.only_last.remove(name)
            node = helper.make_node("Transpose", [f"{name}.last"], [name], perm=[0, 3, 1, 2])
            self.nodes.append(node)
