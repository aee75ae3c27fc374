"""One-vs-rest logistic regression on TF-IDF of the character n-grams that `fast` counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from conceptlink.bank import Bank, Labels
from conceptlink.errors import InputError
from conceptlink.linking.fast.ngrams import VERSION, count_ngrams, spaced
from lib.baselines.one_vs_rest import OneVsRest


@dataclass
class Tfidf(OneVsRest):
    """It learns from the tagged exercises alone. The untagged ones only show how rare an n-gram is."""

    def versions(self) -> dict[str, int]:
        return super().versions() | {"ngrams": VERSION}

    def _examples(self, support: Bank, untagged: Sequence[str]) -> tuple[sparse.csr_array, Labels]:
        if not len(support):
            raise InputError("tfidf needs tagged exercises")
        counts = count_ngrams([spaced(text) for text in [*support.texts, *untagged]])
        self.ngrams = np.unique(counts[: len(support)].indices)
        self.weights = TfidfTransformer(sublinear_tf=True).fit(counts[:, self.ngrams])
        return self._features(list(support.texts)), support.labels

    def _features(self, texts: list[str]) -> sparse.csr_array:
        return self.weights.transform(count_ngrams([spaced(text) for text in texts])[:, self.ngrams])


LINKER = Tfidf
