"""TagBert with enough training to learn. Notebook 04 shows how these settings were chosen on development banks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from lib.linking.tagbert import TagBert


@dataclass
class TunedTagBert(TagBert):
    paper_thresholds: ClassVar[Mapping[int, float]] = {}

    epochs: int = 10
    learning_rate: float = 1e-4
    schedule: bool = True
    balanced: bool = True


LINKER = TunedTagBert
