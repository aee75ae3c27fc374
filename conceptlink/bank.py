"""A bank: exercises, concepts, and which exercise tests which concept."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from conceptlink.errors import InputError
from conceptlink.texts import as_texts

Labels = NDArray[np.bool_]
"""One row an exercise, one column a concept."""


@dataclass(frozen=True, eq=False)
class Bank:
    """Tagged exercises. A row of `labels` with no concept means that none applies."""

    texts: tuple[str, ...]
    concepts: tuple[str, ...]
    labels: Labels
    descriptions: Mapping[str, str] = field(default_factory=dict)
    edges: tuple[tuple[str, str], ...] = ()
    """Pairs (concept, its prerequisite or its parent), where the source has them."""
    parents: Mapping[str, str] = field(default_factory=dict)
    """The broader topic of each concept that has one. A parent need not be a concept, and may have a parent itself."""

    def __post_init__(self) -> None:
        if self.labels.shape != (len(self.texts), len(self.concepts)):
            raise InputError(f"labels of shape {self.labels.shape} do not fit {self!r}")
        if repeated := [concept for concept, count in Counter(self.concepts).items() if count > 1]:
            raise InputError(f"the concept {repeated[0]!r} is listed twice")

    @classmethod
    def from_tags(
        cls,
        texts: Sequence[str],
        tags: Sequence[Collection[str]],
        concepts: Sequence[str] | None = None,
        descriptions: Mapping[str, str] | None = None,
        edges: Sequence[tuple[str, str]] = (),
        parents: Mapping[str, str] | None = None,
    ) -> Self:
        """Build a bank from each exercise's concept names. `concepts` defaults to all the names, sorted."""
        texts = as_texts(texts)
        if any(isinstance(row, str) for row in tags):
            raise InputError("give each exercise a list of concepts, such as ['stack'], not a string")
        names = tuple(sorted({tag for row in tags for tag in row}) if concepts is None else concepts)
        column = {name: j for j, name in enumerate(names)}
        labels = np.zeros((len(tags), len(names)), dtype=bool)
        for i, row in enumerate(tags):
            if unknown := [tag for tag in row if tag not in column]:
                raise InputError(f"exercise {i + 1} is tagged {unknown[0]!r}, which is not among the concepts")
            labels[i, [column[tag] for tag in row]] = True
        return cls(tuple(texts), names, labels, dict(descriptions or {}), tuple(edges), dict(parents or {}))

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Bank of {len(self)} exercises and {len(self.concepts)} concepts>"

    @property
    def tags(self) -> list[list[str]]:
        """Each exercise's concept names."""
        return [[self.concepts[j] for j in np.flatnonzero(row)] for row in self.labels]

    def ancestors(self, concept: str) -> list[str]:
        """Its parent, that one's parent, and so on."""
        line = [concept]
        while (parent := self.parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return line[1:]

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> Self:
        """These exercises, with all the concepts."""
        rows = np.asarray(rows, dtype=int)
        return replace(self, texts=tuple(self.texts[i] for i in rows), labels=self.labels[rows])

    def about(self, concepts: Sequence[str]) -> Self:
        """These concepts, with the exercises that test one of them."""
        kept = set(concepts)
        if unknown := kept - set(self.concepts):
            raise InputError(f"{min(unknown)!r} is not among the concepts")
        narrowed = replace(
            self,
            concepts=tuple(concepts),
            labels=self.labels[:, [self.concepts.index(concept) for concept in concepts]],
            descriptions={concept: text for concept, text in self.descriptions.items() if concept in kept},
            edges=tuple(edge for edge in self.edges if kept.issuperset(edge)),
        )
        return narrowed.take(np.flatnonzero(narrowed.labels.any(axis=1)))
