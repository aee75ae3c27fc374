"""Which text names which concept, in any language and without a tagger."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from conceptlink.prerequisites.course import Matrix

VERSION = 1
"""Raise it when a function here changes: the study's baselines use them too."""

WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+[+#]*")
"""A Chinese or Japanese character, or a word of another script. C++ is not C."""
ENDING = re.compile(r"(?<=...)[aehiosy]{1,5}$")
"""What English and Italian plurals change."""


def bare(name: str) -> str:
    """The name as running text has it: "Campo (fisica)" is "Campo"."""
    return re.sub(r"(?<=\S)( \([^()]*\)|（[^（）]*）)$", "", name)


def first_sentence(text: str) -> str:
    """The text up to its first full stop."""
    return re.split(r"(?<=[.!?])\s|(?<=[。！？])", text, maxsplit=1)[0]


def stems(text: str) -> list[str]:
    """The text's words, without case or ending."""
    return [_stem(word) for word in WORD.findall(unicodedata.normalize("NFKC", text).casefold())]


def first_mentions(names: Sequence[list[str]], texts: Sequence[list[str]]) -> Matrix:
    """How many words of a concept's text (row) come before another concept's name (column), or infinity."""
    beginning: dict[str, dict[int, dict[tuple[str, ...], list[int]]]] = defaultdict(dict)
    for column, name in enumerate(names):
        if name:
            beginning[name[0]].setdefault(len(name), {}).setdefault(tuple(name), []).append(column)
    first = np.full((len(texts), len(names)), np.inf)
    for row, text in enumerate(texts):
        for start in reversed(range(len(text))):
            for length, columns in beginning.get(text[start], {}).items():
                for column in columns.get(tuple(text[start : start + length]), ()):
                    first[row, column] = start
    np.fill_diagonal(first, np.inf)
    return first


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return ENDING.sub("", word)
