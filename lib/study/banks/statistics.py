"""The task of describing a bank. Its record holds counts and concept names, and no exercise's text or labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from conceptlink.bank import Bank, Labels
from lib import datasets
from lib.study.run import Record, Run

VERSION = 1
TOLERANCE = 1e-9
REPORTING = {"ds408"}
"""The banks on which no setting of ours was chosen."""


def grid(banks: Sequence[str]) -> list[Run]:
    """One run a bank."""
    return [Run("bank_statistics", {"bank": bank}) for bank in banks]


def identity(bank: str) -> dict[str, Any]:
    return {"bank": bank, "data": datasets.fingerprint(bank), "version": VERSION}


def models(**_: Any) -> list[str]:
    return []


def rough_seconds(**_: Any) -> float:
    return 1


def measure(bank: str) -> dict[str, Any]:
    return describe(datasets.load_bank(bank))


def headline(result: dict[str, Any]) -> dict[str, float]:
    return {"exercises": result["exercises"], "tags": sum(result["counts"]), "pairs": len(result["together"])}


def describe(bank: Bank) -> dict[str, Any]:
    """`together` lists (i, j, exercises) for the concepts i < j that share an exercise."""
    together = np.triu(bank.labels.T.astype(int) @ bank.labels, k=1)
    named = mentions(bank)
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


def mentions(bank: Bank) -> Labels:
    """Whether each exercise contains each concept's name, ignoring case and hyphens."""
    texts, names = ([text.casefold().replace("-", " ") for text in part] for part in (bank.texts, bank.concepts))
    return np.array([[name in text for name in names] for text in texts])


def overview(records: Sequence[Record]) -> pd.DataFrame:
    """One row a bank: its size, and how its tags are spread."""
    rows = []
    for record in records:
        bank, result = record["params"]["bank"], record["result"]
        counts, exercises = result["counts"], result["exercises"]
        rows.append(
            {
                "bank": bank,
                "use": "reporting" if bank in REPORTING else "development",
                "language": datasets.language(bank),
                "exercises": exercises,
                "concepts": len(counts),
                "concepts_an_exercise": round(sum(counts) / exercises, 2),
                "percent_with_several": round(100 * sum(result["by_number_of_concepts"][2:]) / exercises, 1),
                "rarest": min(counts),
                "median": float(np.median(counts)),
                "commonest": max(counts),
                "median_characters": result["median_characters"],
                "edges": result["edges"],
            }
        )
    return pd.DataFrame(rows)


def naming(records: Sequence[Record]) -> pd.DataFrame:
    """One row a bank: the percentage of (exercise, concept) pairs in which the text contains the name."""
    rows = []
    for record in records:
        result = record["result"]
        tags = sum(result["counts"])
        others = result["exercises"] * len(result["concepts"]) - tags
        rows.append(
            (record["params"]["bank"], 100 * result["tags_named"] / tags, 100 * result["others_named"] / others)
        )
    return pd.DataFrame(rows, columns=["bank", "own_concept_named", "other_concept_named"]).round(2)


def concept_counts(records: Sequence[Record]) -> pd.DataFrame:
    """One row for each bank and concept, the commonest first: the paper's Table 1."""
    rows = [
        (record["params"]["bank"], concept, count)
        for record in records
        for concept, count in sorted(
            zip(record["result"]["concepts"], record["result"]["counts"], strict=True), key=lambda pair: -pair[1]
        )
    ]
    return pd.DataFrame(rows, columns=["bank", "concept", "exercises"])


def co_occurrence(record: Record) -> pd.DataFrame:
    """The number of exercises that each two concepts share. The diagonal holds each concept's own number."""
    result = record["result"]
    matrix = np.diag(result["counts"])
    for i, j, shared in result["together"]:
        matrix[i, j] = matrix[j, i] = shared
    return pd.DataFrame(matrix, index=result["concepts"], columns=result["concepts"])


def commonest_pairs(records: Sequence[Record], top: int) -> pd.DataFrame:
    """Each bank's `top` pairs of concepts, by the number of exercises that they share."""
    rows = [
        (record["params"]["bank"], record["result"]["concepts"][i], record["result"]["concepts"][j], shared)
        for record in records
        for i, j, shared in sorted(record["result"]["together"], key=lambda pair: -pair[2])[:top]
    ]
    return pd.DataFrame(rows, columns=["bank", "concept", "other", "exercises"])
