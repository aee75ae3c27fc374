"""`best`: `fast`, with a second opinion from a prompt-tuned language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, logit

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.linking.fast.tagger import Fast, f1_threshold
from conceptlink.linking.linker import Linker, Scores
from conceptlink.linking.ptmltc import PTMLTC

MOST_SAMPLED = 1000
USUAL_TRUST = 0.7
WEIGHT = 0.7
"""Chosen on slices of gate, tal and the bundled course, each with mixers that had not seen it."""


@dataclass
class Best(Linker):
    """logit(score) = logit(fast's probability) + weight · the prompt's log-probability + a shift for the exercise.

    The weight grows with how well the prompt agrees with `fast` on the untagged exercises, which takes no label. The
    shift keeps the number of concepts that `fast` expects, since the prompt's concepts compete and cannot tell it.
    """

    version: ClassVar[int] = 100 + Fast.version
    fine_tuned: ClassVar[bool] = True

    model: str = DEFAULT_MODEL
    """The sentence encoder of `fast`."""
    prompt_model: str | None = None
    """The masked language model. By default it is chosen by the exercises' language."""
    max_tokens: int = 256

    def decide(self, scores: Scores) -> Labels:
        return self.fast.decide(scores)

    def _assemble(self, epochs: int) -> None:
        self.fast = Fast(self.seed, self.model)
        # On the development banks the top half of the model learns as well as all of it, in under half the time.
        training: dict[str, Any] = {
            "tuned_layers": 6,
            "epochs": epochs,
            "learning_rate": 1e-4,
            "schedule": True,
            "fitted": None,
        }
        self.prompt = PTMLTC(self.seed, self.prompt_model, self.max_tokens, **training)
        self.heard: dict[str, np.ndarray] = {}

    def _fit(self, support: Bank, untagged: Sequence[str]) -> None:
        self._assemble(epochs=4 if support.labels.any() else 0)
        self.fast.fit(support, untagged)
        self.prompt.fit(support, untagged)
        self.losses, self.precision = self.prompt.losses, self.prompt.precision
        self.weight = WEIGHT * USUAL_TRUST
        if texts := sorted({text for text in untagged if text.strip()}):
            sample = [texts[row] for row in np.random.RandomState(self.seed).permutation(len(texts))[:MOST_SAMPLED]]
            self.heard = dict(zip(sample, self.prompt.logits(sample), strict=True))
            self.weight = WEIGHT * trust(self.fast.scores(sample).to_numpy(), self._opinions(sample))
            self.fast.threshold = f1_threshold(self._scores(sample))

    def _scores(self, texts: list[str]) -> Scores:
        return combine(self.fast.scores(texts).to_numpy(), self.weight * self._opinions(texts))

    def _opinions(self, texts: list[str]) -> np.ndarray:
        new = [text for text in texts if text not in self.heard]
        heard = self.heard | dict(zip(new, self.prompt.logits(new) if new else [], strict=True))
        return np.stack([heard[text] for text in texts])

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The states of both parts, for saving."""
        facts: dict[str, Any] = {"weight": self.weight}
        arrays: dict[str, np.ndarray] = {}
        for name, part in self._parts().items():
            facts[name], own = part.state()
            arrays |= {f"{name}/{key}": array for key, array in own.items()}
        return facts, arrays

    def restore(self, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        """Take back what `state` gave."""
        self._assemble(epochs=0)
        self.weight = facts["weight"]
        for name, part in self._parts().items():
            part.concepts = self.concepts
            own = {key.partition("/")[2]: array for key, array in arrays.items() if key.startswith(f"{name}/")}
            part.restore(facts[name], own)

    def _parts(self) -> dict[str, Fast | PTMLTC]:
        return {"fast": self.fast, "prompt": self.prompt}


def trust(probabilities: Scores, opinions: np.ndarray) -> float:
    """The factor on the prompt's logits that best predicts `fast`. With few exercises it tends to the usual one."""
    fitted = minimize_scalar(lambda t: -(probabilities * log_softmax(t * opinions, axis=1)).sum(), bounds=(0, 1)).x
    return float((len(opinions) * fitted + 10 * USUAL_TRUST) / (len(opinions) + 10))


def combine(probabilities: Scores, evidence: np.ndarray) -> Scores:
    """Add the evidence to the log-odds, then shift each row until its probabilities have the sum that they had."""
    odds, total = logit(probabilities.astype(float)) + evidence, probabilities.sum(axis=1, keepdims=True)
    shift = np.zeros_like(total, dtype=float)
    for step in 64 * 0.5 ** np.arange(30):  # bisection
        shift += step * np.sign(total - expit(odds + shift).sum(axis=1, keepdims=True))
    return expit(odds + shift).astype(np.float32)


LINKER = Best
