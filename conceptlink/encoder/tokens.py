"""From text to token ids.

Loading a multilingual vocabulary of 250,000 pieces takes longer than reading a small bank, and most of its memory.
A Unigram model can only choose pieces that occur in the text, so a first, small job loads only those that might.
"""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models

from conceptlink.files import write_atomically

MOST_CHARACTERS = 300_000
"""Of a small job. For more, finding the pieces takes as long as loading them all."""
ENDS = 3
"""A piece might occur if its first and its last characters, this many of each, do."""

TokensOf = Callable[[str], list[int]]


class Tokeniser:
    """The tokenizer in `folder`. `opening` and `closing` are the marks that go around a text."""

    def __init__(self, folder: Path, prepared: Path) -> None:
        self.file, self.scores_file, self.used = folder / "tokenizer.json", prepared / "scores.bin", False
        if not (summary := prepared / "tokens.json").exists():
            write_atomically(summary, json.dumps(self._prepare()).encode())
        self.summary = json.loads(summary.read_bytes())
        self.opening, self.closing = self.summary["opening"], self.summary["closing"]

    def for_texts(self, texts: Sequence[str]) -> TokensOf:
        """A function that gives the ids of any of these texts."""
        first, self.used = not self.used, True
        if first and "pieces" in self.summary and sum(map(len, texts)) <= MOST_CHARACTERS:
            return self._narrowed(texts)
        whole = self.whole
        return lambda text: _ids(whole, text)

    @cached_property
    def whole(self) -> Tokenizer:
        return _uncut(Tokenizer.from_buffer(self.file.read_bytes()))

    def _prepare(self) -> dict[str, Any]:
        marked = self.whole.encode("a")
        start = marked.special_tokens_mask.index(0)
        marks = {"opening": marked.ids[:start], "closing": marked.ids[start + marked.special_tokens_mask.count(0) :]}
        self.used, description = True, json.loads(self.file.read_bytes())
        model, added = description["model"], [token["id"] for token in description["added_tokens"]]
        if model.get("type") != "Unigram" or model.get("byte_fallback") or max(added, default=0) >= len(model["vocab"]):
            return marks
        pieces, scores = zip(*model["vocab"], strict=True)
        write_atomically(self.scores_file, np.array(scores, dtype=float).tobytes())
        # The lowest score sets the cost of an unknown character, so its piece always stays.
        always = list(dict.fromkeys([model["unk_id"], *added, int(np.argmin(scores))]))
        description["model"] |= {"unk_id": 0, "vocab": [model["vocab"][number] for number in always]}
        return marks | {"pieces": pieces, "always": always, "shell": json.dumps(description)}

    def _narrowed(self, texts: Sequence[str]) -> TokensOf:
        tokenizer, pieces = _uncut(Tokenizer.from_str(self.summary["shell"])), self.summary["pieces"]
        # A mark such as <s> inside a text splits it, and each part is read like a text of its own.
        marks = "|".join(re.escape(mark.content) for mark in tokenizer.get_added_tokens_decoder().values())
        parts = [part for text in texts for part in (re.split(marks, text) if marks else [text])]
        words = {word for part in parts for word in _words(tokenizer, part)}
        seen = {word[at : at + size] for word in words for size in range(1, ENDS + 1) for at in range(len(word))}
        likely = (number for number, piece in enumerate(pieces) if piece[:ENDS] in seen and piece[-ENDS:] in seen)
        kept, scores = list(dict.fromkeys([*self.summary["always"], *likely])), np.fromfile(self.scores_file)
        tokenizer.model = models.Unigram([(pieces[number], scores[number]) for number in kept], 0, False)
        return lambda text: [kept[number] for number in _ids(tokenizer, text)]


def _words(tokenizer: Tokenizer, text: str) -> list[str]:
    """The stretches that the model cuts into pieces."""
    text = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)] if tokenizer.pre_tokenizer else [text]


def _ids(tokenizer: Tokenizer, text: str) -> list[int]:
    return tokenizer.encode_batch_fast([text], add_special_tokens=False)[0].ids


def _uncut(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
