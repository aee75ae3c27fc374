"""Runs that describe a bank and its episodes. Their records hold counts and concept names, and no exercise."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from conceptlink.bank import Labels
from lib import datasets
from lib.baselines.substring import mentions
from lib.episodes import minimum_including
from lib.study.run import Result, Run


@dataclass(frozen=True)
class OnBank(Run):
    bank: str

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"data": datasets.fingerprint(self.bank)}


@dataclass(frozen=True)
class BankStatistics(OnBank):
    """`together` lists (i, j, exercises) for the concepts i < j that share an exercise."""

    task: ClassVar[str] = "bank_statistics"

    def result(self) -> Result:
        bank = datasets.load_bank(self.bank)
        together = np.triu(bank.labels.T.astype(int) @ bank.labels, k=1)
        named = mentions(bank.texts, bank.concepts)
        return {
            "exercises": len(bank),
            "concepts": list(bank.concepts),
            "counts": bank.labels.sum(axis=0).tolist(),
            "by_number_of_concepts": np.bincount(bank.labels.sum(axis=1), minlength=2).tolist(),
            "together": [[int(i), int(j), int(together[i, j])] for i, j in np.argwhere(together)],
            "median_characters": int(np.median([len(text) for text in bank.texts])),
            "tags_named": int((named & bank.labels).sum()),
            "others_named": int((named & ~bank.labels).sum()),
            "edges": len(bank.edges),
        }


@dataclass(frozen=True)
class EpisodeStatistics(OnBank):
    """Of the very episodes that the linking runs use.

    `support_counts` is summed over the episodes. `shared_queries` has a number for each two of them.
    """

    task: ClassVar[str] = "episode_statistics"

    shots: int
    episodes: int

    def result(self) -> Result:
        bank = datasets.load_bank(self.bank)
        chosen = np.zeros((self.episodes, len(bank)), dtype=bool)
        for seed in range(self.episodes):
            chosen[seed, minimum_including(bank, self.shots, seed)] = True
        counts, queries = chosen.astype(int) @ bank.labels, (~chosen).astype(int)
        return {
            "exercises": len(bank),
            "counts": bank.labels.sum(axis=0).tolist(),
            "sizes": chosen.sum(axis=1).tolist(),
            "support_counts": counts.sum(axis=0).tolist(),
            "below_shots": int((counts < self.shots).sum()),
            "above_shots": int((counts > self.shots).sum()),
            "spare": sum(int(spare(bank.labels[rows], self.shots).sum()) for rows in chosen),
            "fewest_queries": int((bank.labels.sum(axis=0) - counts).min()),
            "shared_queries": (queries @ queries.T)[np.triu_indices(self.episodes, k=1)].tolist(),
        }


def spare(labels: Labels, shots: int) -> Labels:
    """For each row, whether every concept would still occur `shots` times without it."""
    return (labels.sum(axis=0) - labels >= shots).all(axis=1)
