"""Runs in which the tagged rows are drawn as a teacher has them: at random, or in the order that we suggest."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from conceptlink.bank import Bank
from conceptlink.course import checking
from conceptlink.course.predicting import Prediction, Rows, predict
from lib import datasets
from lib.datasets import arc
from lib.datasets.download import fetch
from lib.datasets.standards import lineage
from lib.metrics import count, macro_f1, micro_f1
from lib.study.linking import OfMethod
from lib.study.run import Result

QUERY_SHARE = 0.2
ORDERS = ["next", "confidence", "random"]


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


@dataclass(frozen=True)
class Checking(OnRows):
    """A simulated teacher starts with no tag, and checks a `batch` of rows a round in one of the `ORDERS`.

    It measures the whole bank's tags as they would stand in `tags.csv`, where a checked row is right.
    """

    task: ClassVar[str] = "checking"

    order: str
    batch: int

    def result(self) -> Result:
        gold, (first, rest) = datasets.load_bank(self.bank).labels, self.shuffled()
        checked, waiting, wrong = first[:0], np.concatenate([first, rest]), 0
        while True:
            found = self.predicted(checked, waiting)
            if len(checked) >= len(first):
                break
            ranks = {"next": found.next, "confidence": found.confidence, "random": np.arange(len(waiting))}[self.order]
            chosen = np.argsort(ranks, kind="stable")[: min(self.batch, len(first) - len(checked))]
            wrong += int((found.labels[chosen] != gold[waiting[chosen]]).any(axis=1).sum())
            checked, waiting = np.concatenate([checked, waiting[chosen]]), np.delete(waiting, chosen)
        delivered = gold.copy()
        delivered[waiting] = found.labels
        return {
            "micro_f1": round(micro_f1(count(gold, delivered)), 2),
            "percent_wrong": round(100 * wrong / len(checked), 1),
        }


@dataclass(frozen=True)
class Confidence(OnRows):
    """What the summary and `confidence` say of the untagged rows, against the truth. All are in percent."""

    task: ClassVar[str] = "confidence"

    def result(self) -> Result:
        given, asked = self.shuffled()
        found = self.predicted(given, asked, typical=np.ones(len(given), dtype=bool))
        gold = datasets.load_bank(self.bank).labels[asked]
        by_row = 2 * (gold & found.labels).sum(axis=1) / (gold.sum(axis=1) + found.labels.sum(axis=1))
        figures = {
            "mean_f1": 100 * by_row.mean(),
            "confidence": 100 * found.confidence.mean(),
            "uncalibrated": 100 * checking.confidence(found.scores, found.labels).mean(),
            "micro_f1": micro_f1(count(gold, found.labels)),
            "said_to_fit_nothing": 100 * found.fits_nothing.mean(),
        }
        figures |= dict(zip(["estimate", "low", "high"], found.estimate or (), strict=False))
        return {name: round(float(value), 2) for name, value in figures.items()}


@dataclass(frozen=True)
class WithinGrade(OnRows):
    """`--within` on MathFish. An item's grades are those of its true standards, so that figure is an upper bound."""

    task: ClassVar[str] = "within_grade"

    def result(self) -> Result:
        bank, (given, asked) = datasets.load_bank(self.bank), self.shuffled()
        grades = np.array([lineage(code)[-1] for code in bank.concepts])
        limits = {"all_standards": None, "own_grade": bank.labels @ (grades[:, None] == grades)}
        found = {name: self.predicted(given, asked, allowed=allowed) for name, allowed in limits.items()}
        return {name: round(micro_f1(count(bank.labels[asked], each.labels)), 2) for name, each in found.items()}


@dataclass(frozen=True)
class PublishedSplit(OfMethod):
    """Recall at each of `ranks` on ARC's published test file, from its training file, with no question dropped."""

    task: ClassVar[str] = "published_split"

    ranks: list[int]

    def result(self) -> Result:
        parts = {path.rpartition("/")[2].partition("_")[0]: arc.questions(fetch(path)) for path in arc.FILES}
        labels = sorted({label for part in parts.values() for _, (label,) in part})
        train, test = (
            Bank.from_tags([text for text, _ in parts[name]], [tags for _, tags in parts[name]], labels)
            for name in ("train", "test")
        )
        scores = self.model().fit(train, test.texts).score_matrix(test.texts)
        result = {}
        for name, candidates in {"all": np.ones(len(labels), bool), "the test's": test.labels.any(axis=0)}.items():
            ahead = (scores[:, candidates] >= scores[test.labels][:, None]).sum(axis=1)  # a tie counts against us
            recalls = {f"R@{rank}": round(float(np.mean(ahead <= rank)), 3) for rank in self.ranks}
            result[name] = {"labels": int(candidates.sum()), **recalls}
        return result

    def headline(self, result: Result) -> dict[str, float]:
        return {name: 100 * value for name, value in result["all"].items()}
