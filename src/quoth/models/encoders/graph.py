"""Turns the weights of a BERT or RoBERTa checkpoint into an int8 ONNX graph.

The graph takes one unpadded sequence of summed embeddings. Dynamic quantisation depends on what else
is in a batch, so one sequence a call is what makes a result repeatable.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[np.float32]]

# Products of 7-bit weights can't saturate on CPUs without VNNI, so every CPU computes the same sums.
WEIGHT_LIMIT = 63
RUNTIME = "com.microsoft"


class Graph:
    """An ONNX graph under construction. Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self.weights = weights
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config["layer_norm_eps"]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(inputs), [output], domain=domain, **attributes))
        return output

    def pair(self, name: str) -> tuple[str, str]:
        return self.constant(self.weights[f"{name}.weight"]), self.constant(self.weights[f"{name}.bias"])

    def linear(self, x: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / WEIGHT_LIMIT
        rounded = self.constant(np.round(weight / scale).astype(np.int8))
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.node("DynamicQuantizeMatMul", x, rounded, self.constant(scale), "", bias, domain=RUNTIME)

    def exact_linear(self, x: str, name: str) -> str:
        product = self.node("MatMul", x, self.constant(self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        # The runtime's fused SkipLayerNormalization is several times slower than these two.
        return self.node("LayerNormalization", self.node("Add", x, skip), *self.pair(name), epsilon=self.epsilon)

    def embeddings(self) -> str:
        return self.node("LayerNormalization", "embeddings", *self.pair("embeddings.LayerNorm"), epsilon=self.epsilon)

    def first_token(self, x: str) -> str:
        return self.node("Gather", x, self.constant(np.array([0])), axis=1)

    def layer(self, queries: str, x: str, name: str) -> str:
        """One transformer layer, for the tokens in `queries`, which attend to those in `x`."""
        query = self.linear(queries, f"{name}.attention.self.query")
        key, value = (self.linear(x, f"{name}.attention.self.{part}") for part in ("key", "value"))
        attended = self.node("MultiHeadAttention", query, key, value, domain=RUNTIME, num_heads=self.heads)
        return self.after_attention(attended, queries, name)

    def after_attention(self, attended: str, x: str, name: str) -> str:
        attended = self.linear(attended, f"{name}.attention.output.dense")
        x = self.add_and_norm(attended, x, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain=RUNTIME)
        return self.add_and_norm(self.linear(wide, f"{name}.output.dense"), x, f"{name}.output.LayerNorm")

    def serialized(self, name: str, output: str, *more_inputs: onnx.ValueInfoProto) -> bytes:
        embeddings = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", self.width])
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        model = helper.make_model(
            helper.make_graph(self.nodes, name, [embeddings, *more_inputs], outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
            ir_version=8,
        )
        return bytes(model.SerializeToString())


def classifier_layers(weights: Weights) -> tuple[str, str] | None:
    """The two dense layers of a classifier, under RoBERTa's names or BERT's."""
    if "classifier.out_proj.weight" in weights:
        return "classifier.dense", "classifier.out_proj"
    return ("pooler.dense", "classifier") if "classifier.weight" in weights else None


def bert_graph(weights: Weights, config: Mapping[str, Any], pooling: str) -> bytes:
    """A model that gives a classifier's logits and then its first token's vector, or else the pooled vector."""
    graph, head = Graph(weights, config), classifier_layers(weights)
    x = graph.embeddings()
    last = config["num_hidden_layers"] - 1
    for number in range(last + 1):
        # A classifier reads the first token alone, so its last layer need not compute the others.
        queries = graph.first_token(x) if head and number == last else x
        x = graph.layer(queries, x, f"encoder.layer.{number}")
    if head:
        logits = graph.exact_linear(graph.node("Tanh", graph.exact_linear(x, head[0])), head[1])
        x = graph.node("Concat", logits, x, axis=-1)
    elif pooling == "cls":
        x = graph.first_token(x)
    else:
        x = graph.node({"mean": "ReduceMean", "max": "ReduceMax"}[pooling], x, axes=[1])
    return graph.serialized("encoder", x)
