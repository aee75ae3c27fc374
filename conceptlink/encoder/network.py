"""From one window of token ids to its pooled vector.

BERT and RoBERTa encoders run as an int8 ONNX graph, which is written to the cache once. Other architectures run in
transformers.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16, in which the default model is published)
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

from conceptlink.errors import needs_extra
from conceptlink.files import write_atomically
from conceptlink.hub import FAMILIES

WORDS = "embeddings.word_embeddings.weight"

Network = Callable[[Sequence[int]], NDArray[np.float32]]


def load_network(folder: Path, config: Mapping[str, Any], pooling: str, prepared: Path) -> Network:
    """The model in `folder`, with "cls" or "mean" pooling. Several threads may call it at once."""
    return _quantised(folder, config, pooling, prepared) if is_bert(folder, config) else _plain(folder, pooling)


def is_bert(folder: Path, config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in FAMILIES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and (folder / "model.safetensors").exists()
    )


def _plain(folder: Path, pooling: str) -> Network:
    if not find_spec("transformers"):
        raise needs_extra("a sentence encoder outside the BERT family", "tuning")
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()

    @torch.inference_mode()
    def network(ids: Sequence[int]) -> NDArray[np.float32]:
        states = model(torch.tensor([ids])).last_hidden_state[0]
        return (states[0] if pooling == "cls" else states.mean(dim=0)).numpy()

    return network


def _quantised(folder: Path, config: Mapping[str, Any], pooling: str, prepared: Path) -> Network:
    weights = safe_open(folder / "model.safetensors", "numpy")
    stored_names = {_usual_name(name): name for name in weights.keys()}  # noqa: SIM118 (it is no dict)
    words, graph = weights.get_slice(stored_names.pop(WORDS)), prepared / f"{pooling}.onnx"
    if not graph.exists():
        from conceptlink.encoder.graph import Graph

        layers = {name: weights.get_tensor(stored) for name, stored in stored_names.items()}
        write_atomically(graph, Graph(layers, config).serialise(only_first=pooling == "cls"))

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core takes its own text, so none waits for another
    options.enable_mem_pattern = False
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    @cache
    def word(token: int) -> NDArray[np.float32]:
        """The table of words is most of the model, and a bank uses little of it."""
        return words[token : token + 1].astype(np.float32)

    def network(ids: Sequence[int]) -> NDArray[np.float32]:
        inputs = {"tokens": np.concatenate([word(token) for token in ids])[None], "positions": np.arange(len(ids))}
        return session.run(None, inputs)[0][0].mean(axis=0)

    return network


def _usual_name(name: str) -> str:
    return name.removeprefix("bert.").removeprefix("roberta.").replace(".gamma", ".weight").replace(".beta", ".bias")
