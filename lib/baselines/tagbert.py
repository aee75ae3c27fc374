"""TagBert: a linear layer with one sigmoid a concept, on the language model's [CLS] state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor, nn

from conceptlink.linking.tuning.kernels import HeadDropout
from conceptlink.linking.tuning.trainer import FineTuned, Tokens
from lib.baselines.classifier import Classifier


@dataclass
class TagBert(Classifier):
    paper_thresholds: ClassVar[Mapping[int, float]] = {1: 0.65, 5: 0.70}

    def _head(self) -> nn.Module:
        return linear_head(self)

    def _logits(self, texts: Sequence[Tokens]) -> Tensor:
        return self.head(self.transformer(texts, at=[0] * len(texts)))


def linear_head(model: FineTuned) -> nn.Module:
    """One logit a concept, from one state of the transformer."""
    config = model.transformer.config
    return nn.Sequential(HeadDropout(config.hidden_dropout_prob), nn.Linear(config.hidden_size, len(model.concepts)))


LINKER = TagBert
