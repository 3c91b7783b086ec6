"""Replace the steps of the finder's 8-bit graph that onnxruntime takes slowly.

The maps differ only by the rounding of the first layer's weights.

onnxruntime keeps 8-bit maps with their channels last. Each replacement is wrapped in transposes,
which it then cancels against its own.
"""

import numpy as np
import onnx
from onnx import NodeProto, numpy_helper
from onnx.helper import make_node

#: The largest weight whose sums cannot overflow on a processor without VNNI.
MOST_WEIGHT = 64
#: The network sees `pixel / MID_GREY - 1`.
MID_GREY = 128


def streamline(model: onnx.ModelProto) -> None:
    graph, nodes = model.graph, list(model.graph.node)
    kinds = [node.op_type for node in nodes]
    first, quantised = kinds.index("Conv"), kinds.index("QuantizeLinear")
    kept = [nodes[0], _on_bytes(graph, nodes[0].output[0], nodes[first], nodes[quantised])]
    for node in nodes[quantised + 1 :]:
        kept.append(node)
        if [one.op_type for one in kept[-4:-1]] == ["DequantizeLinear", "Resize", "QuantizeLinear"]:
            small, _, large, addition = kept[-4:]
            addition.input[4:6] = small.input[1:]
            kept[-4:-1] = _doubled(graph, small.input[0], large.output[0], addition.input[0])
        if node.op_type == "Conv":
            kept[-2:] = _as_product(graph, *kept[-2:])
    graph.ClearField("node")
    graph.node.extend(kept)
    used = {name for node in kept for name in node.input}
    for unused in [one for one in graph.initializer if one.name not in used]:
        graph.initializer.remove(unused)


def _constants(graph: onnx.GraphProto, owner: str, *values: object) -> list[str]:
    names = [f"{owner}.{index}" for index in range(len(values))]
    graph.initializer.extend(map(numpy_helper.from_array, map(np.asarray, values), names))
    return names


def _on_bytes(graph: onnx.GraphProto, pixels: str, layer: NodeProto, after: NodeProto) -> NodeProto:
    """Pixels are 8-bit values already, so the first layer can take them as they are."""
    stored = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    weight, bias = (stored[name] for name in layer.input[1:])
    scales = abs(weight).max(axis=(1, 2, 3)) / np.float32(MOST_WEIGHT)
    *before, offsets = _constants(
        graph,
        layer.name,
        *(np.float32(1 / MID_GREY), np.uint8(MID_GREY)),
        *(np.rint(weight / scales[:, None, None, None]).astype(np.int8), scales),
        np.zeros(len(scales), np.int8),
        np.rint(bias * MID_GREY / scales).astype(np.int32),
    )
    inputs = [pixels, *before, *after.input[1:], offsets]
    node = make_node("QLinearConv", inputs, after.output, layer.name)
    node.attribute.extend(layer.attribute)
    return node


def _doubled(graph: onnx.GraphProto, small: str, large: str, like: str) -> list[NodeProto]:
    """`Resize` copies a byte at a time. Repeating each cell, and then each row, copies blocks."""
    last, cells, row, rows, shape, size, whole = (f"{large}.step{n}" for n in range(7))
    flat, order = _constants(graph, large, [0, 0, -1], [0, 2, 3, 1])
    return [
        make_node("Transpose", [small], [last], perm=[0, 2, 3, 1]),
        make_node("Concat", [last, last], [cells], axis=3),
        make_node("Reshape", [cells, flat], [row]),
        make_node("Concat", [row, row], [rows], axis=2),
        make_node("Shape", [like], [shape]),
        make_node("Gather", [shape, order], [size]),
        make_node("Reshape", [rows, size], [whole]),
        make_node("Transpose", [whole], [large], perm=[0, 3, 1, 2]),
    ]


def _as_product(graph: onnx.GraphProto, before: NodeProto, layer: NodeProto) -> list[NodeProto]:
    """The last layer is in floats. As a product it needs no reordering before it or after."""
    stored = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    weight, bias = (stored[name] for name in layer.input[1:])
    last, cells, floats, flat, sides, size = (f"{layer.name}.step{n}" for n in range(6))
    *terms, by_cell, maps = _constants(
        graph, layer.name, weight[..., 0, 0], bias[:, None], [-1, weight.shape[1]], [1, len(bias)]
    )
    return [
        make_node("Transpose", before.input[:1], [last], perm=[0, 2, 3, 1]),
        make_node("Reshape", [last, by_cell], [cells]),
        make_node("DequantizeLinear", [cells, *before.input[1:]], [floats]),
        make_node("Gemm", [terms[0], floats, terms[1]], [flat], layer.name, transB=1),
        make_node("Shape", [last], [sides], start=1, end=3),
        make_node("Concat", [maps, sides], [size], axis=0),
        make_node("Reshape", [flat, size], layer.output),
    ]
