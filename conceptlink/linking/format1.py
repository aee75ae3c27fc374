"""Taggers that were saved in format 1, turned into today's. Its features went by position, so their names are here."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from conceptlink.linking.fast.mixer import Mixer
from conceptlink.linking.linker import Arrays, nested, part

REGRESSIONS = ["ridge", "ridge on names", "balanced ridge", "centroid"]
NAME_MATCHES = ["lexical likeness to the name", "embedding likeness to the name", "coverage of the name"]
MATCHES = [*NAME_MATCHES, "lexical ridge", "embedding ridge", *REGRESSIONS]
VOTES = [*REGRESSIONS, "neighbours"]
VIEWS = ["", ", among concepts", ", among exercises"]
TRAITS = [
    "examples",
    "examples, against the mean",
    "examples above the floor",
    "likeness of its examples to the name",
    "coverage of the name by its examples",
    "precision of a mention",
    "mentions in the bank",
    "has a description",
    "evenness of the examples",
    "mean examples",
    "cardinality",
    "number of concepts",
    "size of the pool",
]
FEATURES = [
    *(name + view for view in VIEWS for name in MATCHES),
    "name occurs",
    "name occurs outside a longer one",
    "name occurs early",
    "names mentioned",
    *TRAITS,
    *(f"vote: {name}{view}" for view in VIEWS for name in VOTES),
    "log probability before",
    "probability before",
    "prevalence",
    "follows from likely concepts",
    "leads to likely concepts",
    "company of likely concepts",
]
USUAL_CARDINALITY, PRIOR = 1.3, 2


def migrated(description: Mapping[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """It did not record its encoder's revision, and its `best` is today's `prompted`."""
    method, state = description["method"], description["state"]
    if method == "fast":
        state, arrays = _fast(state, arrays)
    elif method == "best":
        fast, of_fast = _fast(state["fast"], part("fast", arrays))
        method, state = "prompted", {"weight": state["weight"], "fast": fast, "opinion": state["prompt"]}
        arrays = nested("fast", of_fast) | nested("opinion", part("prompt", arrays))
    return {**description, "method": method, "state": state, "revisions": [], "implied": {}}, arrays


def _fast(facts: Mapping[str, Any], old: Arrays) -> tuple[dict[str, Any], Arrays]:
    """What it lacked is filled with zeros, which its mixers never read."""
    old = {name.replace(".", "/"): array for name, array in old.items()}
    embedding, targets = old["points/meaning"], old["memory/targets"]
    regressions = dict(zip(REGRESSIONS, old["memory/coefficients"], strict=True))
    regressions |= {"lexical ridge": old["memory/wording_ridge"], "embedding ridge": old["memory/meaning_ridge"]}
    arrays = {
        **nested("space", part("space", old)),
        **nested("lexical", part("wording", old)),
        "embedding": embedding,
        "uncentred": np.zeros_like(embedding),
        "targets": targets,
        **nested("regressions", regressions),
        **_mean_std(MATCHES, old["memory/usual"]),
        **nested("traits", dict(zip(TRAITS, old["memory/traits"], strict=True))),
        "pool scores": old["pool_scores"],
    }
    for number in range(facts["rounds"]):
        was = part(f"round{number}", old)
        own = {
            "labels": was["labels"],
            "prevalence": was["prevalence"],
            "whitening": np.zeros((embedding.shape[1], 1), dtype=np.float32),
            "sums": np.zeros((targets.shape[1], 1), dtype=np.float32),
            **nested("regressions", dict(zip(REGRESSIONS, was["coefficients"], strict=True))),
            **_mean_std(VOTES, was["usual"]),
        }
        arrays |= nested(f"round {number}", own)
    mixers = [part(f"mixer{number}", old) for number in range(facts["rounds"] + 1)]
    return {
        **facts,
        "pooled": len(facts["pool"]),
        "cardinality": float(targets[: facts["tagged"]].sum() + PRIOR * USUAL_CARDINALITY) / (facts["tagged"] + PRIOR),
        "parents": {},
        "mixers": [Mixer(FEATURES[: len(weights["hidden"])], weights).to_json() for weights in mixers],
    }, arrays


def _mean_std(names: list[str], usual: np.ndarray) -> Arrays:
    """From [mean or std, kind, 1, concept]."""
    return nested("mean and std", {name: usual[:, kind, 0] for kind, name in enumerate(names)})
