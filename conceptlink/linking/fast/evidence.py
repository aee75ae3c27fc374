"""The evidence that an exercise tests a concept.

The *memory* holds a sample of the untagged exercises (the *pool*), then the *examples*: the tagged exercises, the
concepts' names and their descriptions. The first round compares an exercise with the examples. Each later round also
compares it with the pool, labelled with the probabilities of the round before.

Where some tagged exercise has no concept, "none" is one more concept, the last, without a name.
The constant factors bring each kind of evidence to about the size of 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from conceptlink.linking.fast.ngrams import spaced
from conceptlink.linking.fast.space import Matrix, Points, Space, blend

USUAL_CARDINALITY = 1.3
NAME_WEIGHT = 3


def _unset() -> Matrix:
    return np.zeros(0, dtype=np.float32)


@dataclass
class Reading:
    """Some exercises, compared with the memory. Matches and mentions are arrays [kind, exercise, concept]."""

    similarity: Matrix
    matches: Matrix
    mentions: Matrix


@dataclass
class Round:
    """What the memory teaches once the pool has labels."""

    labels: Matrix
    coefficients: Matrix
    """[kind, memory, concept]: regressions on all labels, on the names alone, and `balanced`; then the centroids."""
    prevalence: Matrix
    usual: Matrix = field(default_factory=_unset)
    """The mean and the deviation of each kind of vote over the pool."""


@dataclass
class Memory:
    """All that is kept of a bank."""

    space: Space
    points: Points
    concepts: list[str]
    pooled: int
    tagged: int
    targets: Matrix
    """The examples' labels."""
    wording_ridge: Matrix
    meaning_ridge: Matrix
    coefficients: Matrix
    """[kind, example, concept]: for the blended similarity, the regressions and then the centroids."""
    usual: Matrix = field(default_factory=_unset)
    """The mean and the deviation of each kind of match over the pool."""
    traits: Matrix = field(default_factory=_unset)
    """[kind, concept]: what is known of a concept whatever the exercise."""
    rounds: list[Round] = field(default_factory=list)

    @property
    def labels(self) -> Matrix:
        return self.targets[: self.tagged]

    @cached_property
    def cardinality(self) -> float:
        """Concepts an exercise. Unlike a concept's frequency, a minimum-including support set states it fairly."""
        return float(self.labels.sum() + 2 * USUAL_CARDINALITY) / (self.tagged + 2)

    @cached_property
    def together(self) -> Matrix:
        """How many tagged exercises each two concepts share."""
        return self.labels.T @ self.labels

    @cached_property
    def stems(self) -> list[str]:
        """A long last word may change its ending, so that "array" is found for "arrays", and "grafi" for "grafo"."""
        return [name[:-2] if name[-6:-1].isalpha() else name for name in map(spaced, self.concepts)]

    def read(self, texts: Sequence[str]) -> Reading:
        points = self.space.place(texts)
        return self.compare(texts, points, *self.points.cosines(points))

    def compare(self, texts: Sequence[str], points: Points, wording: Matrix, meaning: Matrix) -> Reading:
        """From the texts' cosines with the whole memory."""
        similarity, examples, names = (blend(wording, meaning), self.pooled, self.pooled + self.tagged)
        named, mentions = match_names(self, texts, points, wording[:, names:], meaning[:, names:])
        taught = [
            wording[:, examples:] @ self.wording_ridge,
            meaning[:, examples:] @ self.meaning_ridge,
            *(similarity[:, examples:] @ self.coefficients),
        ]
        return Reading(similarity, np.stack([*named, *taught]), mentions)

    def first_evidence(self, reading: Reading) -> list[Matrix]:
        mentioned = np.log1p(reading.mentions[0].sum(axis=1, keepdims=True))
        return [*standardise(reading.matches, self.usual), *reading.mentions, mentioned, *self.traits]

    def later_evidence(self, lesson: Round, cast: Matrix, before: Matrix) -> list[Matrix]:
        """From the votes cast on some exercises, and their probabilities in the round before."""
        counts = self.together.diagonal()
        with_others = self.together - np.diag(counts)
        company = (self.together.sum(axis=1) + 2 * self.cardinality) / (counts + 2)
        return [
            *standardise(cast, lesson.usual),
            np.log(before + 1e-4) / 3 + 1,
            2 * before,
            lesson.prevalence,
            3 * before @ (with_others / (counts[:, None] + 1)),
            3 * before @ (with_others / (counts + 1)),
            np.log(before @ company / before.sum(axis=1))[:, None],
        ]


def match_names(
    memory: Memory, texts: Sequence[str], points: Points, wording: Matrix, meaning: Matrix
) -> tuple[list[Matrix], Matrix]:
    """Likeness to each name and description, with the share of the name's n-grams in the text; and the mentions."""
    about = memory.targets[memory.tagged :]
    start, concepts = memory.pooled + memory.tagged, len(memory.concepts)
    names = memory.points.wording[start : start + concepts]
    coverage = (points.wording.sign() @ names.power(2).T).toarray() @ about[:concepts]
    shares = about / about.sum(axis=0).clip(1)
    return [wording @ shares, meaning @ shares, coverage / 3], _mentions(texts, memory.stems, coverage > 0.3)


class Poll:
    """The memory's votes on some exercises, given their similarity to it.

    A regression's vote is `similarity @ coefficients`. With many concepts these products are most of the work, so one
    that is the same in every round is taken once, and one that follows from others is not taken at all.
    """

    def __init__(self, memory: Memory, similarity: Matrix) -> None:
        self.memory, self.similarity, self.pool = memory, similarity, similarity[:, : memory.pooled]
        examples, closeness = similarity[:, memory.pooled :], _closeness(similarity)
        self.total = closeness.sum(axis=1, keepdims=True) + 1e-6
        self.like_examples = examples @ memory.targets
        self.near_examples = closeness[:, memory.pooled :] @ memory.targets
        self.by_names: Matrix | None = None

    def votes(self, lesson: Round) -> Matrix:
        """Through each of the regressions, through the concepts' centroids, and through near neighbours."""
        memory, (of_all, of_names, _, of_centroids) = self.memory, lesson.coefficients
        if self.by_names is None:
            self.by_names = self.similarity @ of_names
        by_all, guesses = self.similarity @ of_all, lesson.labels[: memory.pooled]
        by_balanced = balanced(by_all, self.by_names, lesson.labels, memory.pooled + memory.tagged)
        shortening = of_centroids.sum(axis=0) / lesson.labels.sum(axis=0)
        by_centroids = (self.pool @ guesses + self.like_examples) * shortening
        by_neighbours = (_closeness(self.pool) @ guesses + self.near_examples) / self.total
        return np.stack([by_all, self.by_names, by_balanced, by_centroids, by_neighbours])


def balanced(of_all: Matrix, of_names: Matrix, labels: Matrix, exercises: int) -> Matrix:
    """The regression in which names weigh more and common concepts are held back. It is linear in the other two."""
    sizes = labels[:exercises].sum(axis=0) + NAME_WEIGHT * labels[exercises:].sum(axis=0)
    return (of_all + (1 - 1 / NAME_WEIGHT) * of_names) * np.sqrt(sizes.mean() / sizes)


def _closeness(similarity: Matrix) -> Matrix:
    return np.square(np.square(similarity.clip(0)))


def among_concepts(measures: Matrix) -> Matrix:
    return (measures - measures.mean(axis=-1, keepdims=True)) / (2 * measures.std(axis=-1, keepdims=True) + 0.02)


def standardise(measures: Matrix, usual: Matrix) -> list[Matrix]:
    """Each measure as it is, against the exercise's other concepts, and against the concept's other exercises."""
    return [*(5 * measures), *among_concepts(measures), *((measures - usual[0]) / (2 * usual[1]))]


def _mentions(texts: Sequence[str], stems: Sequence[str], likely: np.ndarray) -> Matrix:
    """Whether the name occurs; whether it does outside a longer name; and how early."""
    mentions = np.zeros((3, *likely.shape), dtype=np.float32)
    for row in np.flatnonzero(likely.any(axis=1)).tolist():
        text = spaced(texts[row])
        found = {column: stems[column] for column in np.flatnonzero(likely[row]).tolist() if stems[column] in text}
        for column, stem in found.items():
            inside = sum(text.count(other) for other in found.values() if stem != other and stem in other)
            mentions[:, row, column] = (1, text.count(stem) > inside, 1 - text.index(stem) / len(text))
    return mentions
