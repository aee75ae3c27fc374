"""Tagging a bank: from the user's files to `tags.csv`, the Q-matrix and a summary."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from conceptlink.bank import Bank
from conceptlink.course.checking import FEWEST_ROWS, Estimate, confidence, estimate_f1
from conceptlink.course.workspace import Workspace
from conceptlink.errors import InputError
from conceptlink.formats.names import fold, some, tidy
from conceptlink.formats.sheet import Layout
from conceptlink.linking import Linker, linker

FEW = 3
"""A concept with fewer exercises than this is reported."""


@dataclass
class Tagged:
    """The outcome of `tag`. `table` is `tags.csv`, indexed by the row numbers that a spreadsheet shows."""

    table: pd.DataFrame
    bank: Bank
    """Every exercise, with its given or predicted concepts."""
    tagger: Linker
    estimate: Estimate | None
    notes: list[str]
    written: list[Path] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)

    def to_check(self, count: int | None = None) -> pd.DataFrame:
        """The predicted rows, least confident first."""
        rows = self.table[["id", "text", "concepts", "confidence"]].dropna(subset="confidence")
        return rows.sort_values("confidence", kind="stable")[:count]

    def coverage(self) -> pd.DataFrame:
        """How many exercises each concept has, given and predicted."""
        given = (self.table["source"] == "given").to_numpy()
        counts = {"given": self.bank.labels[given].sum(axis=0), "predicted": self.bank.labels[~given].sum(axis=0)}
        return pd.DataFrame(counts, index=pd.Index(self.bank.concepts, name="concept"))

    def summary(self) -> str:
        """What was done, what is thin, how good it is, and what to check first."""
        given, check = self.table["source"] == "given", self.to_check()
        lines = [
            f"{len(self.table):,} exercises and {len(self.bank.concepts):,} concepts: "
            f"{given.sum():,} tagged by you, {len(check):,} predicted.",
            *self.notes,
            *self._gaps(),
        ]
        if len(check):
            lines += [self._accuracy(), "Check these first (for more, sort by confidence):"]
            for number, row in check[:10].iterrows():
                text = tidy(row["text"])
                shown = f"{row['confidence']:.2f}  {text[:48]}{'...' * (len(text) > 48)}  [{row['concepts']}]"
                lines.append(f"  row {number}, id {row['id']}: {shown}")
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)

    def _gaps(self) -> list[str]:
        coverage = self.coverage()
        total, ids = coverage.sum(axis=1), self.table["id"]
        empty = np.array([not text.strip() for text in self.bank.texts])
        gaps = {
            "Exercises with no text, for which nothing is predicted": ids[empty],
            "Exercises with no concept, left out of q_matrix.csv and item.csv": ids[~self.bank.labels.any(axis=1)],
            "Concepts with no exercise (GDINA needs their columns dropped)": total.index[total == 0],
            f"Concepts with fewer than {FEW} exercises": total.index[(total > 0) & (total < FEW)],
            "Concepts with no example from you": total.index[(coverage["given"] == 0) & (total > 0)],
        }
        return [f"{title}: {some(list(names))}." for title, names in gaps.items() if len(names)]

    def _accuracy(self) -> str:
        if self.estimate:
            f1, low, high, rows = self.estimate
            return (
                f"Estimated accuracy: micro F1 {f1:.0f}% (95% interval {low:.0f} to {high:.0f}), by cross-validation "
                f"on {rows:,} of your rows. It holds only if those are typical of the bank."
            )
        if self.tagger.fine_tuned:
            return "No estimate of accuracy: with this method it would take five more trainings."
        return (
            f"No estimate of accuracy: that needs {FEWEST_ROWS} exercises tagged in the original bank. "
            "Corrected rows do not count, because they are the hardest."
        )


def tag(
    bank: str | Path,
    out: str | Path,
    concepts: str | Path | None = None,
    method: str = "fast",
    model: str | None = None,
    layout: Layout | None = None,
    encoding: str | None = None,
) -> Tagged:
    """Tag the untagged exercises of the file `bank`, and write the results to the folder `out`.

    Corrections in `bank`, or in what an earlier run wrote to `out`, are kept and learned from.
    """
    work = Workspace(Path(bank), Path(out), Path(concepts) if concepts else None, layout or Layout(), encoding)
    exercises, names = work.exercises, work.syllabus.concepts.names
    texts = [str(exercise.text) for exercise in exercises]
    tagged = Bank.from_tags(texts, [exercise.given or () for exercise in exercises], names, work.syllabus.descriptions)
    readable = np.array([bool(fold(text)) for text in texts])
    given = np.array([exercise.given is not None for exercise in exercises])
    if not readable.any():
        raise InputError(f"{bank} has no text in any row: check the column 'text', or give --text-column")
    taught, asked = np.flatnonzero(given & readable), np.flatnonzero(~given & readable)
    support, untagged = tagged.take(taught), tagged.take(asked).texts

    make = partial(linker, method, **({"model": model} if model else {}))
    tagger = make().fit(support, untagged)
    sure = np.full(len(texts), np.nan)
    estimate = None
    if untagged:
        scores = tagger.scores(untagged).to_numpy()
        tagged.labels[asked] = tagger.decide(scores)
        sure[asked] = confidence(scores.astype(float), tagged.labels[asked]).round(3)
        if not tagger.fine_tuned:
            typical = np.array([not exercises[row].suggested for row in taught], dtype=bool)
            estimate = estimate_f1(make, support, untagged, typical)

    rows: list[list[object]] = []
    for exercise, predicted, value in zip(exercises, tagged.tags, sure.tolist(), strict=True):
        if exercise.given is None:
            ours = [";".join(predicted), ";".join(predicted), "predicted", None if np.isnan(value) else value, ""]
        else:
            ours = [";".join(exercise.given), ";".join(exercise.suggested), "given", None, exercise.checked]
        rows.append([exercise.id, exercise.text, *ours, *exercise.others])
    table = pd.DataFrame(rows, columns=work.sheet.header(), index=pd.RangeIndex(2, len(rows) + 2, name="row"))
    table["confidence"] = sure
    notes = work.notes + ([] if work.has_list else _likely_slips(support))
    result = Tagged(table, tagged, tagger, estimate, notes)
    result.written, result.backups = work.write(rows, tagged, result.summary())
    return result


def _likely_slips(support: Bank) -> list[str]:
    """With no concept list, a slip of the finger makes a new concept: point at rare names that look like one."""
    counts = dict(zip(support.concepts, support.labels.sum(axis=0).tolist(), strict=True))
    common = [name for name, count in counts.items() if count > 1]
    notes = []
    for name in [name for name, count in counts.items() if count == 1][:200]:
        if "," in name or "，" in name:
            notes.append(f"{name!r} was taken for one concept. If it is several, separate them with ';'.")
        elif close := get_close_matches(name, common, n=1, cutoff=0.88):
            notes.append(f"{name!r}, used once, was taken for another concept than {close[0]!r}.")
    return notes[:5]
