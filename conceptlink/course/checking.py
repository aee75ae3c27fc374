"""How far to trust predicted tags, and which rows to check next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import Encoder
from conceptlink.formats.names import fold
from conceptlink.linking.fast.features import on_the_syllabus
from conceptlink.linking.fast.learning import BLEND_NOISE
from conceptlink.linking.fast.space import blend
from conceptlink.linking.fast.tagger import TEXTS_AT_ONCE, Fast, checksum
from conceptlink.linking.linker import Scores
from conceptlink.linking.probabilities import from_log_odds, log_odds, with_sums_of
from conceptlink.progress import progress

VERSION = 1
"""Raise it whenever this module or `predicting` gives other figures, so that the study measures them again."""
FOLDS, FEWEST_ROWS, RESAMPLES = 5, 30, 1000
ENOUGH_ROWS = 400
"""No further fold is fitted once this many rows have been scored."""
MOST_UNTAGGED = 400
"""The folds see a sample of the untagged rows, which keeps a rerun quick and the estimate slightly low."""
PRIOR_ROWS = 10
"""The tagger's own confidence counts as much as this many of the user's rows."""
MOST_EXAMPLES = 2000
MOST_CHOSEN = 100
"""After this many rows, `order_to_check` goes on by confidence. A user has run again long before."""
MARGIN = 1e-3
TYPICAL_PERCENTILE, FARTHEST, SURE_ENOUGH = 70, -0.38, 0.6
"""Of `far_from_the_syllabus`. Chosen on development banks, with exercises of other subjects mixed in."""


class Estimate(NamedTuple):
    """Micro F1 in percent on `rows` held-out exercises, with a 95% bootstrap interval."""

    f1: float
    low: float
    high: float
    rows: int


class HeldOut(NamedTuple):
    """For each of the user's rows, as predicted without it: its confidence, and its F1 as `hits / sizes`."""

    confidence: NDArray[np.floating]
    hits: NDArray[np.integer]
    sizes: NDArray[np.integer]

    def estimate(self) -> Estimate:
        rows = len(self.hits)
        samples = np.random.RandomState(0).randint(rows, size=(RESAMPLES, rows))
        resampled = 100 * self.hits[samples].sum(axis=1) / self.sizes[samples].sum(axis=1).clip(1)
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        return Estimate(float(100 * self.hits.sum() / max(self.sizes.sum(), 1)), low, high, rows)

    def calibrated(self, confidence: NDArray[np.floating]) -> NDArray[np.floating]:
        """Shift the log-odds by as much as makes the held-out rows' mean confidence their mean F1."""
        own = self.confidence.clip(MARGIN, 1 - MARGIN)
        f1 = np.where(self.sizes > 0, self.hits / self.sizes.clip(1), 1)
        trust = len(f1) / (len(f1) + PRIOR_ROWS)
        shifted = with_sums_of((trust * f1 + (1 - trust) * own)[None], log_odds(own)[None])[0]
        return from_log_odds(log_odds(confidence.clip(0, 1)) + np.median(log_odds(shifted) - log_odds(own)))


def confidence(scores: Scores, chosen: Labels) -> NDArray[np.floating]:
    """The F1 that each row's tags are expected to have, if its scores are probabilities: 2·Σchosen p / (k + Σp).

    A row that is expected to have less than one concept has none with the rest of the chance.
    """
    return 2 * (scores * chosen).sum(axis=1) / (chosen.sum(axis=1) + scores.sum(axis=1).clip(1))


def cross_validate(
    predict: Callable[[NDArray[np.intp], NDArray[np.intp], list[str]], tuple[Scores, Labels]],
    support: Bank,
    untagged: Sequence[str],
    typical: NDArray[np.bool_],
) -> HeldOut | None:
    """Over the `typical` rows of `support`, or None if they are too few.

    `predict` takes the rows to learn from, the rows to predict, and further untagged texts. Rows that are not typical
    are only learned from: they were picked for checking, so they are no fair sample. Repeats of one text are held out
    together, and scored once.
    """
    _, first, group = np.unique([fold(text) for text in support.texts], return_index=True, return_inverse=True)
    scored = first[typical[first]] if len(support) else first
    if len(scored) < FEWEST_ROWS:
        return None
    random, pool = np.random.RandomState(0), sorted(set(untagged))
    pool = [pool[row] for row in random.permutation(len(pool))[:MOST_UNTAGGED]]
    folds: list[HeldOut] = []
    for held in progress(np.array_split(random.permutation(scored), FOLDS), "Estimating accuracy"):
        if sum(len(done.hits) for done in folds) >= ENOUGH_ROWS:
            break
        scores, chosen = predict(np.flatnonzero(~np.isin(group, group[held])), held, pool)
        gold = support.labels[held]
        folds.append(HeldOut(confidence(scores, chosen), 2 * (chosen & gold).sum(1), chosen.sum(1) + gold.sum(1)))
    return HeldOut(*map(np.concatenate, zip(*folds, strict=True)))


def far_from_the_syllabus(fast: Fast, texts: Sequence[str], scores: Scores) -> NDArray[np.bool_]:
    """Which texts seem to fit no concept: those that are far from every name and example, and have no likely tag.

    Far is measured against a typical one of the texts, and against two random texts of the bank.
    """
    vectors = Encoder(fast.model).encode(texts)
    starts = range(0, len(texts), TEXTS_AT_ONCE)
    parts = [on_the_syllabus(fast.memory, vectors[start : start + TEXTS_AT_ONCE]) for start in starts]
    to_name, to_example = (
        np.concatenate([part[f"uncentred likeness to the nearest {kind}"][:, 0] for part in parts])
        for kind in ("name", "example")
    )
    against_typical = [nearest - np.percentile(nearest, TYPICAL_PERCENTILE) for nearest in (to_name, to_example)]
    return (np.mean([*against_typical, to_example], axis=0) < FARTHEST) & (scores.max(axis=1) < SURE_ENOUGH)


def order_to_check(fast: Fast, texts: Sequence[str], sure: NDArray[np.floating]) -> NDArray[np.intp]:
    """The rows of `texts`, which `fast` was fitted with, in the order in which checking them teaches most.

    Take the tagger's similarity as the covariance of a Gaussian process. Each row is the one whose tags would most
    reduce the variance that is left in all the others, which count by how unsure they are.
    """
    row_of = {
        pooled: row for row, text in enumerate(texts) if (pooled := fast.pool_rows.get(checksum(text))) is not None
    }
    doubt = 1 - fast.pool_scores.max(axis=1)
    chosen = [row_of[pooled] for pooled in _most_telling(_covariance_left(fast), doubt) if pooled in row_of]
    by_confidence = np.argsort(sure, kind="stable")
    return np.concatenate([np.array(chosen, dtype=np.intp), by_confidence[~np.isin(by_confidence, chosen)]])


def _covariance_left(fast: Fast) -> Scores:
    """[pool, pool]: the similarity that the examples, or a sample of very many, do not explain."""
    pooled, points = fast.memory.pooled, fast.memory.points
    sample = slice(pooled, None, -(-(len(points) - pooled) // MOST_EXAMPLES))
    among_examples = blend(*points[sample].cosines(points[sample]))
    among_examples[np.diag_indices_from(among_examples)] += BLEND_NOISE
    explained = solve_triangular(cholesky(among_examples, lower=True), fast.pool_similarity[:, sample].T, lower=True)
    covariance = fast.pool_similarity[:, :pooled] - explained.T @ explained
    covariance[np.diag_indices(pooled)] += 1  # the similarity has zeros there
    return covariance


def _most_telling(covariance: Scores, weights: Scores) -> list[int]:
    """Greedily. Each choice takes v·vᵀ off the covariance, which is kept as the list of those v."""
    squares, variances = np.square(covariance) @ weights, covariance.diagonal().copy()
    taken = np.zeros((min(MOST_CHOSEN, len(weights)), len(weights)), dtype=covariance.dtype)
    chosen: list[int] = []
    for step in range(len(taken)):
        gains = squares / (variances + BLEND_NOISE)
        gains[chosen] = -np.inf
        chosen.append(row := int(gains.argmax()))
        v = (covariance[row] - taken[:, row] @ taken) / np.sqrt(variances[row] + BLEND_NOISE)
        weighted = weights * v
        squares += v * (v * (weighted @ v) - 2 * (covariance @ weighted - taken @ weighted @ taken))
        variances -= v * v
        taken[step] = v
    return chosen
