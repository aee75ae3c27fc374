"""One round of tagging: from the user's tagged rows to tags for the rest, with what helps to check them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conceptlink.bank import Bank, Labels
from conceptlink.course.checking import Estimate, confidence, cross_validate, far_from_the_syllabus, order_to_check
from conceptlink.linking.fast import Fast
from conceptlink.linking.linker import Linker, Scores
from conceptlink.linking.probabilities import expects_none, limited

Rows = NDArray[np.intp]
STRAYS_SHARE = 0.5
"""Of its confidence, which an exercise keeps if it seems to fit no concept. That is often a false alarm."""


@dataclass
class Prediction:
    """Each array has a row for each exercise that was asked about."""

    tagger: Linker
    scores: Scores
    labels: Labels
    confidence: NDArray[np.floating]
    """Calibrated on the user's rows if there is an `estimate`. Otherwise it only ranks."""
    next: Rows
    """1 for the row whose checking teaches most."""
    fits_nothing: NDArray[np.bool_]
    estimate: Estimate | None


def predict(
    make: Callable[[], Linker],
    bank: Bank,
    given: Rows,
    asked: Rows,
    typical: NDArray[np.bool_] | None = None,
    allowed: Labels | None = None,
    threshold: float | None = None,
) -> Prediction:
    """Learn from the `given` rows of the bank, and tag those `asked`.

    `typical` says which of the given rows are a fair sample. `allowed` [row of the bank, concept] limits the concepts.
    `threshold` replaces the tagger's own rule.
    """

    def decided(tagger: Linker, rows: Rows) -> tuple[Scores, Labels]:
        scores = tagger.score_matrix(bank.take(rows).texts)
        if allowed is not None:
            scores = limited(scores, allowed[rows]) if tagger.probabilistic else scores * allowed[rows]
        chosen = tagger.decide(scores) if threshold is None else scores >= threshold
        return scores, tagger.with_parents(chosen if allowed is None else chosen & allowed[rows])

    def held_out(taught: Rows, held: Rows, others: Sequence[str]) -> tuple[Scores, Labels]:
        return decided(make().fit(support.take(taught), [*support.take(held).texts, *others]), given[held])

    support, texts = bank.take(given), bank.take(asked).texts
    tagger = make().fit(support, texts)
    scores, labels = decided(tagger, asked)
    sure, held = confidence(scores.astype(float), labels), None
    if texts and typical is not None and not tagger.fine_tuned:
        held = cross_validate(held_out, support, texts, typical)
        sure = held.calibrated(sure) if held else sure
    fast = tagger if isinstance(tagger, Fast) else getattr(tagger, "fast", None)
    strays = np.zeros(len(texts), dtype=bool)
    if fast and texts:
        strays = far_from_the_syllabus(fast, texts, scores) | expects_none(scores)
        sure[strays] *= STRAYS_SHARE
    order = order_to_check(fast, texts, sure) if fast else np.argsort(sure, kind="stable")
    return Prediction(tagger, scores, labels, sure, np.argsort(order) + 1, strays, held.estimate() if held else None)
