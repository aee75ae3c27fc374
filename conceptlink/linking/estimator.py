"""Our taggers as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from conceptlink.bank import Bank, Labels
from conceptlink.errors import InputError
from conceptlink.linking.linker import Linker, linker
from conceptlink.texts import as_texts

Tags = list[str] | None
"""An exercise's concepts. An empty list means that none applies, and None that it is not tagged."""


class NotFitted(NotFittedError, InputError):
    """What scikit-learn expects, and what we promise for any misuse."""


class Tagger(BaseEstimator):
    """Links exercises to concepts, from a few tagged ones, the concepts' names, or both.

    `method` is "fast", "best" or "ptmltc". `concepts` defaults to the tags that `fit` sees, sorted. `descriptions` and
    `parents` map a concept to a text and to its broader topic. `model` is a hub name or folder in place of the default.
    """

    def __init__(
        self,
        method: str = "fast",
        *,
        concepts: Sequence[str] | None = None,
        descriptions: Mapping[str, str] | None = None,
        parents: Mapping[str, str] | None = None,
        model: str | None = None,
    ) -> None:
        self.method, self.model = method, model
        self.concepts, self.descriptions, self.parents = concepts, descriptions, parents

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the texts `X` and their tags `y`. The untagged texts are learned from too, so pass them.

        A row of `y` is a list of concepts, one concept, or None. `y` may also be a frame of 0/1 columns, one a concept.
        """
        texts = as_texts(X)
        tags = _tags_of(X, y) if y is not None else [None] * len(texts)
        concepts = None if self.concepts is None else as_texts(self.concepts)
        tagged = [(text, row) for text, row in zip(texts, tags, strict=True) if row is not None]
        known = {"descriptions": dict(_given(self.descriptions)), "parents": dict(_given(self.parents))}
        support = Bank.from_tags([text for text, _ in tagged], [row for _, row in tagged], concepts, **known)  # type: ignore[arg-type]
        if concepts is not None and (unknown := known["descriptions"].keys() - set(concepts)):
            raise InputError(f"{min(unknown)!r} has a description, but is not among the concepts")
        untagged = [text for text, row in zip(texts, tags, strict=True) if row is None]
        self.linker_ = linker(self.method, **({"model": self.model} if self.model else {})).fit(support, untagged)
        return self

    def predict(self, X: Any) -> list[list[str]]:
        """The names of each text's concepts."""
        return self.fitted().predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """[text, concept]: the probability of each tag, in the order of `classes_`. For "ptmltc", a score."""
        return self.fitted().score_matrix(X)

    def scores(self, X: Any) -> pd.DataFrame:
        """The same as a frame, with a named column for each concept and the index of `X`."""
        return self.fitted().scores(X)

    def labels(self, X: Any) -> Labels:
        """[text, concept]: the predicted tags as a Boolean matrix."""
        return self.fitted().labels(X)

    def score(self, X: Any, y: Any) -> float:
        """Micro F1, from 0 to 1, on the tagged rows. A concept that `fit` never saw counts as missed."""
        rows = [
            (set(ours), set(true))
            for ours, true in zip(self.predict(X), _tags_of(X, y), strict=True)
            if true is not None
        ]
        if not rows:
            raise InputError("there is no tagged row to score")
        total = sum(len(ours) + len(true) for ours, true in rows)
        return 2 * sum(len(ours & true) for ours, true in rows) / total if total else 1.0

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.fitted().concepts, dtype=object)

    @property
    def threshold(self) -> float:
        """The probability that a further concept must reach."""
        return self.fitted().threshold  # type: ignore[attr-defined]

    def fitted(self) -> Linker:
        """The method itself."""
        if not hasattr(self, "linker_"):
            raise NotFitted("call fit first")
        return self.linker_

    @classmethod
    def around(cls, method: str, fitted: Linker) -> Self:
        """The estimator for a method that is fitted already."""
        tagger = cls(method, concepts=fitted.concepts, model=fitted.settings().get("model"))
        tagger.linker_ = fitted
        return tagger

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _given(mapping: Mapping[str, str] | None) -> Iterable[tuple[str, str]]:
    """A Series serves too, and its missing values are skipped."""
    return [] if mapping is None else [(name, text) for name, text in mapping.items() if not pd.isna(text)]


def _tags_of(X: Any, y: Any) -> list[Tags]:
    indexed = pd.Series | pd.DataFrame
    if isinstance(X, indexed) and isinstance(y, indexed) and not X.index.equals(y.index):
        raise InputError("the texts and the tags have different indexes: align them, or give lists")
    if isinstance(y, str | Mapping) or not isinstance(y, Iterable):
        raise InputError(f"give a list with each text's tags, not {type(y).__name__}")
    tags = _from_frame(y) if isinstance(y, pd.DataFrame) else [_row(row, n) for n, row in enumerate(y, 1)]
    if len(tags) != (texts := len(as_texts(X))):
        raise InputError(f"there are {texts} texts and {len(tags)} rows of tags. Give None for an untagged row.")
    return tags


def _from_frame(frame: pd.DataFrame) -> list[Tags]:
    if "concepts" in frame:
        return [_row(row, number) for number, row in enumerate(frame["concepts"], 1)]
    if (frame.isna() | frame.map(lambda cell: np.isscalar(cell) and cell in (0, 1))).all(axis=None):
        names = np.array(as_texts(frame.columns), dtype=object)
        return [None if row.isna().all() else list(names[row.fillna(0) == 1]) for _, row in frame.iterrows()]
    if frame.shape[1] == 1:
        return _from_frame(frame.set_axis(["concepts"], axis=1))
    raise InputError(f"the tags' frame needs a column 'concepts', or only 0/1 columns; it has {list(frame.columns)}")


def _row(row: Any, number: int) -> Tags:
    if isinstance(row, str):
        if ";" in row:
            raise InputError(f"row {number} is tagged {row!r}: give a list, to show whether that is one concept")
        return [row] if row.strip() else None
    if isinstance(row, Iterable) and all(isinstance(name, str) for name in row):
        return [str(name) for name in row]
    if not isinstance(row, Iterable) and pd.isna(row):
        return None
    raise InputError(f"row {number} is tagged {row!r:.60}: give the concepts' names, or None for an untagged row")
