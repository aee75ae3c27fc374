"""The named features that the mixers weigh. docs/extending.md has a recipe for adding one.

A constant that multiplies or divides a feature only brings it to about the size of 1, which makes learning easier.
The shipped and the saved mixers rest on these formulas, so a changed one needs a new name.
"""

import numpy as np

from conceptlink.linking.fast.memory import Comparison, Features, Memory, Round
from conceptlink.linking.fast.space import Matrix

MATCH_SCALE = 5
LEAST_SPREAD = 0.02
LEAST_PROBABILITY = 1e-4


def first_features(memory: Memory, comparison: Comparison) -> Features:
    """What every round sees."""
    names_mentioned = comparison.mentions["name occurs"].sum(axis=1, keepdims=True)
    return {
        **_standardised(comparison.matches, memory.mean_std),
        **comparison.mentions,
        "names mentioned": np.log1p(names_mentioned),
        **memory.traits,
        **on_the_syllabus(memory, comparison.points.uncentred),
    }


def later_features(memory: Memory, round_: Round, votes: Features, before: Matrix) -> Features:
    """From the votes cast on some exercises, and their probabilities in the round before."""
    counts = memory.together.diagonal()
    with_others = memory.together - np.diag(counts)
    # How many concepts the exercises of each concept have, drawn towards the bank's number.
    company = (memory.together.sum(axis=1) + 2 * memory.cardinality) / (counts + 2)
    return {
        **{f"vote: {name}": vote for name, vote in _standardised(votes, round_.mean_std).items()},
        "log probability before": np.log(before + LEAST_PROBABILITY) / 3 + 1,
        "probability before": 2 * before,
        "prevalence": round_.prevalence,
        "follows from likely concepts": 3 * before @ (with_others / (counts[:, None] + 1)),
        "leads to likely concepts": 3 * before @ (with_others / (counts + 1)),
        "company of likely concepts": np.log(before @ company / before.sum(axis=1))[:, None],
        **_relatives(memory, before),
    }


def among_concepts(measure: Matrix) -> Matrix:
    """Against the exercise's other concepts."""
    return (measure - measure.mean(axis=1, keepdims=True)) / (2 * measure.std(axis=1, keepdims=True) + LEAST_SPREAD)


def _standardised(measures: Features, mean_std: Features) -> Features:
    """Each measure that the memory has statistics of: as it is, among the concepts, and among the exercises."""
    features = {}
    for name, (mean, std) in mean_std.items():
        features[name] = MATCH_SCALE * measures[name]
        features[f"{name}, among concepts"] = among_concepts(measures[name])
        features[f"{name}, among exercises"] = (measures[name] - mean) / (2 * std)
    return features


def on_the_syllabus(memory: Memory, uncentred: Matrix) -> Features:
    """Centred on the bank, every exercise is nearest to some concept. These show whether it is near at all.

    They are measured from the cosine of two random texts of the memory, which differs from encoder to encoder.
    """
    kept = memory.points.uncentred
    usual = (np.square(kept.sum(axis=0)).sum() - len(kept)) / max(len(kept) * (len(kept) - 1), 1)
    closeness = (uncentred @ kept[memory.pooled :].T - usual) / (1 - usual + LEAST_SPREAD)
    to_names = closeness[:, memory.tagged :] @ memory.name_shares
    return {
        "uncentred likeness to the name": 2 * to_names,
        "uncentred likeness to the nearest name": 2 * to_names.max(axis=1, keepdims=True),
        "uncentred likeness to the nearest example": 2 * closeness.max(axis=1, keepdims=True),
    }


def _relatives(memory: Memory, before: Matrix) -> Features:
    """What the hierarchy adds: the probability of a concept's siblings, its parent and its children."""
    column = {name: j for j, name in enumerate(memory.concepts)}
    families: dict[str, list[int]] = {}
    for child, parent in memory.parents.items():
        if child in column:
            families.setdefault(parent, []).append(column[child])
    siblings, of_parent, children = np.zeros((3, *before.shape), dtype=np.float32)
    for parent, family in families.items():
        total = before[:, family].sum(axis=1, keepdims=True)
        siblings[:, family] = total - before[:, family]
        if parent in column:
            of_parent[:, family], children[:, column[parent]] = before[:, [column[parent]]], total[:, 0]
    return {
        "probability of siblings": 2 * siblings,
        "probability of the parent": 2 * of_parent,
        "probability of children": 2 * children,
    }
