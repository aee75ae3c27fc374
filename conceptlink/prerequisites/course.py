"""A course: concepts, what is written about them, and labelled pairs of them."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Self

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

VERSION = 1
"""Raise it when `folds`, `draws`, `without` or `chained` change: the study's baselines use them too."""

Pair = tuple[str, str]
"""A concept, and a candidate for its prerequisite."""

Labelled = tuple[str, str, int]
"""A pair, and 1 if the second is a prerequisite of the first or else 0."""

Matrix = NDArray[np.floating]
"""(concepts, concepts): a value for each pair. The row is the concept, and the column its candidate prerequisite."""

Mask = NDArray[np.bool_]
"""A `Matrix` of yes and no."""

Features = Iterable[tuple[str, Matrix]]
"""Named matrices, or arrays that broadcast to one. They are made one at a time, since each is quadratic."""

LOTS = 200
"""`draws` deals the rows into this many lots, so a share is exact to half a percent."""


@dataclass(frozen=True, eq=False)
class Course:
    """`descriptions` holds anything from a sentence to a page about a concept, and may be empty."""

    concepts: tuple[str, ...]
    descriptions: Mapping[str, str]
    known: tuple[Labelled, ...] = ()
    order: Mapping[str, float] = field(default_factory=dict)
    """When some or all concepts are taught. Only the ranking counts, and it may have ties."""
    units: Mapping[str, str] = field(default_factory=dict)
    exercises: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The texts of the exercises that are tagged with each concept."""
    edges: tuple[Pair, ...] = ()
    """All the direct prerequisites, in a course that is learned from or measured against."""

    @classmethod
    def from_edges(cls, concepts: Sequence[str], descriptions: Mapping[str, str], edges: Iterable[Pair]) -> Self:
        """Label every pair from a complete list of direct prerequisites: a prerequisite's prerequisite is one too."""
        edges = tuple(edges)
        implied = nx.transitive_closure(nx.DiGraph(edges))
        known = tuple((*pair, int(implied.has_edge(*pair))) for pair in permutations(concepts, 2))
        return cls(tuple(concepts), descriptions, known, edges=edges)

    @property
    def texts(self) -> list[str]:
        """Each concept's description, or an empty text."""
        return [self.descriptions.get(concept, "") for concept in self.concepts]

    @property
    def positions(self) -> NDArray[np.float64]:
        """(concepts,): each concept's `order`, or NaN, which is neither before nor after anything."""
        return np.array([self.order.get(concept, np.nan) for concept in self.concepts], dtype=float)

    def mask(self, pairs: Sequence[Pair | Labelled]) -> Mask:
        """True at these pairs."""
        marked = np.zeros((len(self.concepts),) * 2, dtype=bool)
        marked[self.places(pairs)] = True
        return marked

    def places(self, pairs: Sequence[Pair | Labelled]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and the columns of these pairs in a `Matrix`."""
        place = {concept: number for number, concept in enumerate(self.concepts)}
        rows, columns = np.array([(place[pair[0]], place[pair[1]]) for pair in pairs], dtype=np.intp).reshape(-1, 2).T
        return rows, columns


def chained(edges: Mask) -> Mask:
    """The transitive closure: the pairs of different concepts that a chain of edges joins."""
    reached = np.isfinite(shortest_path(edges, "D", unweighted=True))
    np.fill_diagonal(reached, False)
    return reached


def tabulate(features: Features, size: int, places: tuple[np.ndarray, ...]) -> pd.DataFrame:
    """A column for each feature, and a row for each of these places in a `Matrix` of `size` concepts."""
    columns = {name: np.broadcast_to(matrix, (size, size))[places] for name, matrix in features}
    return pd.DataFrame(columns, dtype=np.float32)


def labels(rows: Iterable[Labelled]) -> NDArray[np.int64]:
    """The rows' labels."""
    return np.array([label for _, _, label in rows], dtype=np.int64)


def without(rows: Iterable[Labelled], pairs: Iterable[Pair | Labelled]) -> tuple[Labelled, ...]:
    """The rows that are none of these pairs, in either direction."""
    banned = {frozenset(pair[:2]) for pair in pairs}
    return tuple(row for row in rows if frozenset(row[:2]) not in banned)


def folds(rows: Sequence[Labelled], count: int, seed: int = 0) -> NDArray[np.int64]:
    """A fold for each row, with positives spread evenly. A pair and its reverse share a fold."""
    groups = sorted({tuple(sorted(row[:2])) for row in rows})
    positive = {tuple(sorted(row[:2])) for row in rows if row[2]}
    shuffled = sorted(
        (groups[i] for i in np.random.RandomState(seed).permutation(len(groups))), key=positive.__contains__
    )
    fold = {group: number % count for number, group in enumerate(shuffled)}
    return np.array([fold[tuple(sorted(row[:2]))] for row in rows], dtype=np.int64)


def draws(rows: Sequence[Labelled], random: np.random.RandomState) -> NDArray[np.float64]:
    """A number between 0 and 1 for each row, for taking a share of them. A pair and its reverse get the same."""
    return random.permutation(LOTS)[folds(rows, LOTS, random.randint(2**31))] / LOTS


@cache
def syllabi() -> dict[str, Course]:
    """Ten small courses by subject, in English, Italian and Chinese. They are model-written and model-labelled."""
    with Path(__file__).with_name("syllabi.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    courses = {}
    for subject in dict.fromkeys(row["subject"] for row in rows):
        own = [row for row in rows if row["subject"] == subject]
        descriptions = {row["concept"]: row["description"] for row in own}
        edges = [(row["concept"], before) for row in own for before in row["prerequisites"].split(";") if before]
        course = Course.from_edges(list(descriptions), descriptions, edges)
        courses[subject] = replace(course, order={concept: step for step, concept in enumerate(descriptions)})
    return courses
