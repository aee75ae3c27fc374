"""BertFGM: TagBert with adversarial training by the fast gradient method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from conceptlink.errors import InputError
from conceptlink.linking.tuning.trainer import Tokens
from lib.baselines.tagbert import TagBert


@dataclass
class BertFGM(TagBert):
    """Each step adds the gradient at the word embeddings E + ε·g/‖g‖, where g is the loss's gradient at E."""

    paper_thresholds: ClassVar[Mapping[int, float]] = {1: 0.82, 5: 0.85}

    epsilon: float = 1.0

    def _backward(self, texts: Sequence[Tokens], labels: Tensor) -> Tensor:
        loss = super()._backward(texts, labels)
        words = self.transformer.words.rows
        if words.grad is None:
            raise InputError("BertFGM perturbs the word embeddings, so it cannot freeze them with tuned_layers")
        clean = words.data
        words.data = clean + self.epsilon * words.grad / words.grad.norm().clamp(min=1e-12)
        super()._backward(texts, labels)
        words.data = clean
        return loss


LINKER = BertFGM
