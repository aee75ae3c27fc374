"""Building the memory of a bank, a round at a time. Every step has a closed form."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from conceptlink.bank import Bank, Labels
from conceptlink.linking.fast.evidence import NAME_WEIGHT, Memory, Poll, Round, among_concepts, balanced, match_names
from conceptlink.linking.fast.ridge import BLOCK, Ridge, blocks
from conceptlink.linking.fast.space import Matrix, Space, blend, described

WORDING_NOISE, MEANING_NOISE, BLEND_NOISE, POOL_NOISE = 0.7, 1.0, 0.5, 1.5


class Learner:
    """The `memory`, the pool's `reading`, and the working that the rounds share."""

    def __init__(self, model: str, support: Bank, pool: Sequence[str]) -> None:
        space, self.points = Space.fit(model, [*pool, *support.texts], support)
        size, pooled, targets = len(self.points), len(pool), _targets(support)
        self.whole = self.points.cosines(self.points) if size <= BLOCK else None

        wording, meaning = zip(*(self.cosines(block, block) for block in blocks(pooled, size)), strict=True)
        ones = np.ones(len(targets), dtype=np.float32)
        self.memory = Memory(
            space=space,
            points=self.points,
            concepts=list(support.concepts),
            pooled=pooled,
            tagged=len(support),
            targets=targets,
            wording_ridge=Ridge(wording, WORDING_NOISE * ones).coefficients(targets),
            meaning_ridge=Ridge(meaning, MEANING_NOISE * ones).coefficients(targets),
            coefficients=_teach(Ridge(list(map(blend, wording, meaning)), BLEND_NOISE * ones), targets, len(support)),
        )
        del wording, meaning  # or they stay beside the pool's cosines
        self.reading = self.memory.compare(pool, self.points[:pooled], *self.cosines(slice(pooled), slice(size)))
        np.fill_diagonal(self.reading.similarity, 0)
        self.poll = Poll(self.memory, self.reading.similarity)
        self.of_names: Matrix | None = None
        self.memory.usual = _usual(self.reading.matches)
        self.memory.traits = self.traits(support)

    def add_round(self, probabilities: Matrix) -> Matrix:
        """Label the pool with these probabilities. Returns the memory's votes on the pool, each exercise left out."""
        pooled, concepts = probabilities.shape
        labels = np.vstack([probabilities, self.memory.targets])
        prevalence = np.log(concepts * (probabilities.sum(axis=0) + 1) / (probabilities.sum() + concepts))
        lesson = Round(labels, _teach(self.ridge, labels, pooled + self.memory.tagged, self.of_names), prevalence)
        self.of_names = lesson.coefficients[1].copy()
        cast = self.poll.votes(lesson)
        # The zero on the diagonal has already taken away a similarity of 1.
        cast[:-2] -= (self.ridge.influence[:pooled, None] - 1) * lesson.coefficients[:-1, :pooled]
        lesson.usual = _usual(cast)
        self.memory.rounds.append(lesson)
        return cast

    @cached_property
    def ridge(self) -> Ridge:
        noise = np.full(len(self.points), BLEND_NOISE, dtype=np.float32)
        noise[: self.memory.pooled] = POOL_NOISE
        kernels = [blend(*self.cosines(block, block)) for block in blocks(0, len(noise))]
        self.whole = None
        return Ridge(kernels, noise)

    def cosines(self, rows: slice, columns: slice) -> tuple[Matrix, Matrix]:
        if self.whole:
            return self.whole[0][rows, columns], self.whole[1][rows, columns]
        return self.points[columns].cosines(self.points[rows])

    def traits(self, support: Bank) -> Matrix:
        """How often each concept is tagged, how well its name found its tagged exercises, and the shape of the bank."""
        memory, labels = self.memory, self.memory.labels
        rows = slice(memory.pooled, memory.pooled + memory.tagged)
        cosines = self.cosines(rows, slice(rows.stop, len(self.points)))
        matches, mentions = match_names(memory, support.texts, self.points[rows], *cosines)
        counts, mentioned = labels.sum(axis=0), mentions[0].sum(axis=0)
        # A minimum-including support set has the same floor for every concept. Only what exceeds it tells of frequency.
        floor, concepts = counts[: len(support.concepts)].min(), len(counts)
        in_pool = self.reading.mentions[0].sum(axis=0)
        traits = [
            np.log1p(counts) / 2,
            np.log((counts + 1) / (counts.mean() + 1)),
            3 * (counts - floor).clip(0) / (len(labels) - floor + 3),
            _shrunk_mean((labels * among_concepts(matches[1])).sum(axis=0), counts, 1),
            _shrunk_mean((labels * 5 * matches[2]).sum(axis=0), counts, 1),
            2 * _shrunk_mean((labels * mentions[0]).sum(axis=0), mentioned, 0.5),
            np.log(concepts * (in_pool + mentioned + 1) / (rows.stop + concepts)) / 2,
            memory.targets[memory.tagged + len(support.concepts) :].sum(axis=0),  # has a description
            (floor + 0.5) / (counts.mean() + 0.5),
            np.log1p(counts.mean()) / 2,
            np.log(memory.cardinality),
            np.log(min(concepts, 160)) / 2 - 1.5,
            min(np.log1p(memory.pooled) / 5, 1),
        ]
        return np.stack(np.broadcast_arrays(*traits), dtype=np.float32)


def example_labels(support: Bank) -> Labels:
    """Of the tagged exercises, then of the names, then of the descriptions."""
    names, has_description = np.eye(len(support.concepts), dtype=bool), described(support)
    return np.vstack([support.labels, names, names[[name in has_description for name in support.concepts]]])


def _targets(support: Bank) -> Matrix:
    targets = example_labels(support)
    none = ~targets.any(axis=1, keepdims=True)
    return (np.hstack([targets, none]) if none.any() else targets).astype(np.float32)


def _teach(ridge: Ridge, labels: Matrix, exercises: int, of_names: Matrix | None = None) -> Matrix:
    """The `coefficients` of a `Round`. Those `of_names` are the same in every round."""
    if of_names is None:
        of_names = NAME_WEIGHT * ridge.coefficients(labels * (np.arange(len(labels)) >= exercises)[:, None])
    of_all = ridge.coefficients(labels)
    return np.stack([of_all, of_names, balanced(of_all, of_names, labels, exercises), ridge.centroids(labels)])


def _usual(measures: Matrix) -> Matrix:
    """The mean and deviation over the pool. With few exercises they tend to 0 and 0.1."""
    pooled = measures.shape[1]
    mean = measures.sum(axis=1, keepdims=True) / (pooled + 5)
    return np.stack([mean, np.sqrt((np.square(measures - mean).sum(axis=1, keepdims=True) + 0.1) / (pooled + 10))])


def _shrunk_mean(totals: Matrix, counts: Matrix, prior: float) -> Matrix:
    """Each concept's mean, drawn towards the bank's, which is drawn towards the prior."""
    return (totals + 2 * (totals.sum() + 2 * prior) / (counts.sum() + 2)) / (counts + 2)
