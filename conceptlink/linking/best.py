"""`best`: `fast`, with a second opinion from its encoder once that is tuned on the tagged exercises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.linking.fast.learning import example_labels, example_texts
from conceptlink.linking.fast.space import NAME_TEMPLATE
from conceptlink.linking.fast.tagger import Fast
from conceptlink.linking.linker import Arrays, Linker, Scores, nested, part
from conceptlink.linking.probabilities import log_odds, with_sums_of
from conceptlink.linking.tuning import trainer
from conceptlink.linking.tuning.encoder import TunedEncoder

# These were chosen on slices of the development banks.
MOST_WEIGHT, HALFWAY_EXAMPLES = 0.6, 5
"""The opinion's weight rises with the tagged exercises a concept, and is half of the most at this many."""
EPOCHS = 4
MOST_SEEN = 20_000
"""A large bank gets fewer epochs, so that about this many exercises are seen in all."""
MOST_SAMPLED = 1000
"""The threshold is set on this many of the untagged exercises."""


@dataclass
class Best(Linker):
    """logit(score) is a weighted mean of `fast`'s log-odds and the opinion's log-probabilities, plus a shift.

    The shift keeps the number of concepts that `fast` expects of the exercise, since the opinion's concepts compete and
    cannot tell it.
    """

    version: ClassVar[int] = 103
    fine_tuned: ClassVar[bool] = True
    probabilistic: ClassVar[bool] = True

    model: str = DEFAULT_MODEL

    @property
    def threshold(self) -> float:
        return self.fast.threshold

    def versions(self) -> dict[str, int]:
        return Fast().versions() | {"method": self.version, "fast": Fast.version, "trainer": trainer.VERSION}

    def decide(self, scores: Scores) -> Labels:
        return self.fast.decide(scores)

    def _fit(self, support: Bank, untagged: Sequence[str]) -> None:
        self.fast = Fast(self.seed, self.model).fit(support, untagged)
        examples, each = _examples(support), support.labels.any(axis=1).sum() / len(support.concepts)
        self.weight = MOST_WEIGHT * float(each / (each + HALFWAY_EXAMPLES))
        epochs = min(EPOCHS, -(-MOST_SEEN // len(examples))) if self.weight else 0
        self.opinion: trainer.FineTuned = TunedEncoder(self.seed, self.model, epochs=epochs).fit(examples)
        self.losses, self.precision = self.opinion.losses, self.opinion.precision
        self.heard: dict[str, np.ndarray] = {}
        if texts := sorted({text for text in untagged if text.strip()}):
            sample = [texts[row] for row in np.random.RandomState(self.seed).permutation(len(texts))[:MOST_SAMPLED]]
            self.heard = dict(zip(sample, self._opinions(sample), strict=True))
            self.fast.set_threshold(self._scores(sample))

    def _scores(self, texts: list[str]) -> Scores:
        probabilities = self.fast.score_matrix(texts)
        return with_sums_of(probabilities, self._mixed(log_odds(probabilities), self._opinions(texts)))

    def _mixed(self, odds: Scores, opinions: Scores) -> Scores:
        return (1 - self.weight) * odds + self.weight * opinions

    def _opinions(self, texts: list[str]) -> Scores:
        if not self.weight:
            return np.zeros((len(texts), len(self.concepts)))
        new = [text for text in texts if text not in self.heard]
        heard = self.heard | dict(zip(new, self.opinion.logits(new) if new else [], strict=True))
        return np.stack([heard[text] for text in texts])

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """The states of both parts, for saving."""
        (fast, of_fast), (opinion, of_opinion) = self.fast.state(), self.opinion.state()
        facts = {"weight": self.weight, "fast": fast, "opinion": opinion}
        return facts, nested("fast", of_fast) | nested("opinion", of_opinion)

    def restore(self, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self.fast, self.opinion = Fast(self.seed, self.model), self._untrained_opinion()
        self.weight, self.heard = facts["weight"], {}
        self.fast.concepts = self.opinion.concepts = self.concepts
        self.fast.restore(facts["fast"], part("fast", arrays))
        self.opinion.restore(facts["opinion"], part("opinion", arrays))

    def _untrained_opinion(self) -> trainer.FineTuned:
        return TunedEncoder(self.seed, self.model)


def _examples(support: Bank) -> Bank:
    """The exercises that have a concept, then the names and the descriptions."""
    texts = tuple(example_texts(support, NAME_TEMPLATE))
    return Bank(texts, support.concepts, example_labels(support)).about(support.concepts)


LINKER = Best
