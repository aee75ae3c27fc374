"""What the user did to a row of `tags.csv`, `tags.xlsx` or `tagged.xml` since conceptlink wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlink.course.record import Entry, Tags, same
from conceptlink.errors import InputError
from conceptlink.formats import cells
from conceptlink.formats.marks import is_checked
from conceptlink.formats.names import Names, fold, fold_all, lost_letters
from conceptlink.formats.sheet import Sheet, Stamp, Written, checksum

OVERRULE = "overrule"
"""Under `checked`, it settles a doubt in favour of its row."""


@dataclass
class Edit:
    """A row on which the user has spoken."""

    tags: Tags | None
    """None takes their word back."""
    outdated: bool
    """Whether the row was written before the exercise's last decision, or may have been."""
    fingerprint: str | None = None
    """What the same edit has in any copy of the file, if the row can tell."""
    overrules: bool = False


def edit_in(row: Written, entry: Entry, place: str) -> Edit | None:
    """What a row says beyond what was written in it, if anything."""
    if fold(row.checked) == OVERRULE:
        return Edit(row.tags, False, row.stamp and _fingerprint(row.stamp, [*row.tags, OVERRULE]), overrules=True)
    vouched = is_checked(row.checked, place) or row.source == "given"
    return _stamped(row, row.stamp, entry, vouched) if row.stamp else _unstamped(row, entry, vouched, place)


def _stamped(row: Written, stamp: Stamp, entry: Entry, vouched: bool) -> Edit | None:
    as_suggested = same(row.tags, row.suggested) and (stamp.predicted or row.source == "predicted")
    untouched = stamp.fits(row.tags) or as_suggested
    tags: Tags | None = row.tags
    outdated = stamp.version < len(entry.decisions)
    if untouched and stamp.predicted:
        if not vouched:
            return None
    elif untouched and row.source == "predicted":
        tags = None
    elif untouched:
        if entry.had(tags):
            return None
        outdated = bool(entry.decisions)  # it was decided in another folder
    return Edit(tags, outdated, _fingerprint(stamp, tags))


def _unstamped(row: Written, entry: Entry, vouched: bool, place: str) -> Edit | None:
    """A row of format 1, or one whose stamp was deleted, is compared with `suggested` or else with the record."""
    maybe_ours = False
    if not vouched and row.suggested is None:
        if not entry.offered and not entry.past and row.source == "predicted":
            raise InputError(f"{place}: with no column 'suggested', a correction is not told from a prediction")
        if (entry.offered and same(row.tags, entry.offered[-1])) or not (row.tags or row.source):
            return None
        maybe_ours = any(same(row.tags, tags) for tags in entry.offered)
    elif not vouched and same(row.tags, row.suggested):
        return None
    decided = bool(entry.decisions) and entry.given is not None
    return Edit(row.tags, maybe_ours or (decided if row.source == "predicted" else entry.had(row.tags)))


def _fingerprint(stamp: Stamp, tags: Tags | None) -> str:
    return checksum([str(stamp), repr(None if tags is None else fold_all(tags))], 8)


class Conversions:
    """Undoes what a spreadsheet did to the names of concepts in one file, such as 1.10 saved as 1.1."""

    def __init__(self, sheet: Sheet, concepts: Names) -> None:
        self._concepts = concepts
        self._codes = [name for name in concepts.names if cells.convertible(name)]
        rows = [exercise.written for exercise in sheet.exercises if exercise.written]
        kept = [row.suggested or () for row in rows]
        kept += [row.tags for row in rows if not row.literal and row.stamp and row.stamp.fits(row.tags)]
        self._spared = any(len(tags) == 1 and cells.would_change(tags[0]) for tags in kept)
        """Whether the file has a cell that a spreadsheet would have changed."""

    def undo(self, row: Written, entry: Entry, place: str) -> None:
        """Put back the names in a row, or stop if it cannot be told what the user meant."""
        self._refuse_lost_letters(row.tags, place)
        if row.literal or len(row.tags) != 1:
            return
        (cell,) = row.tags
        meant = [code for code in self._codes if cells.converted(code, cell)]
        if not meant:
            return
        was = next((code for code in [cell, *meant] if _was_written(code, row, entry)), None)
        if was == cell:
            return
        if cell in self._concepts:
            if self._spared and (was is None or same(row.suggested, [was])):
                return
            if self._spared or was is None:
                meant, was = [cell, *meant], None
        if was is None and len(meant) > 1:
            raise InputError(
                f"{place}: {cell!r} may be {meant[0]!r} or {meant[1]!r}, since a spreadsheet saves both alike. "
                f"Type the one that you mean with a semicolon after it, as in '{meant[0]};'."
            )
        if same(row.suggested, row.tags):
            row.suggested = (was or meant[0],)
        row.tags = (was or meant[0],)

    def _refuse_lost_letters(self, tags: Sequence[str], place: str) -> None:
        for tag in tags:
            if (
                "?" in tag
                and tag not in self._concepts
                and any(lost_letters(tag, name) for name in self._concepts.names)
            ):
                raise InputError(
                    f"{place}: the concept {tag!r} lost its letters when the file was saved. If it is still open, "
                    "save it again as 'CSV UTF-8' or xlsx. If not, move it away and run on the original bank."
                )


def _was_written(name: str, row: Written, entry: Entry) -> bool:
    if row.stamp:
        return row.stamp.fits([name])
    return same([name], entry.given if entry.given is not None else next(reversed(entry.offered), None))
