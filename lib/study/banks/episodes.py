"""The task of describing a bank's episodes: the very ones that the linking runs use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from conceptlink.bank import Bank, Labels
from lib import datasets
from lib.episodes import minimum_including
from lib.study.run import Record, Run

VERSION = 1
TOLERANCE = 1e-9


def grid(banks: Sequence[str], shots: Sequence[int], episodes: int) -> list[Run]:
    """One run for each bank and number of shots."""
    return [
        Run("episode_statistics", {"bank": bank, "shots": k, "episodes": episodes}) for bank in banks for k in shots
    ]


def identity(bank: str, **rest: Any) -> dict[str, Any]:
    return {"bank": bank, "data": datasets.fingerprint(bank), "version": VERSION, **rest}


def models(**_: Any) -> list[str]:
    return []


def rough_seconds(**_: Any) -> float:
    return 1


def measure(bank: str, shots: int, episodes: int) -> dict[str, Any]:
    return describe(datasets.load_bank(bank), shots, episodes)


def headline(result: dict[str, Any]) -> dict[str, float]:
    return {name: sum(result[name]) for name in ("sizes", "support_counts", "shared_queries")}


def spare(labels: Labels, shots: int) -> Labels:
    """For each row, whether every concept would still occur `shots` times without it."""
    return (labels.sum(axis=0) - labels >= shots).all(axis=1)


def describe(bank: Bank, shots: int, episodes: int) -> dict[str, Any]:
    """`support_counts` is summed over the episodes. `shared_queries` has a number for each two of them."""
    chosen = np.zeros((episodes, len(bank)), dtype=bool)
    for seed in range(episodes):
        chosen[seed, minimum_including(bank, shots, seed)] = True
    counts = chosen.astype(int) @ bank.labels
    queries = (~chosen).astype(int)
    return {
        "exercises": len(bank),
        "counts": bank.labels.sum(axis=0).tolist(),
        "sizes": chosen.sum(axis=1).tolist(),
        "support_counts": counts.sum(axis=0).tolist(),
        "below_shots": int((counts < shots).sum()),
        "above_shots": int((counts > shots).sum()),
        "spare": sum(int(spare(bank.labels[rows], shots).sum()) for rows in chosen),
        "fewest_queries": int((bank.labels.sum(axis=0) - counts).min()),
        "shared_queries": (queries @ queries.T)[np.triu_indices(episodes, k=1)].tolist(),
    }


def overview(records: Sequence[Record]) -> pd.DataFrame:
    """One row for each bank and number of shots. Sizes and percentages are means over the episodes."""
    rows = []
    for record in records:
        params, result = record["params"], record["result"]
        support = np.mean(result["sizes"])
        query = result["exercises"] - support
        rows.append(
            {
                **params,
                "concepts": len(result["counts"]),
                "support": support,
                "smallest": min(result["sizes"]),
                "largest": max(result["sizes"]),
                "query": query,
                "below_shots": result["below_shots"],
                "spare": result["spare"],
                "percent_above_shots": 100 * result["above_shots"] / len(result["counts"]) / params["episodes"],
                "tags_in_bank": sum(result["counts"]) / result["exercises"],
                "tags_in_support": sum(result["support_counts"]) / sum(result["sizes"]),
                "fewest_queries": result["fewest_queries"],
                "percent_shared": 100 * pd.Series(result["shared_queries"], dtype=float).mean() / query,
            }
        )
    return pd.DataFrame(rows).round(2)


def frequencies(records: Sequence[Record]) -> pd.DataFrame:
    """One row a concept of each run: the percentage of exercises that test it, in the bank and in the support sets."""
    return pd.concat(
        pd.DataFrame(
            {
                "bank": record["params"]["bank"],
                "shots": record["params"]["shots"],
                "in_bank": 100 * np.array(record["result"]["counts"]) / record["result"]["exercises"],
                "in_support": 100 * np.array(record["result"]["support_counts"]) / sum(record["result"]["sizes"]),
            }
        )
        for record in records
    ).reset_index(drop=True)
