"""TagBert with a fair chance. Notebook 04 shows how these settings were chosen on development banks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from conceptlink.linking.tuning.trainer import Tokens
from lib.baselines.tagbert import TagBert


@dataclass
class TunedTagBert(TagBert):
    """Reads the mean of the word states instead of [CLS], and trains its new head faster than the model under it."""

    paper_thresholds: ClassVar[Mapping[int, float]] = {}

    epochs: int = 10
    learning_rate: float = 1e-4
    schedule: bool = True
    balanced: bool = True
    tuned_layers: int | None = 4
    ratio: float = 0.7
    head_rate: float = 2e-3

    def _head_rate(self) -> float:
        return self.head_rate

    def _logits(self, texts: Sequence[Tokens]) -> Tensor:
        states = self.transformer(texts).split([len(text) for text in texts])
        return self.head(torch.stack([text.mean(dim=0) for text in states]))


LINKER = TunedTagBert
