"""With enough known pairs, trees are fitted to the course's own, and weighed against the pretrained network."""

import os
import warnings
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from conceptlink.prerequisites.course import Course, Features, Labelled, Matrix, folds, labels, tabulate
from conceptlink.prerequisites.evidence import Evidence, alike
from conceptlink.prerequisites.reading import Reading
from conceptlink.prerequisites.weights import Network

LEAST_POSITIVES = 80
"""With fewer positive pairs to learn from, the pretrained network answers alone."""
LEAST_OPEN = 10
"""So it does if logic leaves fewer hidden pairs than this open, of either answer."""
FOLDS, LEAST_FOLDS, ALL_FOLDS_UP_TO = 10, 2, 500
"""Describing a fold takes cubic time, so a course of more concepts than this hides fewer folds."""
TREES_A_FOLD, LEAST_TREES = 8, 24
"""It also gets fewer trees, since each has to vote on every pair."""
TREES = {"min_samples_leaf": 3, "max_features": 0.25, "bootstrap": True, "oob_score": True}
MOST_CERTAIN, MOST_LOG_ODDS = 0.99, 8
"""The trees' votes and the network's log-odds are clipped here before they are weighed."""
NETWORK = "network: log-odds"
ROWS_AT_ONCE = 100


def refitted(reading: Reading, evidence: Evidence, prior: Matrix, network: Network) -> Matrix | None:
    """Every pair's log-odds at even odds, or None if too few pairs are known."""
    course = reading.course
    hidden_folds = int(np.clip(FOLDS * (ALL_FOLDS_UP_TO / len(prior)) ** 3, LEAST_FOLDS, FOLDS))
    if labels(course.known).sum() * hidden_folds / FOLDS < LEAST_POSITIVES:
        return None
    x = _cross_fitted(reading, prior, network, _drawn_negatives(course, evidence), hidden_folds)
    y, is_open = x.pop("label").to_numpy(), x.pop("open").to_numpy() | (not evidence.transitive)
    if np.bincount(y[is_open], minlength=2).min() < LEAST_OPEN:
        return None

    threads = os.environ.get("OMP_NUM_THREADS", "")
    trees = ExtraTreesClassifier(
        max(TREES_A_FOLD * hidden_folds, LEAST_TREES), **TREES, class_weight="balanced", random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare example is in every tree's bag
        trees.set_params(n_jobs=int(threads) if threads.isdigit() and int(threads) else -1).fit(x.to_numpy(), y)
    # A tree's vote on an example that it has not seen shows how far the trees can be trusted beside the network.
    opinions = _opinions(trees.oob_decision_function_[:, 1], x[NETWORK].to_numpy())
    weight = compute_sample_weight("balanced", y)
    stack = LogisticRegression().fit(opinions[is_open], y[is_open], weight[is_open])

    features = _described(dict(evidence.features(prior, reading)) | dict(_local_features(evidence, reading)), network)
    matrices = np.broadcast_arrays(*(features[name] for name in x))
    votes = []
    for start in range(0, len(prior), ROWS_AT_ONCE):
        block = np.stack([matrix[start : start + ROWS_AT_ONCE].ravel() for matrix in matrices], dtype=np.float32)
        votes.append(trees.predict_proba(np.ascontiguousarray(block.T))[:, 1])
    return stack.decision_function(_opinions(np.concatenate(votes), features[NETWORK].ravel())).reshape(prior.shape)


def _cross_fitted(
    reading: Reading, prior: Matrix, network: Network, drawn: Sequence[Labelled], hidden_folds: int
) -> pd.DataFrame:
    """A row for each example, described while its fold was hidden, as a pair that is asked will be."""
    course, known = reading.course, sorted(reading.course.known)
    examples, tables = [*known, *drawn], []
    fold = folds(examples, FOLDS)
    for number in range(hidden_folds):
        evidence = Evidence(course, list(compress(known, fold != number)))
        hidden = list(compress(examples, fold == number))
        places = course.places(hidden)
        table = tabulate([*evidence.features(prior, reading), *_local_features(evidence, reading)], len(prior), places)
        described = _described({name: table[name].to_numpy()[None, :] for name in table}, network)
        table = pd.DataFrame({name: row[0] for name, row in described.items()})
        tables.append(table.assign(label=labels(hidden), open=~evidence.settled[places]))
    return pd.concat(tables)


def _described(features: Mapping[str, np.ndarray], network: Network) -> dict[str, np.ndarray]:
    """The trees' inputs. A mean over the whole course would only tell them which fold an example is from."""
    of_pairs = {name: values for name, values in features.items() if not name.endswith("a concept's mean")}
    return of_pairs | {NETWORK: network(features)}


def _local_features(evidence: Evidence, reading: Reading) -> Features:
    """Short paths among the known pairs, which matter where those are not transitive."""
    yes, neighbours = evidence.yes.astype(np.float32), reading.neighbours.astype(np.float32)
    no, chain, linked = evidence.no & ~evidence.implied.T, evidence.implied.astype(np.float32), yes + yes.T
    two_steps, siblings = np.log1p(yes @ yes), yes @ yes.T
    yield "paths: two steps", two_steps
    yield "paths: two steps back", two_steps.T
    yield "paths: two steps either way", np.log1p(linked @ linked)
    yield "paths: through a sibling", np.log1p(siblings @ yes)
    yield "paths: a chain", chain
    yield "paths: a chain back", chain.T
    yield "like in positives: positives of the concept's peers", np.sqrt(alike(siblings) @ yes)
    yield "like in positives: positives of the candidate's peers", np.sqrt(yes @ alike(yes.T @ yes).T)
    yield "like in text: positives of the concept's peers", np.sqrt(neighbours @ yes)
    yield "like in text: positives of the candidate's peers", np.sqrt(yes @ neighbours.T)
    for role, axis in {"the candidate as prerequisite": 0, "the concept as dependent": 1}.items():
        positives, negatives = yes.sum(axis, keepdims=True), no.sum(axis, keepdims=True)
        yield f"share of positives: {role}", (positives + 0.5) / (positives + negatives + 1)
    yield "texts: shared words", reading.shared_words


def _drawn_negatives(course: Course, evidence: Evidence) -> list[Labelled]:
    """Unlabelled pairs, drawn at random, to stand in for negatives where those are fewer than the positives."""
    by_name = np.argsort(course.concepts)  # so that the draw does not depend on how the concepts are listed
    free = ~(evidence.yes | evidence.no | np.eye(len(by_name), dtype=bool))
    pairs = by_name[np.argwhere(free[np.ix_(by_name, by_name)])]
    wanted = np.clip(evidence.yes.sum() - evidence.no.sum(), 0, len(pairs))
    drawn = pairs[np.random.RandomState(0).choice(len(pairs), wanted, replace=False)]
    return [(course.concepts[row], course.concepts[column], 0) for row, column in drawn]


def _opinions(votes: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """(examples, 2): the log-odds of the trees and of the network."""
    return np.c_[logit(votes.clip(1 - MOST_CERTAIN, MOST_CERTAIN)), log_odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)]
