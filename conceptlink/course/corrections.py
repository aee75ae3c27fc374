"""Carrying the user's corrections from the files in the output folder into a new run.

One exercise may be tagged in the input, in `tags.csv`, in `tags.xlsx` and in `tagged.xml`. The folder's memory says
what was last written for it, and so which of them has changed since. The changed one wins. If two have changed and
disagree, the run stops before it writes anything.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypedDict

from conceptlink.errors import InputError
from conceptlink.formats.names import fold, fold_all, lost_letters, some
from conceptlink.formats.sheet import Exercise, Sheet

SAME_EXERCISE = 0.85
"""The share of their letter pairs that two texts with one id must have in common to be one exercise, reworded."""


class Past(TypedDict):
    """What is remembered of an exercise on which the user has spoken."""

    tags: list[str]
    corrected: bool
    """Whether the tags are a correction, which the original bank does not have."""
    replaced: list[list[str]]
    """The tags that corrections have overruled."""


@dataclass
class Merged:
    """The input's exercises with the corrections applied."""

    exercises: list[Exercise]
    pasts: dict[str, Past] = field(default_factory=dict)
    incomplete: list[Sheet] = field(default_factory=list)
    """Earlier outputs with tagged rows that the input no longer has."""
    notes: list[str] = field(default_factory=list)


def merge(sheet: Sheet, earlier: Sequence[Sheet], edited: Sequence[Sheet], pasts: dict[str, Past]) -> Merged:
    """Apply the corrections in the `earlier` outputs, of which some are `edited`. `sheet` may be one of them."""
    merged = Merged([])
    in_place = any(output is sheet for output in earlier)
    versions: list[list[Exercise]] = [[] for _ in sheet.exercises]
    for output in earlier:
        rows = match(output.exercises, sheet.exercises)
        for position, row in rows.items():
            versions[row].append(output.exercises[position])
        gone = [old for position, old in enumerate(output.exercises) if position not in rows and old.given is not None]
        if gone:
            merged.incomplete.append(output)
        # A row that the user deleted from one output lives on, untouched, in the others.
        if not in_place or any(output is other for other in edited):
            _refuse_to_drop([old for old in gone if _changed(old, pasts) or pasts[_key(old)]["corrected"]], sheet)

    carried: list[str] = []
    overruled: list[str] = []
    for exercise, others in zip(sheet.exercises, versions, strict=True):
        winner, past = _settle(exercise, others, pasts, sheet.ours, in_place)
        merged.exercises.append(winner)
        if past:
            merged.pasts[_key(winner)] = past
        if winner.given is not None and _tags(winner) != _tags(exercise):
            (carried if exercise.given is None else overruled).append(exercise.id)
    if carried or overruled:
        merged.notes.append(f"Corrections taken from the output folder: {len(carried + overruled):,}.")
    if overruled:
        merged.notes.append(f"Corrections overrule the tags in {sheet.path} for: {some(overruled)}.")
    return merged


def _settle(
    exercise: Exercise, versions: list[Exercise], pasts: dict[str, Past], ours: bool, in_place: bool
) -> tuple[Exercise, Past | None]:
    """The exercise with the user's latest word, and what to remember of it."""
    spoken = [version for version in versions if version.given is not None]
    past = next((pasts[key] for version in spoken if (key := _key(version)) in pasts), None)
    last, replaced = (past["tags"], past["replaced"]) if past else (None, [])
    claims = [version for version in spoken if _tags(version) != last]
    standing = [version for version in spoken if _tags(version) == last] if past and past["corrected"] else []
    corrected = bool(claims or standing)

    if exercise.given is not None and _tags(exercise) != last and not in_place:
        outdated = _tags(exercise) in replaced
        if ours:  # a copy of tags.csv: newer than the folder's, unless it brings back tags that were corrected
            claims += [exercise, *(standing if outdated else [])]
            corrected = True
        elif not outdated:  # the original bank, edited since: which of the two edits came last is unknown
            claims += [exercise, *(standing if not claims else [])]
    for claim in claims[1:]:
        if _tags(claim) != _tags(claims[0]):
            raise InputError(
                f"The exercise {exercise.id!r} is tagged {_shown(claims[0])} in {claims[0].place} but {_shown(claim)} "
                f"in {claim.place}. Make them agree, or choose another --out. Nothing was written."
            )

    winner = next(iter(claims or standing), exercise)
    if winner.given is None:
        return exercise, None
    if corrected and last is not None and last != _tags(winner) and last not in replaced:
        replaced = [*replaced, last]
    every = [winner, exercise, *(versions if corrected else spoken)]
    settled = replace(
        exercise,
        given=winner.given,
        suggested=next((version.suggested for version in every if version.suggested), ()),
        checked=next((version.checked for version in every if version.checked.strip()), ""),
        tagged_at=winner.place,
    )
    return settled, Past(tags=fold_all(winner.given), corrected=corrected, replaced=replaced)


def _refuse_to_drop(corrections: list[Exercise], sheet: Sheet) -> None:
    if corrections:
        raise InputError(
            f"{corrections[0].place} holds your tags for {corrections[0].text[:50]!r}, which is not in {sheet.path} "
            f"(such rows: {len(corrections):,}). Run on the corrected file, delete those rows from it, or choose "
            "another --out. Nothing was written."
        )


def refuse_lost_letters(sheet: Sheet, concepts: Sequence[str]) -> None:
    """Stop at a file whose concept names were destroyed in saving: they would pass for corrections."""
    for exercise in sheet.exercises:
        for tag in exercise.given or ():
            if "?" in tag and tag not in concepts and any(lost_letters(tag, name) for name in concepts):
                raise InputError(
                    f"{exercise.place}: the concept {tag!r} lost its letters when the file was saved. If it is still "
                    "open, save it again as 'CSV UTF-8' or xlsx. If not, move it away and run on the original bank."
                )


def forget_offered(sheet: Sheet, offered: dict[str, list[list[str]]]) -> None:
    """Untag the questions that carry our own earlier predictions, as they do after a trip through Moodle."""
    returned = [exercise for exercise in sheet.exercises if _tags(exercise) in offered.get(_text_key(exercise), [])]
    for exercise in returned:
        exercise.given = None
    if returned:
        sheet.notes.append(
            f"Questions whose tags are earlier predictions, and so not taken for yours: {len(returned):,}."
        )


def remember_offered(
    offered: dict[str, list[list[str]]], exercises: Iterable[Exercise], tags: Iterable[Sequence[str]]
) -> dict[str, list[list[str]]]:
    """Every prediction ever written for Moodle, by question, but for those that the user has since made their own."""
    offered = dict(offered)
    for exercise, names in zip(exercises, tags, strict=True):
        before = [old for old in offered.get(_text_key(exercise), []) if old != fold_all(names)]
        offered[_text_key(exercise)] = [*before, fold_all(names)] if exercise.given is None and names else before
    return {key: value for key, value in offered.items() if value}


def match(old: Sequence[Exercise], new: Sequence[Exercise]) -> dict[int, int]:
    """Which of the `new` exercises each `old` one is, by position.

    Text counts for more than id: Excel turns 007 into 7 and 1-2 into a date, and numbered rows shift.
    """
    found: dict[int, int] = {}
    keys: list[Callable[[Exercise], Hashable]] = [lambda e: (e.id, _text_key(e)), _key, _text_key, _plain_id]
    for key in keys:
        waiting: dict[Any, list[int]] = defaultdict(list)
        for row in sorted(set(range(len(new))) - set(found.values()), reverse=True):
            waiting[key(new[row])].append(row)
        for position, exercise in enumerate(old):
            rows = [] if position in found else waiting[key(exercise)]
            if rows and (key is not _plain_id or _reworded(exercise.text, new[rows[-1]].text)):
                found[position] = rows.pop()
    return found


def _reworded(old: str, new: str) -> bool:
    first, second = (set(pairwise(fold(text))) for text in (old, new))
    return lost_letters(old, new) or 2 * len(first & second) > SAME_EXERCISE * (len(first) + len(second))


def _plain_id(exercise: Exercise) -> str:
    return exercise.id.lstrip("0")


def _text_key(exercise: Exercise) -> str:
    """A checksum, so that the folder's memory holds no exercise."""
    return hashlib.sha256(fold(exercise.text).encode()).hexdigest()[:16]


def _key(exercise: Exercise) -> str:
    return f"{_text_key(exercise)} {_plain_id(exercise)}"


def _tags(exercise: Exercise) -> list[str] | None:
    return None if exercise.given is None else fold_all(exercise.given)


def _changed(exercise: Exercise, pasts: dict[str, Past]) -> bool:
    return _key(exercise) not in pasts or pasts[_key(exercise)]["tags"] != _tags(exercise)


def _shown(exercise: Exercise) -> str:
    return repr(";".join(exercise.given)) if exercise.given else "with no concept"
