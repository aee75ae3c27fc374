"""SetFit (Tunstall et al., 2022): contrastive fine-tuning of a sentence encoder, then a head."""

import contextlib
import io
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.hub import model_folder
from conceptlink.linking.fast.learning import example_labels, example_texts
from conceptlink.linking.fast.space import VERSIONS
from conceptlink.linking.tuning.kernels import has_bfloat16
from lib.baselines.one_vs_rest import OneVsRest

ITERATIONS, BATCH = 20, 16  # its published recipe: each example gives twice `ITERATIONS` pairs


@dataclass
class SetFit(OneVsRest):
    """It has what `fast` has: the same encoder, and the names as examples.

    SetFit's own head predicts nothing from so few examples, so it gets the class-balanced one of `OneVsRest`.
    """

    fine_tuned: ClassVar[bool] = True

    model: str = DEFAULT_MODEL
    max_tokens: int = 128

    def versions(self) -> dict[str, int]:
        return super().versions() | VERSIONS

    def _examples(self, support: Bank, untagged: Sequence[str]) -> tuple[np.ndarray, Labels]:
        from sentence_transformers import SentenceTransformer
        from setfit import SetFitModel, Trainer, TrainingArguments

        texts, labels = example_texts(support), example_labels(support)
        self.body = SentenceTransformer(str(model_folder(self.model)), model_kwargs={"dtype": torch.float32})
        self.body.max_seq_length = self.max_tokens
        model = SetFitModel(self.body, multi_target_strategy="one-vs-rest")
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):  # its own log
            arguments = TrainingArguments(
                output_dir=folder,
                batch_size=BATCH,
                num_iterations=ITERATIONS,
                seed=self.seed,
                save_strategy="no",
                report_to="none",
                show_progress_bar=False,
            )
            with mixed_precision(self.body.device):
                Trainer(model, arguments).train_embeddings(texts, labels.astype(int).tolist(), args=arguments)
        return self._features(texts), labels

    def _features(self, texts: list[str]) -> np.ndarray:
        with mixed_precision(self.body.device):
            return self.body.encode(texts, normalize_embeddings=True, show_progress_bar=False).astype(float)


def mixed_precision(device: torch.device) -> torch.autocast:
    """The peers get the bfloat16 that PTMLTC has. Weights change inside it, so their copies must not be kept."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device), cache_enabled=False)


LINKER = SetFit
