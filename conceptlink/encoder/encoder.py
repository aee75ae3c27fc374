"""A sentence encoder that reads long texts in windows, one text at a time on each core."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlink.encoder import cache
from conceptlink.errors import InputError
from conceptlink.hub import model_folder
from conceptlink.progress import progress

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
VERSION = 2
WINDOW = 128
MOST_WINDOWS = 4
TEXTS_A_WRITE = 256

Vectors = NDArray[np.float32]


class Encoder:
    """A sentence-transformers model, by hub name or folder. It is loaded only for texts that the cache lacks."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.model = model

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each text, which depends on that text alone."""
        if isinstance(texts, str):
            raise InputError("give a list of texts, not one string")
        if not len(texts):
            return self.encode([""])[:0]
        folder = model_folder(self.model).resolve()
        stamp = _stamp(folder)
        keys = [hashlib.sha256(f"{stamp}\n{text}".encode()).digest() for text in texts]
        known = cache.read(set(keys))
        if missing := [(key, text) for key, text in dict(zip(keys, texts, strict=True)).items() if key not in known]:
            embed = _load(self.model, folder, stamp)
            with ThreadPoolExecutor(_cores()) as pool:
                for start in progress(range(0, len(missing), TEXTS_A_WRITE), "Reading the texts"):
                    some_keys, some_texts = zip(*missing[start : start + TEXTS_A_WRITE], strict=True)
                    new = dict(zip(some_keys, map(np.ndarray.tobytes, pool.map(embed, some_texts)), strict=True))
                    cache.write(new)
                    known |= new
        return np.stack([np.frombuffer(known[key], dtype=np.float32) for key in keys])


def windows(ids: Sequence[int], size: int) -> list[Sequence[int]]:
    """Equal pieces of at most `size` tokens that cover `ids`; of a longer text, `MOST_WINDOWS` from start to end."""
    count = max(1, -(-len(ids) // size))
    length = -(-len(ids) // count)
    starts = np.linspace(0, len(ids) - length, min(count, MOST_WINDOWS)).round().astype(int)
    return [ids[start : start + length] for start in starts]


@lru_cache(maxsize=1)
def _load(model: str, folder: Path, stamp: str) -> Callable[[str], Vectors]:
    """`stamp` is here so that a model changed on disk is loaded again."""
    from tokenizers import Tokenizer

    from conceptlink.encoder.network import load_network

    try:
        pooling, config = _pooling(folder), json.loads((folder / "config.json").read_bytes())
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        network = load_network(folder, config, pooling)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        marked = tokenizer.encode("a")
        opening = marked.ids[: marked.special_tokens_mask.index(0)]
        closing = marked.ids[len(opening) + marked.special_tokens_mask.count(0) :]
        size = min(WINDOW, config.get("max_position_embeddings", WINDOW + 2) - 2) - len(opening + closing)
        network(marked.ids)
    except Exception as error:  # the three libraries share no narrower class
        raise InputError(f"the model {model!r} cannot be used as a sentence encoder: {error}") from error

    def embed(text: str) -> Vectors:
        ids = tokenizer.encode_batch_fast([text], add_special_tokens=False)[0].ids
        total = np.sum([network([*opening, *window, *closing]) for window in windows(ids, size)], axis=0)
        return total / np.linalg.norm(total)

    return embed


def _pooling(folder: Path) -> str:
    steps = {module["type"].rpartition(".")[2] for module in _read(folder / "modules.json", [])}
    if others := steps - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"its {min(others)} step is not supported")
    settings = _read(folder / "1_Pooling" / "config.json", {})
    modes = [name.split("_")[2] for name, used in settings.items() if name.startswith("pooling_mode_") and used]
    mode = "+".join(modes) or settings.get("pooling_mode", "mean")
    if mode not in ("cls", "mean"):
        raise ValueError(f"its pooling is {mode}, and only cls and mean are supported")
    return mode


def _read(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else default


def _stamp(folder: Path) -> str:
    """Changes whenever the model's files or this module's behaviour do."""
    patterns = ("config.json", "tokenizer.json", "1_Pooling/config.json", "*.safetensors", "*.bin")
    files = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return repr([VERSION, [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]])


def _cores() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(limit) if limit.isdigit() and int(limit) else available
