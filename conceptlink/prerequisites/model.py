"""conceptlink's own prerequisite model."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.errors import InputError
from conceptlink.prerequisites import graph
from conceptlink.prerequisites.course import Course, Labelled, Matrix, Pair
from conceptlink.prerequisites.evidence import Evidence
from conceptlink.prerequisites.reading import Reading
from conceptlink.prerequisites.weights import Weights, shipped

VERSION = 3
MOST_CONCEPTS = 3000


class PrerequisiteModel:
    """Scores every pair of a course's concepts from their names, their descriptions and the pairs already known.

    `model` is a sentence encoder, by hub name or folder. `weights` replaces the shipped ones.
    """

    def __init__(self, model: str = DEFAULT_MODEL, weights: Weights | None = None) -> None:
        self.model, self.weights = model, weights or shipped()
        self._fitted: tuple[Reading, Evidence, Matrix] | None = None

    def fit(
        self,
        concepts: Iterable[str],
        descriptions: Mapping[str, str] | None = None,
        known: Iterable[Labelled | Pair] | None = None,
    ) -> Self:
        """Read a course. A row of `known` is (concept, prerequisite, 1 or 0); without a label it is a 1."""
        course = _checked(concepts, {} if descriptions is None else descriptions, () if known is None else known)
        reading, evidence = Reading(course, self.model), Evidence(course, course.known)
        log_odds = self.weights.priors[reading.kind](reading.features())
        if course.known:
            if not self.weights.network:
                raise InputError("these weights were trained without the network that reads known pairs")
            # With only a few known pairs the network is noisier than the prior, so it takes over gradually.
            trust = len(course.known) / (len(course.known) + len(course.concepts) / 3)
            log_odds = (1 - trust) * log_odds + trust * self.weights.network(evidence.features(log_odds, reading))
        scores = np.where(evidence.settled, evidence.implied & ~evidence.no, expit(log_odds))
        np.fill_diagonal(scores, 0)
        self._fitted = reading, evidence, scores
        return self

    def scores(self, pairs: Iterable[Pair] | None = None) -> pd.DataFrame:
        """The columns `concept`, `prerequisite` and `score` for these pairs, in order, or for all pairs.

        Above 0.5 means yes, with both answers equally likely beforehand. What the known pairs settle is 1 or 0.
        """
        reading, _, scores = self._state()
        course = reading.course
        if pairs is None:
            rows, columns = np.nonzero(~np.eye(len(scores), dtype=bool))
        else:
            rows, columns = course.places(_rows(pairs, set(course.concepts)))
        names = pd.array(course.concepts)
        return pd.DataFrame({"concept": names[rows], "prerequisite": names[columns], "score": scores[rows, columns]})

    def cutoff(self) -> float:
        """The score that a predicted edge of the map must exceed, given how few of all pairs hold."""
        return graph.cutoff(self._state()[2])

    def concept_map(self) -> nx.DiGraph:
        """The acyclic map, from prerequisite to concept. An edge has a `score`, and a `source`: given or predicted."""
        reading, evidence, scores = self._state()
        return graph.concept_map(reading.course.concepts, scores, reading.similarity, evidence)

    def _state(self) -> tuple[Reading, Evidence, Matrix]:
        if not self._fitted:
            raise InputError("call fit with the course's concepts first")
        return self._fitted


def _checked(concepts: Iterable[str], descriptions: Mapping[str, str], known: Iterable[Sequence[Any]]) -> Course:
    names = tuple(concepts)
    if isinstance(concepts, str) or not names:
        raise InputError("give a list of one or more concepts")
    if len(names) > MOST_CONCEPTS:
        raise InputError(f"there are {len(names):,} concepts, and the limit is {MOST_CONCEPTS:,}: split the course")
    for number, name in enumerate(names, 1):
        if not (isinstance(name, str) and name.strip()):
            raise InputError(f"concept {number} is {name!r}, and a concept needs a name")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the concept {repeated[0]!r} is listed twice")
    if not hasattr(descriptions, "items"):
        raise InputError("give the descriptions as a mapping from a concept to its text")
    listed = set(names)
    texts = {_listed(name, listed): str(text).strip() for name, text in descriptions.items() if not pd.isna(text)}

    rows = tuple(dict.fromkeys(_rows(known, listed)))
    if both := [pair for pair, count in Counter(row[:2] for row in rows).items() if count > 1]:
        raise InputError(f"{both[0][1]!r} is given both as a prerequisite of {both[0][0]!r} and as not one")
    graph.refuse_cycle(nx.DiGraph([(before, concept) for concept, before, label in rows if label]))
    return Course(names, texts, rows)


def _rows(pairs: Iterable[Sequence[Any]], concepts: Collection[str]) -> list[Labelled]:
    rows = []
    for pair in pairs.itertuples(index=False, name=None) if isinstance(pairs, pd.DataFrame) else pairs:
        if isinstance(pair, str) or len(pair) not in (2, 3):
            raise InputError(f"{pair!r} is not a pair: give (concept, prerequisite)")
        concept, prerequisite, label = pair[0], pair[1], pair[2] if len(pair) == 3 else 1
        if label not in (0, 1):
            raise InputError(
                f"the label of ({concept!r}, {prerequisite!r}) is {label!r}, and must be the number 1 or 0"
            )
        rows.append((_listed(concept, concepts), _listed(prerequisite, concepts), int(label)))
    return rows


def _listed(name: str, concepts: Collection[str]) -> str:
    if name not in concepts:
        hint = "".join(f": is it {close!r}?" for close in get_close_matches(str(name), sorted(concepts), 1))
        raise InputError(f"{name!r} is not among the concepts{hint}")
    return name
