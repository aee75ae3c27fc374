"""Working with scores that are probabilities: arrays [exercise, concept] whose rows need not sum to 1."""

import numpy as np
from numpy.typing import NDArray

from conceptlink.bank import Labels
from conceptlink.linking.linker import Scores

USUAL_THRESHOLD, PRIOR_EXERCISES = 0.33, 10
FEWEST_EXPECTED = 0.5
WIDEST_SHIFT, BISECTIONS = 128, 28
"""Of log-odds."""


def f1_threshold(probabilities: Scores) -> float:
    """The threshold of highest expected micro F1, which for calibrated probabilities is half of that F1.

    With few exercises it tends to the usual one.
    """
    correct = np.sort(probabilities, axis=None)[::-1].cumsum(dtype=np.float64)
    half_f1 = (correct / (np.arange(1, len(correct) + 1) + probabilities.sum(dtype=np.float64))).max(initial=0)
    exercises = len(probabilities)
    return float((exercises * half_f1 + PRIOR_EXERCISES * USUAL_THRESHOLD) / (exercises + PRIOR_EXERCISES))


def expects_none(probabilities: Scores) -> NDArray[np.bool_]:
    """For each exercise, whether the number of its concepts is expected to be nearer to 0 than to 1."""
    return probabilities.sum(axis=1) < FEWEST_EXPECTED


def log_odds(probabilities: Scores) -> Scores:
    with np.errstate(divide="ignore"):
        return np.log(probabilities, dtype=float) - np.log1p(-probabilities, dtype=float)


def from_log_odds(odds: Scores) -> Scores:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-odds))


def with_sums_of(probabilities: Scores, odds: Scores) -> Scores:
    """Probabilities from these log-odds, each row shifted until it expects as many concepts as it did."""
    totals = probabilities.sum(axis=1, keepdims=True)
    shift = np.zeros_like(totals, dtype=float)
    for step in WIDEST_SHIFT * 0.5 ** np.arange(1, BISECTIONS + 1):
        shift += step * np.sign(totals - from_log_odds(odds + shift).sum(axis=1, keepdims=True))
    return from_log_odds(odds + shift).astype(np.float32)


def limited(probabilities: Scores, allowed: Labels) -> Scores:
    """Hand what the other concepts had to the `allowed` ones, as a posterior does.

    Concepts compete for an exercise, so each allowed one grows in proportion, as far as a probability can.
    """
    kept = np.where(allowed, probabilities, 0)
    growth = probabilities.sum(axis=1, keepdims=True) / kept.sum(axis=1, keepdims=True).clip(1e-12)
    grown = kept * growth
    return (grown / grown.max(axis=1, keepdims=True, initial=1)).astype(np.float32)
