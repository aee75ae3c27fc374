"""How far to trust predicted tags, and which rows to check next."""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import Encoder
from conceptlink.formats.names import fold
from conceptlink.linking.fast.features import on_the_syllabus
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
MOST_CHOSEN = 200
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

    Each is the row that brings a tagged exercise nearest to the most others, counting each by how unsure it is.
    """
    row_of = {
        pooled: row for row, text in enumerate(texts) if (pooled := fast.pool_rows.get(checksum(text))) is not None
    }
    pooled, first_name = fast.memory.pooled, fast.memory.first_name
    similarity, doubt = fast.pool_similarity[:, :pooled], 1 - fast.pool_scores.max(axis=1)
    nearest_tagged = fast.pool_similarity[:, pooled:first_name].max(axis=1, initial=0)
    chosen = [row_of[each] for each in _cover(similarity, nearest_tagged, doubt, sorted(row_of))]
    by_confidence = np.argsort(sure, kind="stable")
    return np.concatenate([np.array(chosen, dtype=np.intp), by_confidence[~np.isin(by_confidence, chosen)]])


def _cover(similarity: Scores, covered: Scores, weights: Scores, candidates: Sequence[int]) -> list[int]:
    """Greedy facility location. A gain can only shrink, so one that is stale need be updated only when it leads."""

    def gain(row: int) -> float:
        return float((similarity[row] - covered).clip(0) @ weights)

    queue, chosen = sorted((-gain(row), row) for row in candidates), []
    while queue and len(chosen) < MOST_CHOSEN:
        _, row = heapq.heappop(queue)
        if queue and (now := -gain(row)) > queue[0][0]:
            heapq.heappush(queue, (now, row))
        else:
            chosen.append(row)
            covered = np.maximum(covered, similarity[row])
            covered[row] = 1
    return chosen
