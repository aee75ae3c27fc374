"""Sentence embeddings: multilingual, quick on a CPU, and cached by content."""

from conceptlink.encoder.encoder import DEFAULT_MODEL, VERSION, Encoder

__all__ = ["DEFAULT_MODEL", "VERSION", "Encoder"]
