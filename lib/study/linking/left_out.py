"""The task of testing `fast` on a development source with mixers that were learned without that source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.linking.fast import Fast
from conceptlink.linking.fast.mixer import Mixer
from lib import datasets
from lib.metrics import count, macro_f1, micro_f1
from lib.study.linking import episode_of
from lib.study.mixers.practice import SHARES, SOURCES
from lib.study.run import Run

VERSION = 1
TOLERANCE = 3.0


@dataclass
class Unacquainted(Fast):
    """`fast`, as if the banks of `source` had never been seen."""

    source: str = field(kw_only=True)

    def mixers(self) -> Sequence[Mixer]:
        return mixers_without(self.source)


@cache
def mixers_without(source: str) -> list[Mixer]:
    """Learned on as many practice episodes as the other sources give to the shipped mixers."""
    from lib.study.mixers import EPISODES, learn_mixers

    banks = [bank for bank in SHARES if bank not in SOURCES[source]]
    return learn_mixers(banks, EPISODES * sum(SHARES[bank] for bank in banks) // sum(SHARES.values()))


def grid(sources: Sequence[str], shots: Sequence[int], episodes: int) -> list[Run]:
    """One run for each source, since its episodes share the mixers."""
    return [Run("left_out", {"source": source, "shots": list(shots), "episodes": episodes}) for source in sources]


def identity(**params: Any) -> dict[str, Any]:
    return {**params, "data": [datasets.fingerprint(bank) for bank in SHARES], "versions": [VERSION, Fast.version]}


def models(**_: Any) -> list[str]:
    return [DEFAULT_MODEL]


def rough_seconds(**_: Any) -> float:
    return 90


def measure(source: str, shots: list[int], episodes: int) -> dict[str, Any]:
    rows = []
    for bank in SOURCES[source]:
        for k in shots:
            for episode in range(episodes):
                support, query = episode_of(bank, k, episode)
                tagger = Unacquainted(source=source).fit(support, query.texts)
                counts = count(query.labels, tagger.labels(query.texts))
                f1 = {"micro_f1": round(micro_f1(counts), 2), "macro_f1": round(macro_f1(counts), 2)}
                rows.append({"bank": bank, "shots": k, "episode": episode, **f1})
    return {"rows": rows}


def headline(result: dict[str, Any]) -> dict[str, float]:
    return {name: float(np.mean([row[name] for row in result["rows"]])) for name in ("micro_f1", "macro_f1")}
