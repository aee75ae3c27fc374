"""Texts as vectors: TF-IDF of character n-grams for their wording, and a sentence embedding for their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from conceptlink.bank import Bank
from conceptlink.encoder import Encoder
from conceptlink.linking.fast.ngrams import count_ngrams, spaced

Matrix = NDArray[np.float32]
WORDING_SHARE = 0.6
MOST_DENSE_COLUMNS = 2000


@dataclass
class Points:
    """Texts in a `Space`, one row each."""

    wording: sparse.csr_array
    meaning: Matrix

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Points":
        return Points(self.wording[rows], self.meaning[rows])

    def cosines(self, others: "Points") -> tuple[Matrix, Matrix]:
        """Of wording and of meaning, with a row for each of `others` and a column for each of these."""
        common, dense, rare = self._split
        wording = others.wording[:, common].toarray() @ dense + (others.wording @ rare).toarray()
        return wording, others.meaning @ self.meaning.T

    @cached_property
    def _split(self) -> tuple[NDArray[np.intp], Matrix, sparse.csr_array]:
        """A few common n-grams are most of the work of a sparse product, and a dense one does it far sooner."""
        uses = np.bincount(self.wording.indices, minlength=self.wording.shape[1])
        common = np.flatnonzero(uses > len(self) / 40)
        common = common[np.argsort(-uses[common], kind="stable")[:MOST_DENSE_COLUMNS]]
        rare = self.wording.copy()
        rare.data[np.isin(rare.indices, common)] = 0
        rare.eliminate_zeros()
        return common, self.wording[:, common].toarray().T, rare.T.tocsr()


def blend(wording: Matrix, meaning: Matrix) -> Matrix:
    """The one similarity of two texts."""
    return WORDING_SHARE * wording + (1 - WORDING_SHARE) * meaning


@dataclass
class Space:
    """What one bank's texts have in common, so that it can be discounted."""

    model: str
    ngrams: NDArray[np.integer]
    """The hashes of the bank's n-grams, sorted."""
    idf: Matrix
    centre: Matrix
    stretch: Matrix
    """Lengthens the directions in which the bank varies most, which are its topics."""

    @classmethod
    def fit(cls, model: str, exercises: Sequence[str], support: Bank) -> tuple[Self, Points]:
        """The space, and in it the exercises, then the name of each concept, then each description."""
        names, descriptions = list(support.concepts), list(described(support).values())
        counts = count_ngrams([spaced(text) for text in [*exercises, *names, *descriptions]])
        ngrams, uses = np.unique(counts.indices, return_counts=True)
        idf = np.log((counts.shape[0] + 1) / np.append(uses, 1)).astype(np.float32)  # the last is for any new n-gram

        vectors = Encoder(model).encode([*exercises, *(f"A question about {name}" for name in names), *descriptions])
        centre = vectors.sum(axis=0) / (len(vectors) + 2)
        kinds = np.split(vectors - centre, [len(exercises), len(exercises) + len(names)])
        # All names resemble each other more than any exercise, and so do all descriptions.
        centred = np.vstack([kinds[0], *(kind - kind.sum(axis=0) / (len(kind) + 3) for kind in kinds[1:])])
        variances, directions = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        stretch = (directions * (variances + variances.mean()) ** 0.2).astype(np.float32)
        space = cls(model, ngrams, idf, centre, stretch)
        return space, space._points(counts, centred)

    def place(self, texts: Sequence[str]) -> Points:
        """Further exercises."""
        counts = count_ngrams([spaced(text) for text in texts])
        return self._points(counts, Encoder(self.model).encode(texts) - self.centre)

    def _points(self, counts: sparse.csr_array, centred: Matrix) -> Points:
        columns = np.searchsorted(self.ngrams, counts.indices).astype(np.int32)
        known = np.append(self.ngrams, -1)[columns] == counts.indices
        weights = (1 + np.log(counts.data)) * self.idf[np.where(known, columns, -1)]
        rows = np.repeat(np.arange(len(centred), dtype=np.int32), np.diff(counts.indptr))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        shape = len(centred), len(self.ngrams)
        meaning = centred @ self.stretch
        return Points(
            sparse.csr_array((weights[known], (rows[known], columns[known])), shape=shape),
            meaning / np.linalg.norm(meaning, axis=1, keepdims=True),
        )


def described(bank: Bank) -> dict[str, str]:
    """The text "name: description" for each concept that has a description."""
    descriptions = {name: bank.descriptions.get(name, "").strip() for name in bank.concepts}
    return {name: f"{name}: {description}" for name, description in descriptions.items() if description}
