"""Fitting the weights to labelled courses. Both answers weigh the same, so a score of 0.5 is an even chance."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.prerequisites.course import Course, Labelled, Matrix, draws, folds, labels, syllabi, tabulate, without
from conceptlink.prerequisites.evidence import Evidence
from conceptlink.prerequisites.mentions import first_sentence
from conceptlink.prerequisites.reading import Reading
from conceptlink.prerequisites.weights import Network, Prior, Weights

PENALTY = 1.0
"""Strong, since a prior that fits three domains closely fails on the fourth."""
SYLLABI = {"pages": 0.3, "brief": 0.5, "network": 0.4}
"""The weight of a model-written syllabus in each part, beside 1 for a labelled course."""
SHARES_KNOWN = (0.6, 0.25, 0.08, 0.025)
SHARES_OF_EDGES = (0.8, 0.6, 0.4, 0.25, 0.15, 0.05)
"""How much a user is imagined to know: of the labelled pairs, and of the direct edges."""
NETWORK = {"hidden_layer_sizes": (32,), "alpha": 1, "batch_size": 512, "learning_rate_init": 0.003, "max_iter": 15}
DIGITS = 5


@dataclass(frozen=True)
class View:
    """One view of a labelled course, and how much it counts."""

    reading: Reading
    features: dict[str, Matrix]
    known: tuple[Labelled, ...]
    weight: float

    @property
    def places(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self.reading.course.places(self.known)

    @property
    def balance(self) -> Matrix:
        """A weight for each known row. They sum to `weight`, half of it for each answer."""
        return self.weight * compute_sample_weight("balanced", labels(self.known)) / len(self.known)


def shortened(course: Course, texts: str) -> Course:
    """The course with its "pages" whole, with the first "sentence" of each, or with "names" alone."""
    if texts == "sentence":
        opening = {name: first_sentence(text) for name, text in course.descriptions.items()}
        return replace(course, descriptions=opening)
    return replace(course, descriptions={"pages": course.descriptions, "names": {}}[texts])


def train(
    courses: Sequence[Course],
    model: str = DEFAULT_MODEL,
    network: bool = True,
) -> Weights:
    """Weights from `courses`, which have pages, and from the syllabi. With no `network` they cannot use known pairs."""
    written = list(syllabi().values())

    def views(some: Sequence[Course], lengths: Sequence[str], weight: float) -> list[View]:
        cut = (shortened(course, texts) for course in some for texts in lengths)
        return [View(*_read(one.concepts, tuple(one.texts), model), one.known, weight) for one in cut]

    brief = ["sentence", "names"]
    priors = {
        "pages": _prior(views(courses, ["pages"], 1) + views(written, ["pages"], SYLLABI["pages"])),
        "brief": _prior(views(courses, brief, 1) + views(written, brief, SYLLABI["brief"])),
    }
    if not network:
        return Weights(priors)
    ends = ["pages", "names"]
    return Weights(priors, _network(views(courses, ends, 1) + views(written, ends, SYLLABI["network"]), priors))


@lru_cache(maxsize=64)
def _read(concepts: tuple[str, ...], texts: tuple[str, ...], model: str) -> tuple[Reading, dict[str, Matrix]]:
    reading = Reading(Course(concepts, dict(zip(concepts, texts, strict=True))), model)
    return reading, dict(reading.features())


def _prior(views: Sequence[View]) -> Prior:
    names = [name for name in views[0].features if all(name in view.features for view in views)]
    y = np.concatenate([labels(view.known) for view in views])
    weight = np.concatenate([view.balance for view in views])

    def regression(x: Matrix, c: float) -> LogisticRegression:
        return LogisticRegression(C=c, solver="newton-cholesky").fit(x, y, sample_weight=weight / weight.sum())

    x = np.vstack([np.dstack([view.features[name] for name in names])[view.places] for view in views])
    prior = Prior(dict(zip(names, regression(x, 1 / PENALTY).coef_[0].round(DIGITS).tolist(), strict=True)))
    sums = np.concatenate([prior(view.features.items())[view.places] for view in views])
    scale = regression(sums[:, None], 1e6)
    return replace(prior, slope=round(scale.coef_.item(), DIGITS), intercept=round(scale.intercept_.item(), DIGITS))


def _network(views: Sequence[View], priors: dict[str, Prior]) -> Network:
    """The mean of three small networks, which is one network with all their hidden units."""
    random = np.random.RandomState(0)
    examples = [example for view in views for example in _examples(view, priors[view.reading.kind], random)]
    table = pd.concat(examples)
    y, weight = table.pop("label"), table.pop("weight").to_numpy()
    scaler = StandardScaler().fit(table)
    x = scaler.transform(table)  # (examples, features)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is meant to stop early
        networks = [MLPClassifier(**NETWORK, random_state=seed).fit(x, y, weight / weight.mean()) for seed in range(3)]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    bias = np.concatenate([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden
    output = np.concatenate([network.coefs_[1][:, 0] for network in networks]) / len(networks)
    output_bias = np.mean([network.intercepts_[1] for network in networks])
    by_feature, *rest = (part.astype(float).round(DIGITS).tolist() for part in (hidden, bias, output, output_bias))
    return Network(dict(zip(table, by_feature, strict=True)), *rest)


def _examples(view: View, prior: Prior, random: np.random.RandomState) -> Iterator[pd.DataFrame]:
    """Features, labels and weights of pairs that were hidden, in both directions, while the features were made."""
    log_odds, (rows, columns) = prior(view.features.items()), view.places
    y, balance = labels(view.known), view.balance
    for known, hidden, weight in _situations(view, random):
        evidence = Evidence(view.reading.course, known)
        asked = hidden & ~evidence.settled[rows, columns]
        features = tabulate(evidence.features(log_odds, view.reading), len(log_odds), (rows[asked], columns[asked]))
        yield features.assign(label=y[asked], weight=weight * balance[asked])


def _situations(
    view: View, random: np.random.RandomState
) -> Iterator[tuple[Sequence[Labelled], NDArray[np.bool_], float]]:
    """What a user might know: most pairs or a few; both answers, positives only, or some direct prerequisites."""
    rows, size = view.known, len(view.reading.course.concepts)
    complete = len(rows) == size * (size - 1)
    if view.reading.kind == "pages":
        fold = folds(rows, 10)
        for number in range(10):
            yield list(compress(rows, fold != number)), fold == number, 2
    for share in SHARES_KNOWN * (1 if complete else 2):
        for usable in (True, labels(rows) == 1):
            draw = draws(rows, random)
            yield list(compress(rows, (draw < share) & usable)), draw >= (0.6 if complete else 0.75), 1
    if complete:
        direct = sorted(nx.transitive_reduction(nx.DiGraph([row[:2] for row in rows if row[2]])).edges)
        for share in SHARES_OF_EDGES:
            edges = [direct[i] for i in random.permutation(len(direct))[: int(share * len(direct))]]
            unknown = set(without(rows, edges))
            hidden = np.array([row in unknown for row in rows]) & (random.rand(len(rows)) < 0.5)
            yield [(concept, before, 1) for concept, before in edges], hidden, 1
