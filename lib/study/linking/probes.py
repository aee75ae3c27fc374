"""The task of asking `fast` one further question on one episode. Each probe compares some variants by F1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit, logit

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.linking import Linker
from conceptlink.linking.fast import Fast
from conceptlink.linking.fast.learning import Learner
from conceptlink.linking.fast.mixer import Mixer, shipped_mixers
from conceptlink.linking.linker import Scores, near_top
from conceptlink.prerequisites import model as prerequisites
from lib import datasets
from lib.baselines import linker
from lib.episodes import sample_episode
from lib.metrics import count, macro_f1, micro_f1
from lib.study.run import Run

VERSION = 1
TOLERANCE = 3.0
BINS = 10
MOST_CONFUSIONS = 25
RIVALS = ["logistic", "tfidf", "commonest"]

Result = dict[str, Any]


def grid(probe: str, banks: Sequence[str], sizes: Sequence[float], episodes: int) -> list[Run]:
    """`sizes` are numbers of shots. For the probe "random_rows" they are numbers of rows, or shares of the bank."""
    cells = [(bank, size, episode) for bank in banks for size in sizes for episode in range(episodes)]
    return [Run("probes", {"probe": probe, "bank": b, "size": size, "episode": e}) for b, size, e in cells]


def identity(probe: str, bank: str, **rest: Any) -> dict[str, Any]:
    versions = [VERSION, Fast.version]
    versions += [prerequisites.VERSION] if probe == "graph" else []
    versions += [linker(method).version for method in RIVALS] if probe == "random_rows" else []
    return {"probe": probe, "bank": bank, "data": datasets.fingerprint(bank), "versions": versions, **rest}


def models(**_: Any) -> list[str]:
    return [DEFAULT_MODEL]


def rough_seconds(bank: str, **_: Any) -> float:
    return 6 if bank.startswith("gate") else 2


def measure(probe: str, bank: str, size: Any, episode: int) -> Result:
    probes: dict[str, Callable[..., Result]] = {"ingredients": ingredients, "graph": graph, "random_rows": random_rows}
    return probes[probe](bank, size, episode)


def headline(result: Result) -> dict[str, float]:
    return {variant: micro for variant, (micro, _) in result["f1"].items()}


@dataclass
class OneRound(Fast):
    """`fast`, stopped before it labels the pool."""

    def mixers(self) -> Sequence[Mixer]:
        return shipped_mixers()[:1]


def ingredients(bank: str, shots: int, episode: int) -> Result:
    """`fast` built up step by step, then with one thing taken away. Also its calibration and its confusions."""
    support, query = sample_episode(datasets.load_bank(bank), shots, episode)
    tagger = Fast().fit(support, query.texts)
    scores = tagger.scores(query.texts).to_numpy()
    _, _, _, wording, _, both, *_ = Learner(DEFAULT_MODEL, support, query.texts).reading.matches
    nameless = Bank(support.texts, tuple(f"K{j}" for j in range(len(support.concepts))), support.labels)
    chosen = {
        "n-grams, with the names as examples": _top(wording),
        "+ embeddings": _top(both),
        "+ the mixer": _top(OneRound().fit(support, query.texts).scores(query.texts).to_numpy()),
        "+ rounds over the untagged": _top(scores),
        "fast": tagger.decide(scores),
        "without names": _tags(Fast(), nameless, query),
        "without the untagged": Fast().fit(support).labels(query.texts),
        "free to give nothing": scores >= tagger.threshold,
    }
    if support.descriptions:
        chosen["without descriptions"] = _tags(Fast(), replace(support, descriptions={}), query)
    return {
        "f1": _f1(query, chosen),
        "calibration": calibration(query.labels, scores),
        "confusions": confusions(query, chosen["fast"]),
    }


def graph(bank: str, shots: int, episode: int) -> Result:
    """Three uses of the bank's own edges and of predicted ones."""
    support, query = sample_episode(datasets.load_bank(bank), shots, episode)
    tagger = Fast().fit(support, query.texts)
    scores = tagger.scores(query.texts).to_numpy()
    chosen = {"fast": tagger.decide(scores)}
    for origin, edges in (("given", support.edges), ("predicted", _predicted_edges(bank))):
        if edges:
            above, related = relations(support.concepts, edges)
            chosen[f"{origin}: spread"] = tagger.decide(spread(scores, related))
            chosen[f"{origin}: describe"] = _tags(Fast(), describe(support, edges), query)
            if above.any():
                chosen[f"{origin}: imply"] = chosen["fast"] | (chosen["fast"].astype(np.float32) @ above > 0)
    return {"f1": _f1(query, chosen)}


def random_rows(bank: str, size: float, episode: int) -> Result:
    """Tagged rows as a teacher has them: drawn at random, so that some concepts have many and some none."""
    whole = datasets.load_bank(bank)
    order = np.random.RandomState(episode).permutation(len(whole))
    support, query = map(whole.take, np.split(order, [round(size * len(whole)) if size < 1 else int(size)]))
    return {"f1": _f1(query, {method: _tags(linker(method), support, query) for method in ["fast", *RIVALS]})}


def relations(concepts: Sequence[str], edges: Sequence[tuple[str, str]]) -> tuple[Labels, Labels]:
    """Which concept is directly above which; and which two are joined by an edge or have the same one above."""
    nodes = [*concepts, *sorted({node for edge in edges for node in edge} - set(concepts))]
    above = Bank.from_tags(concepts, [[upper for lower, upper in edges if lower == c] for c in concepts], nodes).labels
    inside = above[:, : len(concepts)]
    return inside, (inside | inside.T | above @ above.T) & ~np.eye(len(concepts), dtype=bool)


def spread(scores: Scores, related: Labels) -> Scores:
    """Raise a concept's log-odds by up to 1 for its likely relatives, keeping each exercise's sum of scores."""
    raised = expit(logit(scores) + (scores @ related).clip(max=1))
    return (raised * scores.sum(axis=1, keepdims=True) / raised.sum(axis=1, keepdims=True)).clip(max=1)


def describe(bank: Bank, edges: Sequence[tuple[str, str]]) -> Bank:
    """Add the names of the concepts above to each concept's description."""
    descriptions = dict(bank.descriptions)
    for lower, upper in edges:
        descriptions[lower] = f"{descriptions.get(lower, '')} {upper}."
    return replace(bank, descriptions=descriptions)


def calibration(gold: Labels, scores: Scores) -> list[list[float]]:
    """For equal bins of the score: the number of possible tags, the sum of their scores, and how many are right."""
    bins = np.minimum(scores.ravel() * BINS, BINS - 1).astype(int)
    return [np.bincount(bins, weights, BINS).round(2).tolist() for weights in (None, scores.ravel(), gold.ravel())]


def confusions(query: Bank, chosen: Labels) -> list[list[Any]]:
    """The commonest (concept missed, concept given wrongly to the same exercise, times)."""
    times = (query.labels & ~chosen).T.astype(int) @ (chosen & ~query.labels)
    pairs = (divmod(cell, len(times)) for cell in np.argsort(-times, axis=None, kind="stable")[:MOST_CONFUSIONS])
    return [[query.concepts[i], query.concepts[j], int(times[i, j])] for i, j in pairs if times[i, j]]


@cache
def _predicted_edges(bank: str) -> list[tuple[str, str]]:
    whole = datasets.load_bank(bank)
    concept_map = prerequisites.PrerequisiteModel().fit(whole.concepts, whole.descriptions).concept_map()
    return [(concept, prerequisite) for prerequisite, concept in concept_map.edges]


def _tags(tagger: Linker, support: Bank, query: Bank) -> Labels:
    return tagger.fit(support, query.texts).labels(query.texts)


def _top(scores: Scores) -> Labels:
    return near_top(scores, 1)


def _f1(query: Bank, chosen: dict[str, Labels]) -> dict[str, list[float]]:
    counts = {variant: count(query.labels, labels) for variant, labels in chosen.items()}
    return {variant: [round(micro_f1(c), 2), round(macro_f1(c), 2)] for variant, c in counts.items()}
