"""Choosing and loading a masked language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch

from conceptlink.errors import InputError, needs_extra
from conceptlink.hub import FAMILIES, first_position, model_folder


@dataclass(frozen=True)
class Pretrained:
    """A masked language model. Its weights are shared between runs and never changed."""

    tokenizer: Any
    network: Any
    has_word_head: bool

    @property
    def max_tokens(self) -> int:
        config = self.network.config
        return config.max_position_embeddings - first_position(config.model_type, config.pad_token_id)

    def tokens(self, texts: Sequence[str], limit: int | None = None) -> list[list[int]]:
        """Each text's first `limit` tokens. A "[MASK]" in a text is read as ordinary characters."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "truncation": True}
        return self.tokenizer(list(texts), max_length=limit or self.max_tokens, **options)["input_ids"] if texts else []


@lru_cache(maxsize=1)
def load_pretrained(model: str) -> Pretrained:
    """Load a model of the BERT or RoBERTa family by hub name or folder."""
    folder = model_folder(model)
    try:
        from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer
        from transformers.utils import logging
    except ModuleNotFoundError as error:
        raise needs_extra(f"fine-tuning, which imports {error.name},", "tuning") from error

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        family = AutoConfig.from_pretrained(folder).model_type
        if family not in FAMILIES:
            raise ValueError(f"it is a {family} model, and fine-tuning needs one of: {', '.join(FAMILIES)}")
        network, report = AutoModelForMaskedLM.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
        return Pretrained(AutoTokenizer.from_pretrained(folder), network, has_word_head=not report["missing_keys"])
    except (OSError, ValueError) as error:
        raise InputError(f"the model {model!r} cannot be used: {error}") from error
