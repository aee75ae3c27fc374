"""The small network that weighs the evidence. Its weights are learned once, across banks, and shipped as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from conceptlink.linking.fast.space import Matrix

WEIGHTS = Path(__file__).with_name("mixers.json")
FORMAT = 1
PAIRS_AT_ONCE = 20_000
MOST_LOG_ODDS = 15

Mixer = Mapping[str, Any]


def log_odds(mixer: Mixer, evidence: Any, log_cardinality: float, xp: Any = np) -> tuple[Any, Any]:
    """From evidence [exercise, concept, kind]: the log-odds of each tag, and each concept's log share of its exercise.

    The concepts first compete for the exercise through a softmax. A second layer then turns a share into a probability,
    given how many concepts the bank's exercises have. `xp` is NumPy, or torch while the weights are learned.
    """
    hidden = (evidence @ mixer["hidden"] + mixer["hidden_bias"]).clip(0)
    outputs = hidden @ mixer["output"] + evidence @ mixer["direct"]
    behind = outputs[..., 0] - xp.amax(outputs[..., 0], 1)[:, None]
    top = -xp.log(xp.exp(behind).sum(1))[:, None]
    log_share = behind + top
    share, everywhere = xp.exp(log_share), xp.ones_like(log_share)
    entropy = -(share * log_share).sum(1)[:, None]
    context = [everywhere * value for value in (top, entropy / 2, log_cardinality)]
    standing = xp.stack([log_share / 3, share, behind / 3, outputs[..., 1], *context], -1)
    correction = (standing @ mixer["calibration"] + mixer["calibration_bias"]).clip(0) @ mixer["correction"]
    return log_share + log_cardinality + 3 * correction, log_share


@cache
def shipped_mixers() -> list[Mixer]:
    """One network for each round. `python -m lib.study.mixers` learns them again."""
    rounds = json.loads(WEIGHTS.read_bytes())["rounds"]
    return [{name: np.array(values, dtype=np.float32) for name, values in mixer.items()} for mixer in rounds]


def stack(evidence: Sequence[Matrix], rows: slice = slice(None)) -> Matrix:
    """Kinds of evidence as one array [exercise, concept, kind]."""
    return np.moveaxis(np.stack([kind[rows] for kind in np.broadcast_arrays(*evidence)], dtype=np.float32), 0, -1)


def weigh(mixer: Mixer, evidence: Sequence[Matrix], cardinality: float) -> Matrix:
    """The probability of each tag."""
    odds: Matrix = np.empty(evidence[0].shape, dtype=np.float32)
    step = max(1, PAIRS_AT_ONCE // odds.shape[1])
    for start in range(0, len(odds), step):
        rows = slice(start, start + step)
        odds[rows] = log_odds(mixer, stack(evidence, rows), math.log(cardinality))[0]
    return 1 / (1 + np.exp(-odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)))
