"""The chance that a pair is a direct edge of the map: the two are close, and the candidate comes first."""

from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer

from conceptlink.prerequisites.course import Features, Matrix
from conceptlink.prerequisites.reading import OPENING_CHARACTERS, Reading, ranks

# What each adds to the cosine of two concepts' embeddings, to rank a concept's neighbours.
WORDS, LETTERS, MENTION, SAME_UNIT = 0.25, 0.25, 0.2, 0.3
NGRAM = 4
"""Runs of this many letters match inflected and compound words, in any language."""


class Neighbourhood:
    """How close each two concepts of a course are, and the features of a direct edge between them."""

    def __init__(self, reading: Reading) -> None:
        self.reading, course = reading, reading.course
        units = np.array([course.units.get(concept, "") for concept in course.concepts], dtype=object)
        self.closeness = (
            reading.similarity
            + WORDS * reading.shared_words
            + LETTERS * self.shared_letters
            + MENTION * np.maximum(reading.named, reading.named.T)
            + SAME_UNIT * ((units[:, None] == units) & (units != ""))
        )
        np.fill_diagonal(self.closeness, -np.inf)
        self.nearest = np.argsort(-self.closeness, axis=1, kind="stable")  # each row: the others, closest first
        # A glossary defines its terms by earlier ones. Where few texts name another concept, a mention says little.
        self.named = reading.named * reading.named.any(axis=1).mean()

    @cached_property
    def shared_letters(self) -> Matrix:
        """The root of the TF-IDF cosine of two concepts' runs of letters."""
        course = self.reading.course
        texts = [
            f"{name} {text[:OPENING_CHARACTERS]}" for name, text in zip(course.concepts, course.texts, strict=True)
        ]
        tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(NGRAM, NGRAM), sublinear_tf=True).fit_transform(texts)
        return np.sqrt((tfidf @ tfidf.T).toarray())

    def direction_features(self, axis: np.ndarray) -> Features:
        """Signs that the candidate comes first. Each changes its sign with the pair's direction.

        `axis` is (dimensions,), and points from the embeddings of late concepts to those of early ones.
        """
        reading = self.reading
        early = reading.centred @ axis
        early = early / max(early.std(), 1e-9)
        traits = reading.traits | {
            "meaning: early in a curriculum": early,
            "topic: early in a curriculum": reading.neighbours @ early,
            "length: short description": ranks(np.array([-len(text) for text in reading.course.texts])),
            "length: short name": ranks(np.array([-len(name) for name in reading.course.concepts])),
        }
        traits.setdefault("meaning: early in a syllabus", np.zeros(len(early)))  # pages are read without it
        for name, values in traits.items():
            yield name, values - values[:, None]
        # A basic concept is among the nearest of many others, which cannot all be among its own nearest.
        rank = self.rivals(np.ones_like(self.closeness))
        yield "similarity: rank among the other's neighbours", rank - rank.T
        yield "mentions: named early", self.named - self.named.T

    def edge_features(self, direction: Matrix, positions: np.ndarray) -> Features:
        """`direction` is the log-odds that the candidate comes first. `positions` overrule it, where they differ."""
        reading, gap = self.reading, positions[:, None] - positions
        earlier, tied = gap > 0, gap == 0
        first = np.where(earlier, 1, np.where(gap < 0, 0, expit(direction)))
        yield "similarity: embeddings", reading.similarity
        yield "similarity: words", reading.shared_words
        yield "similarity: letters", self.shared_letters
        yield "mentions: named early", self.named
        yield "rivals: closer to the concept, and before it", self.rivals(first)
        yield "rivals: closer to the candidate, and after it", self.rivals(first.T).T
        yield "direction: where the order does not tell", log_expit(direction) * ~earlier
        yield "direction: where the order tells", log_expit(direction) * earlier
        yield "order: earlier", earlier * 1.0
        yield "order: tied", tied * 1.0

        # In a syllabus of single steps, the one just before is the likeliest. Among grades it is much less so.
        placed = positions[~np.isnan(positions)]
        fineness = len(np.unique(placed)) / max(len(placed), 1)
        start, end = (rankdata(positions, method, nan_policy="omit") for method in ("min", "max"))
        between = np.where(earlier, start[:, None] - end - 1, 0)
        yield "order: share of the course between", between / len(positions)
        yield "order: earlier, in single steps", fineness * earlier
        yield "order: concepts between, in single steps", fineness * np.log1p(between)

    def rivals(self, counted: Matrix) -> Matrix:
        """log(1 + the sum of `counted` over the concepts that are closer to the row's than the column's is)."""
        in_turn = np.take_along_axis(counted, self.nearest, axis=1)
        totals = np.empty_like(in_turn)
        np.put_along_axis(totals, self.nearest, in_turn.cumsum(axis=1) - in_turn, axis=1)
        return np.log1p(totals)
