"""Rewrites a transformer's ONNX graph to multiply in 8-bit integers: 1.7 times as fast on a CPU."""

from __future__ import annotations

import numpy as np
from onnx import ModelProto, NodeProto, helper, numpy_helper

from shotfind.engine.errors import ShotfindError

_RUNTIME_DOMAIN = "com.microsoft"
_GELU_DEPTH = 0.17  # how far below zero an activation can be; a token may have none above zero
_WEIGHT_LIMIT = 63  # seven bits: AVX2 adds pairs of products in 16 bits, which full weights would overflow


def quantize_encoder(model: ModelProto) -> None:
    """Quantise the encoder layers' weights for each channel. The pooling head and convolutions stay exact."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    layers = {
        node.name
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in weights and "/encoder/" in node.name
    }
    # Layers are known by their names, which a release of transformers or torch may change. The model would then be
    # slow, or without the special care for fc2, wrong.
    if not any("/fc2/" in name for name in layers):
        raise ShotfindError(
            "cannot convert the model to 8 bits, as its graph has no layer named encoder/fc2: upgrade shotfind, or"
            " install an older transformers"
        )
    nodes: list[NodeProto] = []
    for node in graph.node:
        if node.name not in layers:
            nodes.append(node)
            continue
        tensor = weights[node.input[1]]
        exact = numpy_helper.to_array(tensor)
        scale = np.abs(exact).max(axis=0) / _WEIGHT_LIMIT
        tensor.CopyFrom(numpy_helper.from_array(np.round(exact / scale).astype(np.int8), tensor.name))
        graph.initializer.append(numpy_helper.from_array(scale, f"{tensor.name}.scale"))
        if "/fc2/" in node.name:
            nodes += _token_scaled_product(node)
        else:
            nodes.append(_product(node, node.input[0], node.output[0]))
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))


def _product(node: NodeProto, source: str, result: str) -> NodeProto:
    inputs = [source, node.input[1], f"{node.input[1]}.scale"]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=_RUNTIME_DOMAIN)


def _token_scaled_product(node: NodeProto) -> list[NodeProto]:
    """A few tokens reach each layer's fc2 with huge values, and one scale for all would erase the rest.

    With a scale for each token, SigLIP 2's embedding keeps a cosine of 0.99 with the exact one.
    """
    names = "axis", "floor", "highest", "peak", "scaled", "product"
    axis, floor, highest, peak, scaled, product = (f"{node.name}.{name}" for name in names)
    return [
        helper.make_node("Constant", [], [axis], value_ints=[-1]),
        helper.make_node("Constant", [], [floor], value_float=_GELU_DEPTH),
        helper.make_node("ReduceMax", [node.input[0], axis], [highest]),
        helper.make_node("Max", [highest, floor], [peak]),
        helper.make_node("Div", [node.input[0], peak], [scaled]),
        _product(node, scaled, product),
        helper.make_node("Mul", [product, peak], node.output),
    ]
