"""A course: concepts, what is written about them, and labelled pairs of them."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray

Pair = tuple[str, str]
"""A concept, and a candidate for its prerequisite."""

Labelled = tuple[str, str, int]
"""A pair, and 1 if the second is a prerequisite of the first or else 0."""

Matrix = NDArray[np.floating]
"""A value for each pair: the row is the concept and the column its candidate prerequisite."""


@dataclass(frozen=True, eq=False)
class Course:
    """`descriptions` holds anything from a sentence to a page about a concept, and may be empty."""

    concepts: tuple[str, ...]
    descriptions: Mapping[str, str]
    known: tuple[Labelled, ...] = ()

    @classmethod
    def from_edges(cls, concepts: Sequence[str], descriptions: Mapping[str, str], edges: Iterable[Pair]) -> Self:
        """Label every pair from a complete list of direct prerequisites: a prerequisite's prerequisite is one too."""
        implied = nx.transitive_closure(nx.DiGraph(list(edges)))
        known = tuple((*pair, int(implied.has_edge(*pair))) for pair in permutations(concepts, 2))
        return cls(tuple(concepts), descriptions, known)

    @property
    def texts(self) -> list[str]:
        """Each concept's description, or an empty text."""
        return [self.descriptions.get(concept, "") for concept in self.concepts]

    def places(self, pairs: Sequence[Pair | Labelled]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and the columns of these pairs in a `Matrix`."""
        place = {concept: number for number, concept in enumerate(self.concepts)}
        rows, columns = np.array([(place[pair[0]], place[pair[1]]) for pair in pairs], dtype=np.intp).reshape(-1, 2).T
        return rows, columns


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
    return random.permutation(200)[folds(rows, 200, random.randint(2**31))] / 200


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
        courses[subject] = Course.from_edges(list(descriptions), descriptions, edges)
    return courses
