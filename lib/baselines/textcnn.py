"""TextCNN: one layer of convolutions over the language model's word representations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from conceptlink.bank import Bank
from conceptlink.linking.tuning.trainer import Tokens
from lib.baselines.classifier import MOST_CENTRED, Classifier

WIDTHS, FILTERS, DROPOUT = (3, 4, 5), 100, 0.5  # Kim (2014); the paper gives none


class Convolutions(nn.Module):
    """Each filter's highest response in a text, then a linear layer."""

    def __init__(self, size: int, concepts: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(size, FILTERS, width) for width in WIDTHS)
        self.output = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(FILTERS * len(WIDTHS), concepts))

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        return self.output(self.peaks(states, lengths).relu())

    def peaks(self, states: Tensor, lengths: list[int]) -> Tensor:
        """[text, filter]"""
        # Zeros after each text keep a filter from reading into the next one.
        gap = max(WIDTHS) - 1
        row = torch.cat([F.pad(text, (0, 0, 0, gap)) for text in states.split(lengths)]).T
        peaks = []
        for convolution, width in zip(self.filters, WIDTHS, strict=True):
            responses = F.pad(convolution(row), (0, width - 1)).split([length + gap for length in lengths], dim=1)
            peaks.append(torch.stack([text[:, :-gap].amax(dim=1) for text in responses]))
        return torch.cat(peaks, dim=1)


@dataclass
class TextCNN(Classifier):
    version: ClassVar[int] = Classifier.version + 1
    paper_thresholds: ClassVar[Mapping[int, float]] = {1: 0.10, 5: 0.08}

    def _head(self) -> nn.Module:
        return Convolutions(self.transformer.config.hidden_size, len(self.concepts))

    @torch.no_grad()
    def _prepare(self, support: Bank) -> None:
        """Start each filter at zero for an average text. If all respond to every text, dropout drowns the signal."""
        texts = self.tokenise(support.texts[:MOST_CENTRED])
        assert isinstance(self.head, Convolutions)
        for convolution in self.head.filters:
            nn.init.xavier_uniform_(convolution.get_parameter("weight"))
        means = self.head.peaks(self.transformer(texts), [len(text) for text in texts]).mean(dim=0)
        for convolution, mean in zip(self.head.filters, means.split(FILTERS), strict=True):
            convolution.get_parameter("bias").sub_(mean)
        super()._prepare(support)

    def _logits(self, texts: Sequence[Tokens]) -> Tensor:
        return self.head(self.transformer(texts), [len(text) for text in texts])


LINKER = TextCNN
