"""Turns the weights of a DeBERTa-v3 classifier into an int8 ONNX graph.

DeBERTa adds no position to a token. Its attention scores each pair of tokens by their distance as well as by
their content, so the graph also takes the rows of the distance table that a sequence uses, and each pair's row.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from quoth.models.encoders.graph import RUNTIME, Graph, Weights

BLOCK = 128
"""Activations are scaled in blocks of this size. With one scale for all, DeBERTa's outliers flip its verdicts."""


class _Deberta(Graph):
    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        super().__init__(weights, config)
        table = weights["encoder.rel_embeddings.weight"]
        table = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        self.distances = table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]

    def linear(self, x: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"]
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, inputs // BLOCK, BLOCK)
        scale = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        rounded = self.constant((np.round(blocks / scale[..., None]) + 128).astype(np.uint8))
        form = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        product = self.node("MatMulNBits", x, rounded, self.constant(scale), domain=RUNTIME, **form)
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def by_head(self, x: str, name: str) -> str:
        shape = self.constant(np.array([-1, self.heads, self.width // self.heads]))
        return self.node("Transpose", self.node("Reshape", self.linear(x, name), shape), perm=[1, 0, 2])

    def transposed(self, x: str) -> str:
        return self.node("Transpose", x, perm=[0, 2, 1])

    def by_distance(self, x: str, name: str, rows: str) -> str:
        projected = self.distances @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]
        table = self.constant(projected.reshape(len(projected), self.heads, -1).transpose(1, 0, 2))
        used = self.transposed(self.node("Gather", table, "used", axis=1))
        return self.node("GatherElements", self.node("MatMul", x, used), rows, axis=2)

    def attention(self, x: str, name: str) -> str:
        query, key, value = (self.by_head(x, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        scores = self.node(
            "Sum",
            self.node("MatMul", query, self.transposed(key)),
            self.by_distance(query, f"{name}.key_proj", "from_query"),
            self.transposed(self.by_distance(key, f"{name}.query_proj", "from_key")),
        )
        scale = self.constant(np.array([(3 * self.width / self.heads) ** -0.5], np.float32))
        attended = self.node("MatMul", self.node("Softmax", self.node("Mul", scores, scale), axis=-1), value)
        shape = self.constant(np.array([1, -1, self.width]))
        return self.node("Reshape", self.node("Transpose", attended, perm=[1, 0, 2]), shape)


def deberta_graph(weights: Weights, config: Mapping[str, Any]) -> bytes:
    graph = _Deberta(weights, config)
    x = graph.embeddings()
    for name in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        x = graph.after_attention(graph.attention(x, f"{name}.attention.self"), x, name)
    pooled = graph.node("Gelu", graph.exact_linear(graph.first_token(x), "pooler.dense"), domain=RUNTIME)
    logits = graph.exact_linear(pooled, "classifier")
    pairs: list[int | str] = [graph.heads, "tokens", "tokens"]
    shapes: dict[str, list[int | str]] = {"used": ["distances"], "from_query": pairs, "from_key": pairs}
    inputs = (helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in shapes.items())
    return graph.serialized("classifier", logits, *inputs)
