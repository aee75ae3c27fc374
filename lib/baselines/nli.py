"""Zero-shot tagging by natural language inference: does the exercise entail that it is about the concept?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch

from conceptlink.bank import Bank, Labels
from conceptlink.errors import InputError
from conceptlink.hub import model_folder
from conceptlink.linking.linker import Linker, Scores
from conceptlink.linking.tuning.kernels import best_device, has_bfloat16
from conceptlink.progress import progress
from lib.baselines.one_vs_rest import VERSION, as_many_as_support, cardinality

BATCH = 16


@dataclass
class NLI(Linker):
    """A score is the softmax over concepts of the entailment logit. The support set only says how many to give.

    Every exercise is read once for every concept, so it is slow.
    """

    fine_tuned: ClassVar[bool] = True  # it is not, but its scores are as dear

    model: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    hypothesis: str = "This question is about {}."
    max_tokens: int = 128

    def versions(self) -> dict[str, int]:
        return super().versions() | {"head": VERSION}

    def decide(self, scores: Scores) -> Labels:
        return as_many_as_support(scores, self.cardinality)

    def _fit(self, support: Bank, untagged: Sequence[str]) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        self.cardinality, folder, device = cardinality(support), model_folder(self.model), best_device()
        self.precision = "bfloat16" if has_bfloat16(device) else "float32"
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSequenceClassification.from_pretrained(folder, dtype=self.precision).to(device)
        answers = {label.lower(): number for label, number in self.network.config.label2id.items()}
        if "entailment" not in answers:
            raise InputError(f"{self.model!r} is not an inference model: it has no label 'entailment'")
        self.entailment = answers["entailment"]

    @torch.inference_mode()
    def _scores(self, texts: list[str]) -> Scores:
        hypotheses = [self.hypothesis.format(concept) for concept in self.concepts]
        batches = [hypotheses[start : start + BATCH] for start in range(0, len(hypotheses), BATCH)]
        rows = [torch.cat([self._logits(text, batch) for batch in batches]) for text in progress(texts, "Inferring")]
        return np.asarray(torch.stack(rows).float().softmax(dim=1).cpu())

    def _logits(self, text: str, hypotheses: list[str]) -> torch.Tensor:
        options = {"truncation": True, "max_length": self.max_tokens, "padding": True, "return_tensors": "pt"}
        pairs = self.tokenizer([text] * len(hypotheses), hypotheses, **options)
        return self.network(**pairs.to(self.network.device)).logits[:, self.entailment]


LINKER = NLI
