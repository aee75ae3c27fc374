"""The documented Python calls in a running process, with the encoder loaded and no text in the cache."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from benchmarks.large_bank import made_up_bank
from benchmarks.report import empty_cache, is_quick, report
from conceptlink.encoder import Encoder
from conceptlink.linking.saving import load, save
from conceptlink.prerequisites import PrerequisiteModel
from lib.baselines import linker

SIZES = {"small": (300, 60, 20), "large": (5_000, 1_000, 300)}
"""Exercises, how many of them are tagged, and concepts."""
SINGLES = 50

T = TypeVar("T")


def measure(size: str, further: int, folder: Path) -> list[dict[str, Any]]:
    exercises, tagged, concepts = SIZES[size]
    bank = made_up_bank(exercises + further + SINGLES, concepts)
    untagged, new, singles = bank.texts[tagged:exercises], bank.texts[exercises:-SINGLES], bank.texts[-SINGLES:]
    rows = []

    def timed(name: str, call: Callable[[], T], times: int = 1) -> T:
        start = time.perf_counter()
        result = call()
        rows.append({"call": name, "size": size, "seconds": float(f"{(time.perf_counter() - start) / times:.2g}")})
        return result

    tagger = timed("fit", lambda: linker("fast").fit(bank.take(np.arange(tagged)), untagged))
    timed("predict the untagged", lambda: tagger.predict(untagged))
    timed(f"predict {further} new texts", lambda: tagger.predict(new))
    timed("predict one new text", lambda: [tagger.predict([text]) for text in singles], SINGLES)
    timed("save", lambda: save(tagger, folder / "tagger"))
    timed("load", lambda: load(folder / "tagger"))
    descriptions = dict(zip(bank.concepts, bank.texts, strict=False))
    model = timed("fit prerequisites", lambda: PrerequisiteModel().fit(bank.concepts, descriptions))
    timed("score all pairs, and map", lambda: (model.scores(), model.concept_map()))
    return rows


def main() -> None:
    quick, rows = is_quick(__doc__), []
    for size in ["small"] if quick else SIZES:
        with empty_cache() as folder:
            Encoder().encode(["A first text loads the encoder."])
            rows += measure(size, 10 if quick else 1_000, folder)
    report("calls", rows, quick)


if __name__ == "__main__":
    main()
