"""Writes an ONNX graph one operation at a time. Each method returns the name of its result."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

from brain_pipeline.core.files import replacing, write_atomically

# Weights keep seven bits: with eight, the 16-bit sums of AVX2's unsigned-by-signed multiply can saturate.
WEIGHT_LIMIT = 63
ZERO = 128
"""The byte that stands for 0 among a token's rounded values."""
RUNTIME_DOMAIN = "com.microsoft"
LARGE_CONSTANT = 256
"""So many values make a weight. Shapes and axes have fewer, and ONNX Runtime needs those in the graph."""
ALIGNMENT = 64


class GraphBuilder:
    def __init__(self, weights: Mapping[str, NDArray[Any]], *, int8: bool, by_token: bool = False) -> None:
        """`by_token` rounds each token's values with a scale of their own, so that no other text of a batch counts."""
        self.weights, self._int8, self._by_token = weights, int8, by_token
        self._rounded: dict[str, tuple[str, str]] = {}
        self.layer_outputs: list[str] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._nodes: list[onnx.NodeProto] = []

    def input(self, name: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]))
        return name

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def linear(self, x: str, layer: str, *, exact: bool = False) -> str:
        """A dense layer. Unless `exact`, its weights are integers with one scale for each output."""
        matrix, bias = self.weights[f"{layer}.weight"].T.astype(np.float32), self.weight(f"{layer}.bias")
        if exact or not self._int8:
            return self.op("Add", self.op("MatMul", x, self.constant(matrix)), bias)
        scales = np.abs(matrix).max(axis=0).clip(min=1e-8) / WEIGHT_LIMIT
        rounded, no_zero_point = self.constant(np.rint(matrix / scales), np.int8), ""
        if self._by_token:
            values, own_scales = self._rounded[x] = self._rounded.get(x) or self._round(x)
            inputs = values, rounded, self.constant(1), self.constant(scales), self.constant(ZERO, np.uint8)
            product = self.op("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN)
            return self.op("Add", self.op("Mul", product, own_scales), bias)
        return self.op(
            "DynamicQuantizeMatMul", x, rounded, self.constant(scales), no_zero_point, bias, domain=RUNTIME_DOMAIN
        )

    def layer_norm(self, x: str, layer: str, epsilon: float) -> str:
        gain, bias = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return self.op("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def save(self, outputs: Sequence[str], target: Path) -> None:
        """The large constants go to a file beside `target`, which is mapped when the model is loaded, and not parsed.

        Both are written whole or not at all, the graph last.
        """
        weights = target.with_suffix(".weights")
        with replacing(weights) as temporary, temporary.open("wb") as file:
            for tensor in (each for each in self._constants if math.prod(each.dims) >= LARGE_CONSTANT):
                set_external_data(tensor, weights.name, file.tell(), file.write(tensor.raw_data))
                tensor.ClearField("raw_data")
                file.write(bytes(-file.tell() % ALIGNMENT))
        results = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        write_atomically(target, helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString())

    def _round(self, x: str) -> tuple[str, str]:
        """Each token's values as bytes, and its scale."""
        largest = self.op("ReduceMax", self.op("Abs", x), self.integers(-1))
        scales = self.op("Div", self.op("Add", largest, self.constant(1e-8)), self.constant(ZERO - 1))
        scaled = self.op("Mul", x, self.op("Reciprocal", scales))
        return self.op("QuantizeLinear", scaled, self.constant(1), self.constant(ZERO, np.uint8)), scales
