"""BERT's and RoBERTa's forward pass on texts laid end to end, so that no work is spent on padding.

It computes what transformers computes; tests/test_tuning.py compares the scores and gradients.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.linking.tuning.kernels import Dense, dropout


class Words(nn.Module):
    """The word embeddings, of which only the rows in `trained` are parameters.

    The other rows never get a gradient, so Adam would leave them as they are.
    """

    table: Tensor
    slots: Tensor

    def __init__(self, table: Tensor, trained: Sequence[int]) -> None:
        super().__init__()
        slots = torch.full((len(table),), -1)
        slots[list(trained)] = torch.arange(len(trained))
        self.register_buffer("table", table.detach(), persistent=False)
        self.register_buffer("slots", slots, persistent=False)
        self.rows = nn.Parameter(self.table[list(trained)])

    def forward(self, tokens: Tensor) -> Tensor:
        slots = self.slots[tokens]
        return torch.where(slots[:, None] >= 0, F.embedding(slots.clamp(min=0), self.rows), self.table[tokens])


class Layer(nn.Module):
    """One encoder layer, copied from transformers' own."""

    def __init__(self, source: Any, config: Any, dtype: torch.dtype, random: np.random.Generator) -> None:
        super().__init__()
        attention = source.attention.self
        self.query = Dense(dtype, attention.query)
        self.key_value = Dense(dtype, attention.key, attention.value)
        self.mix = Dense(dtype, source.attention.output.dense)
        self.mix_norm = deepcopy(source.attention.output.LayerNorm)
        self.expand = Dense(dtype, source.intermediate.dense)
        self.activation = source.intermediate.intermediate_act_fn
        self.reduce = Dense(dtype, source.output.dense)
        self.norm = deepcopy(source.output.LayerNorm)
        self.config, self.random = config, random

    def forward(self, x: Tensor, lengths: list[int], rows: Tensor | None = None) -> Tensor:
        """The next states of all tokens or, given one row a text, of those rows alone."""
        keys_values = self.key_value(x).split(lengths)
        if rows is not None:
            x = x[rows]
        queries = self.query(x).split(lengths if rows is None else 1)
        context = torch.cat([self._attend(*text) for text in zip(queries, keys_values, strict=True)])
        rate = self.config.hidden_dropout_prob * self.training
        x = self.mix_norm(x + dropout(self.mix(context), rate, self.random))
        return self.norm(x + dropout(self.reduce(self.activation(self.expand(x))), rate, self.random))

    def _attend(self, query: Tensor, key_value: Tensor) -> Tensor:
        heads = self.config.num_attention_heads
        query = query.unflatten(1, (heads, -1)).transpose(0, 1)
        key, value = key_value.unflatten(1, (2, heads, -1)).permute(1, 2, 0, 3)
        rate = self.config.attention_probs_dropout_prob * self.training
        if rate and query.is_cpu:  # the fused CPU kernel has no dropout
            weights = torch.softmax(query * query.shape[-1] ** -0.5 @ key.mT, dim=-1)
            context = dropout(weights, rate, self.random) @ value
        else:
            context = F.scaled_dot_product_attention(query[None], key[None], value[None], dropout_p=rate)[0]
        return context.transpose(0, 1).flatten(1)


class Transformer(nn.Module):
    """A trainable copy of a pretrained encoder.

    With `tuned_layers`, only that many top layers learn. The rest run without dropout, so their states for a training
    text are computed once.
    """

    def __init__(
        self, source: Any, vocabulary: Sequence[int], tuned_layers: int | None, dtype: torch.dtype, seed: int
    ) -> None:
        super().__init__()
        embeddings, self.config = source.embeddings, source.config
        self.random = np.random.default_rng(seed)
        self.words = Words(embeddings.word_embeddings.weight, vocabulary)
        self.positions = deepcopy(embeddings.position_embeddings)
        self.segment = nn.Parameter(embeddings.token_type_embeddings.weight[0].detach().clone())
        self.norm = deepcopy(embeddings.LayerNorm)
        self.layers = nn.ModuleList(Layer(layer, self.config, dtype, self.random) for layer in source.encoder.layer)
        self.frozen = None if tuned_layers is None else max(0, len(self.layers) - tuned_layers)
        if self.frozen is not None:
            self.requires_grad_(False)
            self.layers[self.frozen :].requires_grad_(True)
        self.remembered: dict[tuple[int, ...], Tensor] = {}

    def forward(self, texts: Sequence[tuple[int, ...]], at: Sequence[int] | None = None) -> Tensor:
        """The last states of all tokens end to end or, given a position in each text, at those alone."""
        lengths = [len(text) for text in texts]
        x = self._embed(texts) if self.frozen is None else self._frozen_states(texts)
        rows = None
        if at is not None:
            starts = accumulate(lengths, initial=0)
            rows = torch.tensor([start + offset for offset, start in zip(at, starts, strict=False)], device=x.device)
        layers = list(self.layers)[self.frozen :]
        if not layers:
            return x if rows is None else x[rows]
        for layer in layers[:-1]:
            x = layer(x, lengths)
        return layers[-1](x, lengths, rows)

    def train(self, mode: bool = True) -> "Transformer":
        super().train(mode)
        self.layers[: self.frozen or 0].eval()
        self.remembered = {}
        return self

    def _embed(self, texts: Sequence[tuple[int, ...]]) -> Tensor:
        device, first = self.segment.device, first_position(self.config)
        tokens = torch.tensor([token for text in texts for token in text], device=device)
        positions = torch.cat([torch.arange(first, first + len(text)) for text in texts]).to(device)
        x = self.norm(self.words(tokens) + self.segment + self.positions(positions))
        return dropout(x, self.config.hidden_dropout_prob * (self.training and self.frozen is None), self.random)

    def _frozen_states(self, texts: Sequence[tuple[int, ...]]) -> Tensor:
        states = self.remembered if self.training else {}
        if new := [text for text in texts if text not in states]:
            x, lengths = self._embed(new), [len(text) for text in new]
            for layer in list(self.layers)[: self.frozen]:
                x = layer(x, lengths)
            states.update(zip(new, x.split(lengths), strict=True))
        return torch.cat([states[text] for text in texts])


def first_position(config: Any) -> int:
    """RoBERTa numbers its positions from after the padding token."""
    return 0 if config.model_type == "bert" else config.pad_token_id + 1
