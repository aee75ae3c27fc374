"""Our encoder against sentence-transformers' default `encode`, on the same model and all of `gate`.

Both read nearly the same tokens: up to 512 of a text, theirs at once and ours in windows. Loading is timed apart.
The F1 is that of `fast` on each side's vectors, over the same episodes.
"""

import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.report import empty_cache, is_quick, report
from conceptlink.bank import Bank
from conceptlink.encoder import DEFAULT_MODEL, Encoder
from conceptlink.hub import model_folder
from lib.baselines import linker
from lib.datasets import load_bank
from lib.episodes import sample_episode
from lib.metrics import count, micro_f1

Encode = Callable[[Sequence[str]], np.ndarray]


def ours() -> Encode:
    return Encoder().encode


def sentence_transformers() -> Encode:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(model_folder(DEFAULT_MODEL))).encode


def measure(load: Callable[[], Encode], bank: Bank, episodes: int) -> dict[str, Any]:
    start = time.perf_counter()
    encode = load()
    encode(["A first text loads whatever is left to load."])
    loaded = time.perf_counter()
    vectors = dict(zip(bank.texts, encode(list(bank.texts)), strict=True))
    seconds = time.perf_counter() - loaded

    def remembered(_: Encoder, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, encode(new), strict=True))
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    row = {"encoder": load.__name__, "load_seconds": round(loaded - start, 1), "seconds": round(seconds, 2)}
    row["texts_a_second"] = round(len(bank) / seconds)
    with patch.object(Encoder, "encode", remembered):
        for shots in (1, 5):
            row[f"micro_f1_{shots}_shot"] = round(fmean(f1(bank, shots, seed) for seed in range(episodes)), 2)
    return row


def f1(bank: Bank, shots: int, seed: int) -> float:
    support, query = sample_episode(bank, shots, seed)
    tagger = linker("fast").fit(support, query.texts)
    return micro_f1(count(query.labels, tagger.labels(query.texts)))


def main() -> None:
    quick, bank = is_quick(__doc__), load_bank("gate")
    bank, episodes = (bank.about(bank.concepts[:12]), 1) if quick else (bank, 5)
    with empty_cache():
        rows = [measure(load, bank, episodes) for load in (ours, sentence_transformers)]
    rows[0]["times_as_fast"] = round(rows[1]["seconds"] / rows[0]["seconds"], 2)
    report("encoder", rows, quick)


if __name__ == "__main__":
    main()
