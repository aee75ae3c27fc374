"""Runs in which the tagged rows are drawn as a teacher has them: at random, with no regard to their concepts."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from conceptlink.course import checking
from conceptlink.course.predicting import Prediction, Rows, predict
from lib import datasets
from lib.metrics import count, macro_f1, micro_f1
from lib.study.linking import OfMethod
from lib.study.run import Result

QUERY_SHARE = 0.2


@dataclass(frozen=True)
class OnRows(OfMethod):
    """`tagged` is a number of rows or, below 1, a share of the bank. A fifth of the bank always stays untagged."""

    tagged: float

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"checking": checking.VERSION}

    def shuffled(self) -> tuple[Rows, Rows]:
        """The tagged rows, and the rest."""
        rows = np.random.RandomState(self.episode).permutation(len(datasets.load_bank(self.bank)))
        wanted = self.tagged * len(rows) if self.tagged < 1 else self.tagged
        size = int(min(wanted, (1 - QUERY_SHARE) * len(rows)))
        return rows[:size], rows[size:]

    def predicted(self, given: Rows, asked: Rows, **options: Any) -> Prediction:
        """As `conceptlink tag` does it."""
        return predict(self.model, datasets.load_bank(self.bank), given, asked, **options)


@dataclass(frozen=True)
class LearningCurve(OnRows):
    """The queries are the last fifth of the shuffled bank, however many rows before them are tagged."""

    task: ClassVar[str] = "learning_curve"

    def result(self) -> Result:
        bank, (given, rest) = datasets.load_bank(self.bank), self.shuffled()
        query = bank.take(rest[-int(QUERY_SHARE * len(bank)) :])
        counts = count(query.labels, self.model().fit(bank.take(given), bank.take(rest).texts).labels(query.texts))
        return {"rows": len(given), "micro_f1": round(micro_f1(counts), 2), "macro_f1": round(macro_f1(counts), 2)}
