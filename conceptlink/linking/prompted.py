"""A `best` that was saved in format 1. Its second opinion came from PTMLTC. It only scores, as it did."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlink.bank import Bank
from conceptlink.errors import InputError
from conceptlink.linking.best import Best
from conceptlink.linking.linker import Scores
from conceptlink.linking.ptmltc import PTMLTC

TUNED_LAYERS = 6


@dataclass
class Prompted(Best):
    prompt_model: str | None = None
    max_tokens: int = 256

    def _fit(self, support: Bank, untagged: Sequence[str]) -> None:
        raise InputError("this tagger was saved by an earlier release, and cannot be fitted again: use method='best'")

    def _mixed(self, odds: Scores, opinions: Scores) -> Scores:
        return odds + self.weight * opinions

    def _untrained_opinion(self) -> PTMLTC:
        return PTMLTC(self.seed, self.prompt_model, self.max_tokens, tuned_layers=TUNED_LAYERS)


LINKER = Prompted
