"""Enough about the exercises' language to choose a masked language model and a template."""

import re
from collections.abc import Sequence

DEFAULT_MODELS = {
    "zh": "google-bert/bert-base-chinese",
    "en": "google-bert/bert-base-uncased",
    "other": "google-bert/bert-base-multilingual-cased",
}
COMMON_ENGLISH = {"the", "of", "and", "what", "which", "that", "with", "how", "for", "from", "are", "this"}
LEAST_COMMON_SHARE = 0.05
"""These words are about a sixth of an English text."""
SAMPLED_TEXTS, SAMPLED_CHARACTERS = 1000, 300


def language_of(texts: Sequence[str]) -> str:
    """One of zh, en and other."""
    sample = " ".join(text[:SAMPLED_CHARACTERS] for text in texts[:: len(texts) // SAMPLED_TEXTS + 1]).lower()
    words = re.findall(r"[^\W\d_一-鿿]{2,}", sample)
    if len(re.findall(r"[一-鿿]", sample)) > len(words):
        return "zh"
    return "en" if sum(word in COMMON_ENGLISH for word in words) >= LEAST_COMMON_SHARE * len(words) else "other"
