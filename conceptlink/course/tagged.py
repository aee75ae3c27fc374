"""The outcome of tagging a bank, and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from conceptlink.bank import Bank
from conceptlink.course.checking import FEWEST_ROWS, Estimate
from conceptlink.errors import InputError
from conceptlink.formats.names import fold, some, tidy
from conceptlink.linking import Linker

if TYPE_CHECKING:
    import pandas as pd

FEW = 3
"""A concept with fewer exercises than this is reported."""
BATCH, SHOWN_ROWS = 20, 10
SHOWN_LETTERS = 48
FIRST_ROW = 2
"""The number that a spreadsheet shows beside the first exercise."""


@dataclass
class Tagged:
    """The outcome of `tag`. Only the methods that give a DataFrame import pandas, which the command does without."""

    header: list[str]
    rows: Sequence[Sequence[Any]]
    """The cells of `tags.csv`."""
    bank: Bank
    """Every exercise, with its given or predicted concepts."""
    tagger: Linker
    estimate: Estimate | None
    notes: list[str]
    strays: list[int]
    """The positions of the predicted rows that seem to fit no concept."""
    written: list[Path] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """`tags.csv`, indexed by the row numbers that a spreadsheet shows."""
        import pandas as pd

        numbers = pd.RangeIndex(FIRST_ROW, len(self.rows) + FIRST_ROW, name="row")
        return pd.DataFrame(self.rows, numbers, self.header).astype({"confidence": float, "next": "Int64"})

    def column(self, title: str) -> list[Any]:
        """The cells of one of our columns of `tags.csv`, with None for a missing number."""
        position = self.header.index(title)
        return [row[position] for row in self.rows]

    def to_check(self, count: int | None = None, by: str = "confidence") -> "pd.DataFrame":
        """The predicted rows, least confident first or, `by="next"`, in the order in which checking teaches most."""
        if by not in ("confidence", "next"):
            raise InputError(f"by must be 'confidence' or 'next', not {by!r}")
        return self.table[["id", "text", "concepts", "confidence"]].iloc[self.ranked(by)[:count]]

    def ranked(self, title: str) -> list[int]:
        """The positions of the predicted rows, in rising order of `confidence` or `next`."""
        values = self.column(title)
        return sorted((row for row, value in enumerate(values) if value is not None), key=values.__getitem__)

    def coverage(self) -> "pd.DataFrame":
        """How many exercises each concept has, given and predicted."""
        import pandas as pd

        counts = {source: self._count(source) for source in ("given", "predicted")}
        return pd.DataFrame(counts, index=pd.Index(self.bank.concepts, name="concept"))

    def summary(self) -> str:
        """What was done, what is thin, how good it is, and what to check first."""
        check = self.ranked("next")
        lines = [
            f"{len(self.rows):,} exercises and {len(self.bank.concepts):,} concepts: "
            f"{self.column('source').count('given'):,} tagged by you, {len(check):,} predicted.",
            *self.notes,
            *self._gaps(),
        ]
        if check:
            lines += [self._accuracy(), f"Check these first, up to {BATCH} in a round. For more, sort by `next`:"]
            lines += map(self._line, check[:SHOWN_ROWS])
            lines.append("Once the tags are good enough, sort by `confidence` to find the mistakes that are left.")
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)

    def _line(self, row: int) -> str:
        cells = dict(zip(self.header, self.rows[row], strict=True))
        text = tidy(self.bank.texts[row])
        start = text[:SHOWN_LETTERS] + "..." * (len(text) > SHOWN_LETTERS)
        return f"  row {row + FIRST_ROW}, id {cells['id']}: {cells['confidence']:.2f}  {start}  [{cells['concepts']}]"

    def _count(self, source: str) -> NDArray[np.integer]:
        return self.bank.labels[np.array(self.column("source")) == source].sum(axis=0)

    def _gaps(self) -> list[str]:
        given, total = self._count("given"), self.bank.labels.sum(axis=0)
        ids, concepts = np.array(self.column("id"), dtype=object), np.array(self.bank.concepts, dtype=object)
        empty = np.array([not fold(text) for text in self.bank.texts])
        gaps = {
            "Exercises with no text, for which nothing is predicted": ids[empty],
            "Exercises that seem to fit no concept (they have a low confidence)": ids[self.strays],
            "Exercises with no concept, left out of q_matrix.csv and item.csv": ids[~self.bank.labels.any(axis=1)],
            "Concepts with no exercise (GDINA needs their columns dropped)": concepts[total == 0],
            f"Concepts with fewer than {FEW} exercises": concepts[(total > 0) & (total < FEW)],
            "Concepts with no example from you": concepts[(given == 0) & (total > 0)],
        }
        return [f"{title}: {some(list(names))}." for title, names in gaps.items() if len(names)]

    def _accuracy(self) -> str:
        if self.estimate:
            f1, low, high, rows = self.estimate
            return (
                f"Estimated accuracy: micro F1 {f1:.0f}% (95% interval {low:.0f} to {high:.0f}), by cross-validation "
                f"on {rows:,} of your rows. It, and `confidence`, hold only if those are typical of the bank."
            )
        only_ranks = "No estimate of accuracy, and `confidence` only ranks the rows"
        if self.tagger.fine_tuned:
            return f"{only_ranks}: with this method, more would take five further trainings."
        return (
            f"{only_ranks}: more needs {FEWEST_ROWS} typical exercises tagged in the original bank. "
            "Checked rows do not count, because they were picked."
        )
