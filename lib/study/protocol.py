"""The fine-tuned runs of the study. Notebooks 03 to 06 and 08 share them, so their grids are stated once."""

from collections.abc import Mapping, Sequence
from typing import Any

from lib.study.linking import grid
from lib.study.run import Run

BERT = {"zh": "google-bert/bert-base-chinese", "en": "google-bert/bert-base-uncased"}
BASELINES = ["textcnn", "tagbert", "bertfgm", "tagbert_tuned"]


def fine_tuned(
    methods: Sequence[str],
    episodes: Mapping[str, int],
    shots: Sequence[int],
    models: Mapping[str, str],
    max_tokens: int,
    **options: Any,
) -> list[Run]:
    """Each method on `episodes[bank]` episodes of each bank, with the model of the bank's language."""
    runs = []
    for bank, count in episodes.items():
        for method in methods:
            model = {"prompt_model" if method == "best" else "model": models}
            runs += grid([bank], method, shots, count, max_tokens=max_tokens, **{**model, **options})
    return runs


def development(method: str, cells: Sequence[tuple[str, int]], label: str | None = None, **settings: Any) -> list[Run]:
    """Small runs for choosing settings: for each (development bank, shots), 20 concepts and up to 150 queries."""
    settings = {"model": BERT, "max_tokens": 128, "ratio": 1.0, **settings}
    return [run for bank, k in cells for run in grid([bank], method, [k], 1, label, 150, 20, **settings)]
