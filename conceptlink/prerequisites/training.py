"""Fitting the weights to labelled courses. Both answers weigh the same, so a score of 0.5 is an even chance."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from conceptlink.prerequisites.course import Course, Labelled, Matrix, draws, folds, labels, syllabi, without
from conceptlink.prerequisites.evidence import Evidence
from conceptlink.prerequisites.mentions import first_sentence
from conceptlink.prerequisites.reading import Reading
from conceptlink.prerequisites.weights import Network, Prior, Weights

PENALTY = 1.0
"""Strong, since a prior that fits three domains closely fails on the fourth."""
SHARES_KNOWN = (0.6, 0.25, 0.08, 0.025)
SHARES_OF_EDGES = (0.8, 0.6, 0.4, 0.25, 0.15, 0.05)
DIGITS = 5


@dataclass(frozen=True)
class Lesson:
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


def view(course: Course, texts: str) -> Course:
    """The course with its "pages" whole, with the first "sentence" of each, or with "names" alone."""
    if texts == "sentence":
        opening = {name: first_sentence(text) for name, text in course.descriptions.items()}
        return replace(course, descriptions=opening)
    return replace(course, descriptions={"pages": course.descriptions, "names": {}}[texts])


def train(
    courses: Sequence[Course],
    model: str,
    network: bool = True,
    drop: Collection[str] = (),
    left_out: str | None = None,
) -> Weights:
    """Weights from `courses`, which have pages, and from the syllabi, except that of the subject `left_out`.

    `drop` names groups of features to do without. With no `network`, the weights cannot use known pairs.
    """
    written = [course for subject, course in syllabi().items() if subject != left_out]

    def lessons(some: Sequence[Course], views: Sequence[str], weight: float) -> list[Lesson]:
        seen = (view(course, texts) for course in some for texts in views)
        return [Lesson(*_read(one.concepts, tuple(one.texts), model), one.known, weight) for one in seen]

    brief = ["sentence", "names"]
    priors = {
        "pages": _prior(lessons(courses, ["pages"], 1) + lessons(written, ["pages"], 0.3), drop),
        "brief": _prior(lessons(courses, brief, 1) + lessons(written, brief, 0.5), drop),
    }
    if not network:
        return Weights(priors)
    views = ["pages", "names"]
    return Weights(priors, _network(lessons(courses, views, 1) + lessons(written, views, 0.4), priors))


@lru_cache(maxsize=64)
def _read(concepts: tuple[str, ...], texts: tuple[str, ...], model: str) -> tuple[Reading, dict[str, Matrix]]:
    reading = Reading(Course(concepts, dict(zip(concepts, texts, strict=True))), model)
    return reading, dict(reading.features())


def _prior(lessons: Sequence[Lesson], drop: Collection[str]) -> Prior:
    shared = (name for name in lessons[0].features if all(name in lesson.features for lesson in lessons))
    names = [name for name in shared if name.partition(":")[0] not in drop]
    y = np.concatenate([labels(lesson.known) for lesson in lessons])
    weight = np.concatenate([lesson.balance for lesson in lessons])

    def regression(x: Matrix, c: float) -> LogisticRegression:
        return LogisticRegression(C=c, solver="newton-cholesky").fit(x, y, sample_weight=weight / weight.sum())

    x = np.vstack([np.dstack([lesson.features[name] for name in names])[lesson.places] for lesson in lessons])
    prior = Prior(dict(zip(names, regression(x, 1 / PENALTY).coef_[0].round(DIGITS).tolist(), strict=True)))
    sums = np.concatenate([prior(lesson.features.items())[lesson.places] for lesson in lessons])
    scale = regression(sums[:, None], 1e6)
    return replace(prior, slope=round(scale.coef_.item(), DIGITS), intercept=round(scale.intercept_.item(), DIGITS))


def _network(lessons: Sequence[Lesson], priors: dict[str, Prior]) -> Network:
    """The mean of three small networks, which is one network with all their hidden units."""
    random = np.random.RandomState(0)
    examples = [example for lesson in lessons for example in _examples(lesson, priors[lesson.reading.kind], random)]
    x, y, weight = map(np.concatenate, zip(*examples, strict=True))
    scaler = StandardScaler().fit(x)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is meant to stop early
        networks = [
            MLPClassifier((32,), alpha=1, batch_size=512, learning_rate_init=0.003, max_iter=15, random_state=seed).fit(
                scaler.transform(x), y, sample_weight=weight / weight.mean()
            )
            for seed in range(3)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    bias = np.concatenate([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden
    output = np.concatenate([network.coefs_[1][:, 0] for network in networks]) / len(networks)
    output_bias = np.mean([network.intercepts_[1] for network in networks])
    return Network(*(part.astype(float).round(DIGITS).tolist() for part in (hidden, bias, output, output_bias)))


def _examples(lesson: Lesson, prior: Prior, random: np.random.RandomState) -> Iterator[tuple[np.ndarray, ...]]:
    """Features, labels and weights of pairs that were hidden, in both directions, while the features were made."""
    log_odds, (rows, columns) = prior(lesson.features.items()), lesson.places
    y, balance = labels(lesson.known), lesson.balance
    for known, hidden, weight in _situations(lesson, random):
        evidence = Evidence(lesson.reading.course, known)
        asked = hidden & ~evidence.settled[rows, columns]
        matrices = np.broadcast_arrays(*evidence.features(log_odds, lesson.reading))
        x = np.stack([matrix[rows[asked], columns[asked]] for matrix in matrices], axis=1)
        yield x.astype(np.float32), y[asked], weight * balance[asked]


def _situations(
    lesson: Lesson, random: np.random.RandomState
) -> Iterator[tuple[Sequence[Labelled], NDArray[np.bool_], float]]:
    """What a user might know: most pairs or a few; both answers, positives only, or some direct prerequisites."""
    rows, size = lesson.known, len(lesson.reading.course.concepts)
    complete = len(rows) == size * (size - 1)
    if lesson.reading.kind == "pages":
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
