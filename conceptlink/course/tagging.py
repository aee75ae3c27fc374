"""Tagging a bank: from the user's files to `tags.csv`, the Q-matrix and a summary."""

from difflib import get_close_matches
from functools import partial
from pathlib import Path

import numpy as np

from conceptlink.bank import Bank
from conceptlink.course.predicting import predict
from conceptlink.course.reading import bank_of
from conceptlink.course.record import Entry, Tags
from conceptlink.course.tagged import Tagged
from conceptlink.course.within import allowed_concepts
from conceptlink.course.workspace import Workspace
from conceptlink.errors import InputError
from conceptlink.formats.names import fold, join, pieces, with_hint
from conceptlink.formats.sheet import Layout
from conceptlink.linking import linker
from conceptlink.linking.linker import Scores

ALTERNATIVES = 3


def tag(
    bank: str | Path,
    out: str | Path,
    concepts: str | Path | None = None,
    method: str = "fast",
    model: str | None = None,
    layout: Layout | None = None,
    encoding: str | None = None,
    within: str | None = None,
    threshold: float | None = None,
) -> Tagged:
    """Tag the untagged exercises of the file `bank`, and write the results to the folder `out`.

    Corrections in `bank`, or in what an earlier run wrote to `out`, are kept and learned from. With `within`, an
    exercise gets only concepts that have its value in that column. With `threshold`, it gets those whose score
    reaches it.
    """
    if threshold is not None and not 0 < threshold <= 1:
        raise InputError(f"--threshold is {threshold}, but must be above 0 and at most 1, as scores are")
    work = Workspace(Path(bank), Path(out), Path(concepts) if concepts else None, layout or Layout(), encoding)
    entries = work.entries
    tagged = bank_of(entries, work.syllabus)
    allowed = allowed_concepts(within, entries, work.record.others, work.syllabus)
    readable = np.array([bool(fold(text)) for text in tagged.texts])
    given = np.array([entry.given is not None for entry in entries])
    if not readable.any():
        raise InputError(f"{bank} has no text in any row: check the column 'text', or give --text-column")
    taught, asked = np.flatnonzero(given & readable), np.flatnonzero(~given & readable)
    typical = np.array([entries[row].tagged_in_bank for row in taught], dtype=bool)
    make, limit = partial(linker, method, **({"model": model} if model else {})), None if allowed.all() else allowed
    support, found = tagged.take(taught), predict(make, tagged, taught, asked, typical, limit, threshold)

    scores = np.zeros(allowed.shape, dtype=np.float32)
    scores[taught] = found.tagger.score_matrix(support.texts) * allowed[taught]  # only for their alternatives
    tagged.labels[asked], scores[asked] = found.labels, found.scores
    numbers = zip(found.confidence.round(3).tolist(), found.next.tolist(), strict=True)
    checks = dict(zip(asked.tolist(), numbers, strict=True))

    resolve = work.syllabus.concepts.resolve  # keeps the user's order
    tags = [resolve(entry.given or names, entry.tagged_at) for entry, names in zip(entries, tagged.tags, strict=True)]
    offers = _alternatives(tagged, scores)
    rows = [_row(entry, tags[row], offers[row], *checks.get(row, (None, None))) for row, entry in enumerate(entries)]
    notes = work.notes + ([] if work.has_list else _likely_slips(support))
    result = Tagged(work.header, rows, tagged, found.tagger, found.estimate, notes, asked[found.fits_nothing].tolist())
    result.written, result.backups = work.write(rows, tags, tagged, result.summary())
    return result


def _alternatives(tagged: Bank, scores: Scores) -> list[list[str]]:
    """The best few concepts that each exercise does not have."""
    shown = [with_hint(name, tagged.descriptions.get(name, "")) for name in tagged.concepts]
    offers = []
    for row in np.where(tagged.labels, 0, scores):
        offers.append([shown[best] for best in np.argsort(-row, kind="stable")[:ALTERNATIVES] if row[best] > 0])
    return offers


def _row(entry: Entry, tags: Tags, alternatives: Tags, sure: float | None, turn: int | None) -> list[object]:
    """An exercise's cells in `tags.csv`."""
    if entry.given is None:
        ours = [join(tags), join(tags), "predicted", sure, ""]
    else:
        ours = [join(tags), join(entry.suggested or ()), "given", None, entry.mark]
    return [entry.id, entry.text, *ours, join(alternatives), turn, str(entry.stamp(tags)), *entry.others]


def _likely_slips(support: Bank) -> list[str]:
    """With no concept list, a slip of the finger makes a new concept: point at rare names that look like one."""
    counts = dict(zip(support.concepts, support.labels.sum(axis=0).tolist(), strict=True))
    common = [name for name, count in counts.items() if count > 1]
    notes = []
    for name in [name for name, count in counts.items() if count == 1][:200]:
        if len(pieces(name)) > 1 and ";" not in name:
            notes.append(f"{name!r} was taken for one concept. If it is several, separate them with ';'.")
        elif close := get_close_matches(name, common, n=1, cutoff=0.88):
            notes.append(f"{name!r}, used once, was taken for another concept than {close[0]!r}.")
    return notes[:5]
