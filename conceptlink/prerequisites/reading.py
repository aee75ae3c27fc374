"""What names and descriptions say about each pair, before any label is seen.

Every feature is standardised within the course, so the weights carry over to other subjects, languages and encoders.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer

from conceptlink.encoder import Encoder
from conceptlink.prerequisites.course import Course, Matrix, labels, syllabi
from conceptlink.prerequisites.mentions import bare, first_mentions, stems

OPENING_CHARACTERS = 450
OPENING_WORDS = 40
PAGE_WORDS = 100
CONTRASTS = {
    "basic": (
        [
            "a basic, elementary notion",
            "fundamental concept",
            "introduction: first definitions",
            "foundations and basics",
        ],
        [
            "an advanced, specialised technique",
            "a sophisticated method",
            "advanced topics",
            "a special case or application",
        ],
    ),
    "thing": (
        ["quantity", "property", "value", "object", "element", "unit", "concept"],
        ["algorithm", "method", "theorem", "technique", "device", "law", "application", "model"],
    ),
    "pure": (["mathematics", "elementary mathematics"], ["technology", "engineering applications"]),
}
"""Phrases for what tends to be learned early, and for what tends to be learned late."""


class Reading:
    """A course's texts, read once."""

    def __init__(self, course: Course, model: str) -> None:
        self.course, self.encoder = course, Encoder(model)
        self.names = [stems(bare(concept)) for concept in course.concepts]
        self.words = [stems(text) for text in course.texts]
        self.documents = [name + words for name, words in zip(self.names, self.words, strict=True)]
        self.kind = "pages" if np.median([len(words) for words in self.words]) >= PAGE_WORDS else "brief"
        self.vectors = embed(course, self.encoder)
        directions = _directions(self.vectors)
        self.similarity = directions @ directions.T
        self.neighbours = neighbours(self.similarity)

    def features(self) -> Iterator[tuple[str, Matrix]]:
        """Each feature with its name, "group: what". They are made one at a time, since each is quadratic."""
        for name, matrix in self._features():
            yield name, standardised(matrix).clip(-4, 4)

    def _features(self) -> Iterator[tuple[str, Matrix]]:
        first = first_mentions(self.names, self.words)
        named = 1 / (1 + first / 20)
        inside = np.isfinite(first_mentions(self.names, self.names)).astype(float)
        for name, values in self._traits(first, named, inside).items():
            rank = _ranks(values)
            yield name, rank - rank[:, None]
            if not name.startswith("names"):
                # A whole topic can lie above another, although neither's pages mention the other's concepts.
                around = self.neighbours @ rank
                yield f"topic: {name.partition(': ')[2]}", around - around[:, None]
            if name.endswith(("syllabus", "mentioning")):
                yield f"{name}, both", rank + rank[:, None]
        yield "mentions: the candidate names few", np.broadcast_to(_ranks(-named.sum(axis=1)), named.shape)

        for name, matrix in {
            "named early": named,
            "named by neighbours": self.neighbours @ named,
            "its neighbours named": named @ self.neighbours.T,
        }.items():
            yield f"mentions: {name}", matrix - matrix.T
            yield f"mentions: {name}, either way", matrix + matrix.T
        step = named / np.maximum(named.sum(axis=1, keepdims=True), 0.3)
        reached = np.log1p(len(step) * step @ (step + step @ step))
        yield "mentions: reached in two or three steps", reached - reached.T
        yield "names: inside the name", inside - inside.T
        yield "similarity: embeddings", self.similarity
        tfidf = TfidfVectorizer(analyzer=lambda words: words or [""], sublinear_tf=True).fit_transform(self.documents)
        yield "similarity: words", np.sqrt((tfidf @ tfidf.T).toarray())

    def _traits(self, first: Matrix, named: Matrix, inside: Matrix) -> dict[str, np.ndarray]:
        """Signs that a concept comes early: the higher, the earlier."""
        spread, mentioned = Counter(word for words in self.documents for word in set(words)), np.isfinite(first)
        traits = {
            "mentions: more mentioned than mentioning": (mentioned.sum(axis=0) + 1) / (mentioned.sum(axis=1) + 1),
            "mentions: PageRank": _pagerank(named),
            "mentions: opens with few concepts": -(first < OPENING_WORDS).sum(axis=1),
            "mentions: name in common words": np.array(
                [min(map(spread.__getitem__, n), default=0) for n in self.names]
            ),
            "names: part of other names": inside.sum(axis=0),
            "names: holds few other names": -inside.sum(axis=1),
            "meaning: central": self.vectors @ self.vectors.mean(axis=0),
        }
        for name, (early, late) in CONTRASTS.items():
            axis = self.encoder.encode(early).mean(axis=0) - self.encoder.encode(late).mean(axis=0)
            traits[f"meaning: {name}"] = self.vectors @ axis
        if self.kind == "brief":  # it is learned from sentences, and does not carry over to pages
            traits["meaning: early in a syllabus"] = _directions(self.vectors) @ self._early()
        return traits

    def _early(self) -> Matrix:
        """The direction in which embeddings run from late to early in the syllabi, by ridge regression.

        It is found afresh so that it fits any encoder. A syllabus is left out when it is itself being read.
        """
        vectors, earliness = [], []
        for syllabus in syllabi().values():
            if syllabus.concepts != self.course.concepts:
                (rows, columns), needed = syllabus.places(syllabus.known), labels(syllabus.known)
                for view in (syllabus, Course(syllabus.concepts, {})):
                    vectors.append(_directions(embed(view, self.encoder)))
                    earliness.append(_ranks(np.bincount(columns, needed) - np.bincount(rows, needed)))
        x, y = np.vstack(vectors), np.concatenate(earliness)
        return np.linalg.solve(x.T @ x + 20 * np.eye(x.shape[1]), x.T @ y)


def embed(course: Course, encoder: Encoder) -> Matrix:
    """A vector for each concept, from its name and the opening of its description."""
    pairs = zip(course.concepts, course.texts, strict=True)
    texts = [f"{name}: {text[:OPENING_CHARACTERS]}" if text else bare(name).lower() for name, text in pairs]
    vectors = encoder.encode(texts).astype(float)
    # A lone name and a sentence differ whatever they mean, so where both occur most of that difference is removed.
    described, offsets = np.array([bool(text) for text in course.texts]), vectors - vectors.mean(axis=0)
    for group in (described, ~described):
        vectors[group] -= offsets[group].sum(axis=0) / (group.sum() + 2)
    return vectors


def neighbours(similarity: Matrix) -> Matrix:
    """Rows that sum to 1 and favour the other concepts most like each."""
    return softmax(8 * similarity - 1000 * np.eye(len(similarity)), axis=1)


def standardised(matrix: Matrix) -> Matrix:
    """Mean 0 and deviation 1 over the pairs of different concepts; all 0 if they do not vary."""
    pairs = matrix[~np.eye(len(matrix), dtype=bool)]
    return (matrix - pairs.mean()) / pairs.std() if pairs.size and pairs.std() > 1e-9 else np.zeros(matrix.shape)


def _directions(vectors: Matrix) -> Matrix:
    centred = vectors - vectors.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)


def _pagerank(links: Matrix) -> Matrix:
    """PageRank, up to a constant factor."""
    steps = links / np.maximum(links.sum(axis=1, keepdims=True), 1e-9)
    return np.linalg.solve(np.eye(len(links)) - 0.85 * steps.T, np.ones(len(links)))


def _ranks(values: np.ndarray) -> Matrix:
    """Ranks, evenly spread between -1 and 1."""
    return (2 * rankdata(np.round(values, 9)) - 1) / len(values) - 1
