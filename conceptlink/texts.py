"""Texts as Python callers give them."""

from collections.abc import Iterable, Mapping
from typing import Any

from conceptlink.errors import InputError


def as_texts(texts: Any) -> list[str]:
    """From a list, an array or a Series of strings, or from a frame's column `text` or its only column."""
    if isinstance(texts, str):
        raise InputError("give a list of texts, not one string")
    if hasattr(texts, "columns"):
        names = list(texts.columns)
        if names.count("text") != 1 and len(names) != 1:
            raise InputError(f"the frame needs one column named 'text', but has {names}: give the column of questions")
        texts = texts["text" if "text" in names else names[0]]
    elif getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"give a list of texts, not {type(texts).__name__}")
    listed = list(texts)
    for number, text in enumerate(listed, 1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is {text!r:.60}, and not a string. For a missing one, give ''.")
    return [str(text) for text in listed]
