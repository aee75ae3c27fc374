"""A BERT or RoBERTa encoder, written out as an int8 ONNX graph straight from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from conceptlink.hub import first_position


class Graph:
    """A BERT encoder in ONNX Runtime's fused operators. Each method adds nodes and returns its output's name."""

    def __init__(self, weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def serialise(self, only_first: bool) -> bytes:
        """From "tokens", the word vectors [1, token, size], and their "positions", to the last states.

        With `only_first`, the last layer is computed at the first token alone: CLS pooling reads no other.
        """
        first = first_position(self.config["model_type"], self.config.get("pad_token_id", 1))
        places = self.weights["embeddings.position_embeddings.weight"][first:].astype(np.float32)
        places += self.weights["embeddings.token_type_embeddings.weight"][0].astype(np.float32)
        placed = self.node("Add", "tokens", self.node("Gather", places, "positions"))
        states = self.normalise("embeddings.LayerNorm", placed)
        layers = self.config["num_hidden_layers"]
        for number in range(layers):
            asking = states
            if only_first and number == layers - 1:
                asking = self.node("Gather", states, np.array([0]), axis=1)
            states = self.layer(f"encoder.layer.{number}", asking, states)
        tokens, output = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("tokens", states))
        positions = helper.make_tensor_value_info("positions", TensorProto.INT64, None)
        graph = helper.make_graph(self.nodes, "encoder", [tokens, positions], [output], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def layer(self, name: str, asking: str, states: str) -> str:
        attended = self.node(
            "com.microsoft.MultiHeadAttention",
            self.dense(f"{name}.attention.self.query", asking),
            self.dense(f"{name}.attention.self.key", states),
            self.dense(f"{name}.attention.self.value", states),
            num_heads=self.config["num_attention_heads"],
        )
        mixed = self.node("Add", self.dense(f"{name}.attention.output.dense", attended), asking)
        mixed = self.normalise(f"{name}.attention.output.LayerNorm", mixed)
        inner = self.widen(f"{name}.intermediate.dense", mixed)
        return self.normalise(
            f"{name}.output.LayerNorm", self.node("Add", self.dense(f"{name}.output.dense", inner), mixed)
        )

    def dense(self, name: str, states: str) -> str:
        weight, bias = self.parameters(name)
        return self.multiply(states, weight, "", bias)

    def widen(self, name: str, states: str) -> str:
        """A few tokens are twenty times the size of the rest here, so each token is rounded on its own scale."""
        weight, bias = self.parameters(name)
        sizes = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        product = self.node("Mul", self.multiply(self.node("Div", states, sizes), weight), sizes)
        return self.node("com.microsoft.BiasGelu", product, bias)

    def multiply(self, states: str, weight: np.ndarray, *zero_and_bias: str | np.ndarray) -> str:
        # Seven bits, because without VNNI instructions sums of eight-bit products saturate.
        scale = np.maximum(np.abs(weight).max(axis=1), np.float32(1e-12)) / np.float32(63)
        rounded = np.rint(weight.T / scale).astype(np.int8)
        return self.node("com.microsoft.DynamicQuantizeMatMul", states, rounded, scale, *zero_and_bias)

    def normalise(self, name: str, states: str) -> str:
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node("LayerNormalization", states, *self.parameters(name), epsilon=epsilon)

    def parameters(self, name: str) -> list[np.ndarray]:
        return [self.weights[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        domain, _, kind = operator.rpartition(".")
        self.nodes.append(helper.make_node(kind, names, [f"node{len(self.nodes)}"], domain=domain, **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name
