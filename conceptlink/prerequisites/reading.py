"""What names and descriptions say about each pair, before any label is seen.

Every feature is standardised within the course, so the weights carry over to other subjects, languages and encoders.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from zlib import crc32

import numpy as np
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer

from conceptlink.encoder import Encoder
from conceptlink.prerequisites.course import Course, Features, Matrix, labels, syllabi
from conceptlink.prerequisites.mentions import bare, first_mentions, stems

OPENING_CHARACTERS = 450
"""The encoder reads this much of a text: about one window of its tokens."""
OPENING_WORDS = 40
"""About a page's first sentence."""
PAGE_WORDS = 100
"""From this median length on, a course's descriptions count as pages."""
HALF_WEIGHT_WORDS = 20
"""A mention after this many words counts half as much as one at the start."""
LEAST_MENTIONS = 0.3
"""A text whose mentions weigh less than this in all passes on only part of a random walk."""
MOST_DEVIATIONS = 4
"""Features are clipped here, so that no rare value outweighs the rest."""
SHARPNESS = 8
"""The inverse temperature of the softmax that turns cosines into a concept's neighbours."""
DAMPING = 0.85
"""PageRank's usual damping factor."""
RIDGE = 20
"""The penalty of the regression from embeddings to a place in a syllabus."""
EXERCISES_WEIGHT = 2
"""How much the mean embedding of a concept's exercises counts beside that of its own text."""
MOST_EXERCISES = 20
"""A concept's exercises beyond this many hardly move their mean, and are not read."""
BRIEF_ONLY = ("meaning: early in a syllabus", "topic: early in a syllabus", "meaning: early in a syllabus, both")
"""The features that pages go without: they are learned from sentences, and do not carry over."""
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

        self.vectors = embed(course, self.encoder)  # (concepts, dimensions)
        self.centred = centred(self.vectors)
        self.similarity = self.centred @ self.centred.T
        self.neighbours = neighbours(self.similarity)

        self.first_mention = first_mentions(self.names, self.words)
        self.named = 1 / (1 + self.first_mention / HALF_WEIGHT_WORDS)
        self.inside = np.isfinite(first_mentions(self.names, self.names)).astype(float)

    def features(self) -> Features:
        """Each feature with its name, "group: what"."""
        for name, matrix in self._features():
            yield name, standardised(matrix).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)

    @cached_property
    def shared_words(self) -> Matrix:
        """The root of the TF-IDF cosine of two concepts' names and descriptions."""
        tfidf = TfidfVectorizer(analyzer=lambda words: words or [""], sublinear_tf=True).fit_transform(self.documents)
        return np.sqrt((tfidf @ tfidf.T).toarray())

    def _features(self) -> Features:
        named = self.named
        for name, rank in self.traits.items():
            yield name, rank - rank[:, None]
            if not name.startswith("names"):
                # A whole topic can lie above another, although neither's pages mention the other's concepts.
                around = self.neighbours @ rank
                yield f"topic: {name.partition(': ')[2]}", around - around[:, None]
            if name.endswith(("syllabus", "mentioning")):
                yield f"{name}, both", rank + rank[:, None]
        yield "mentions: the candidate names few", np.broadcast_to(ranks(-named.sum(axis=1)), named.shape)

        for name, matrix in {
            "named early": named,
            "named by neighbours": self.neighbours @ named,
            "its neighbours named": named @ self.neighbours.T,
        }.items():
            yield f"mentions: {name}", matrix - matrix.T
            yield f"mentions: {name}, either way", matrix + matrix.T
        step = named / np.maximum(named.sum(axis=1, keepdims=True), LEAST_MENTIONS)
        reached = np.log1p(len(step) * step @ (step + step @ step))
        yield "mentions: reached in two or three steps", reached - reached.T
        yield "names: inside the name", self.inside - self.inside.T
        yield "similarity: embeddings", self.similarity
        yield "similarity: words", self.shared_words

    @cached_property
    def traits(self) -> dict[str, np.ndarray]:
        """Signs that a concept comes early, each as (concepts,) ranks: the higher, the earlier."""
        first, named, inside = self.first_mention, self.named, self.inside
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
        if self.kind == "brief":
            traits["meaning: early in a syllabus"] = self.centred @ self._early()
        return {name: ranks(values) for name, values in traits.items()}

    def _early(self) -> Matrix:
        """The direction in which embeddings run from late to early in the syllabi, by ridge regression.

        It is found afresh so that it fits any encoder. A syllabus is left out when it is itself being read.
        """
        vectors, earliness = [], []
        for syllabus in syllabi().values():
            if syllabus.concepts != self.course.concepts:
                (rows, columns), needed = syllabus.places(syllabus.known), labels(syllabus.known)
                for view in (syllabus, Course(syllabus.concepts, {})):
                    vectors.append(centred(embed(view, self.encoder)))
                    earliness.append(ranks(np.bincount(columns, needed) - np.bincount(rows, needed)))
        x, y = np.vstack(vectors), np.concatenate(earliness)
        return np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ y)


def embed(course: Course, encoder: Encoder) -> Matrix:
    """A vector for each concept, from its name, the opening of its description, and its exercises."""
    pairs = zip(course.concepts, course.texts, strict=True)
    texts = [f"{name}: {text[:OPENING_CHARACTERS]}" if text else bare(name).lower() for name, text in pairs]
    vectors = encoder.encode(texts).astype(float)
    # A lone name and a sentence differ whatever they mean, so where both occur most of that difference is removed.
    described, offsets = np.array([bool(text) for text in course.texts]), vectors - vectors.mean(axis=0)
    for group in (described, ~described):
        vectors[group] -= offsets[group].sum(axis=0) / (group.sum() + 2)
    if tested := [number for number, concept in enumerate(course.concepts) if course.exercises.get(concept)]:
        means = _exercise_means([course.exercises[course.concepts[number]] for number in tested], encoder)
        vectors[tested] += EXERCISES_WEIGHT * (means - means.mean(axis=0))
    return vectors


def _exercise_means(exercises: Sequence[Sequence[str]], encoder: Encoder) -> Matrix:
    """The mean embedding of each list of texts, from a sample that does not depend on the bank's order."""
    openings = [
        [text[:OPENING_CHARACTERS] for text in sorted(texts, key=_shuffled)[:MOST_EXERCISES]] for texts in exercises
    ]
    vectors = encoder.encode([text for texts in openings for text in texts])
    ends = np.cumsum([len(texts) for texts in openings])
    return np.array([own.mean(axis=0) for own in np.split(vectors, ends[:-1])])


def _shuffled(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def neighbours(similarity: Matrix) -> Matrix:
    """Rows that sum to 1 and favour the other concepts most like each."""
    not_itself = -1000 * np.eye(len(similarity))  # finite, so that a lone concept's row still sums to 1
    return softmax(SHARPNESS * similarity + not_itself, axis=1)


def standardised(matrix: Matrix) -> Matrix:
    """Mean 0 and deviation 1 over the pairs of different concepts; all 0 if they do not vary."""
    pairs = matrix[~np.eye(len(matrix), dtype=bool)]
    deviation = pairs.std() if pairs.size else 0
    return (matrix - pairs.mean()) / deviation if deviation > 1e-9 else np.zeros(matrix.shape)


def centred(vectors: Matrix) -> Matrix:
    """Unit vectors from the rows' mean to each row."""
    offsets = vectors - vectors.mean(axis=0)
    return offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-9)


def _pagerank(links: Matrix) -> Matrix:
    """PageRank, up to a constant factor."""
    steps = links / np.maximum(links.sum(axis=1, keepdims=True), 1e-9)
    return np.linalg.solve(np.eye(len(links)) - DAMPING * steps.T, np.ones(len(links)))


def ranks(values: np.ndarray) -> Matrix:
    """Ranks, evenly spread between -1 and 1."""
    return (2 * rankdata(np.round(values, 9)) - 1) / len(values) - 1
