"""The small network that weighs the features. Its weights are learned once, across banks, and shipped as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from conceptlink.errors import InputError
from conceptlink.linking.fast.memory import Features
from conceptlink.linking.fast.space import Matrix

WEIGHTS = Path(__file__).with_name("mixers.json")
FORMAT = 2
BY_FEATURE = ("hidden", "direct")
"""The weights that have a row for each feature."""
PAIRS_AT_ONCE = 4000
"""So many stay in a processor's cache."""
MOST_LOG_ODDS = 15


@dataclass(frozen=True)
class Mixer:
    """It reads the `features` that it was learned with, and ignores any other."""

    features: Sequence[str]
    weights: Mapping[str, Matrix]

    def probabilities(self, features: Features, cardinality: float) -> Matrix:
        """[exercise, concept]: the probability of each tag."""
        if unknown := [name for name in self.features if name not in features]:
            raise InputError(f"the mixer has weights for a feature {unknown[0]!r}, which this conceptlink lacks")
        whole = np.broadcast_arrays(*(features[name] for name in self.features))
        odds = np.empty(whole[0].shape, dtype=np.float32)
        step = max(1, PAIRS_AT_ONCE // whole[0].shape[1])
        for start in range(0, len(odds), step):
            rows = slice(start, start + step)
            odds[rows] = log_odds(self.weights, stack(whole, rows), math.log(cardinality))[0]
        return 1 / (1 + np.exp(-odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)))

    def to_json(self, digits: int = 9) -> dict[str, Any]:
        """Each feature's weights stand under its name."""
        lists = {name: weights.astype(float).round(digits).tolist() for name, weights in self.weights.items()}
        named = {name: {part: lists[part][row] for part in BY_FEATURE} for row, name in enumerate(self.features)}
        return {"features": named} | {name: values for name, values in lists.items() if name not in BY_FEATURE}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        lists = {name: values for name, values in stored.items() if name != "features"}
        lists |= {part: [feature[part] for feature in stored["features"].values()] for part in BY_FEATURE}
        return cls(list(stored["features"]), {name: np.array(values, np.float32) for name, values in lists.items()})


@cache
def shipped_mixers() -> list[Mixer]:
    """One for each round. In a checkout, `python -m lib.study.mixers` learns them again."""
    return [Mixer.from_json(mixer) for mixer in json.loads(WEIGHTS.read_bytes())["rounds"]]


def stack(features: Sequence[Matrix], rows: slice) -> Matrix:
    """These rows of features of one shape, as an array [exercise, concept, feature]."""
    return np.moveaxis(np.stack([feature[rows] for feature in features], dtype=np.float32), 0, -1)


def log_odds(weights: Mapping[str, Any], stacked: Any, log_cardinality: float, xp: Any = np) -> tuple[Any, Any]:
    """From [exercise, concept, feature]: the log-odds of each tag, and each concept's log share of its exercise.

    The concepts first compete for the exercise through a softmax. A second layer then turns a share into a probability,
    given how many concepts the bank's exercises have. `xp` is NumPy, or torch while the weights are learned.
    Divisors bring that layer's inputs to about the size of 1.
    """
    hidden = (stacked @ weights["hidden"] + weights["hidden_bias"]).clip(0)
    outputs = hidden @ weights["output"] + stacked @ weights["direct"]
    merit, remark = outputs[..., 0], outputs[..., 1]  # for the softmax, and for the second layer
    behind_top = merit - xp.amax(merit, 1)[:, None]
    log_top_share = -xp.log(xp.exp(behind_top).sum(1))[:, None]
    log_share = behind_top + log_top_share
    share, everywhere = xp.exp(log_share), xp.ones_like(log_share)
    entropy = -(share * log_share).sum(1)[:, None]
    context = [everywhere * value for value in (log_top_share, entropy / 2, log_cardinality)]
    standing = xp.stack([log_share / 3, share, behind_top / 3, remark, *context], -1)
    correction = (standing @ weights["calibration"] + weights["calibration_bias"]).clip(0) @ weights["correction"]
    return log_share + log_cardinality + 3 * correction, log_share
