"""PTMLTC with its prompt but without the names: each concept is a number. It shows what the names are worth."""

from dataclasses import dataclass

from conceptlink.linking.ptmltc import PTMLTC

FIRST_NUMBER = 11
"""BERT has a token for each number of two digits."""


@dataclass
class NamelessPTMLTC(PTMLTC):
    def _names(self) -> list[str]:
        return [str(FIRST_NUMBER + column) for column in range(len(self.concepts))]


LINKER = NamelessPTMLTC
