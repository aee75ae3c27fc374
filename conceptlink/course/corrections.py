"""Bringing the record up to date: first with the edits in our own files, then with the bank.

Only a later decision replaces a decision. Where it cannot be told which of two came last, the run stops.
"""

from collections.abc import Sequence

from conceptlink.course.edits import OVERRULE, Conversions, Edit, edit_in
from conceptlink.course.matching import content, match_bank, match_view
from conceptlink.course.record import Entry, Record, Tags, same
from conceptlink.errors import InputError
from conceptlink.formats.cells import as_written
from conceptlink.formats.marks import is_checked
from conceptlink.formats.names import Names, fold, join, some
from conceptlink.formats.sheet import Exercise, Sheet, checksum, unused


class Update:
    """One run's changes to a record."""

    def __init__(self, record: Record, concepts: Names) -> None:
        self.record, self._concepts = record, concepts
        self._keys = {entry.key for entry in record.entries}
        self._decided: set[str] = set()
        self._settled: set[str] = set()
        self._doubts: dict[str, InputError] = {}
        self._named: dict[str, list[str]] = {}

    def read_view(self, sheet: Sheet, is_copy: bool = False) -> list[Entry]:
        """Add the decisions in one of our own files, and return the entry of each row.

        A copy lies outside the output folder, so no run has brought it up to date, and it may be edited again.
        """
        found = match_view(sheet, self.record)
        conversions = Conversions(sheet, self._concepts)
        entries = []
        for position, row in enumerate(sheet.exercises):
            written = row.written
            assert written
            entry = found.get(position) or self._adopt(row, sheet)
            entries.append(entry)
            if position in found and written.stamp and written.stamp.key != entry.key:
                written.stamp = None
            conversions.undo(written, entry, row.place)
            if edit := edit_in(written, entry, row.place):
                if is_copy and written.stamp and entry.tagged_at.startswith(f"{sheet.path}, "):
                    edit.outdated = False
                self._take(edit, row, entry)
            self._read_mark(row, entry)
        return entries

    def follow_view(self, sheet: Sheet, entries: Sequence[Entry], restore: bool) -> None:
        """Take a view for the bank: its texts, columns and new rows. With `restore`, rows that it lacks stay."""
        in_view = set(map(id, entries))
        lacking = [entry for entry in self.record.present if id(entry) not in in_view]
        if len(lacking) == len(self.record.present) and entries:
            self._refuse_another_bank(sheet)
            restore = False
        columns = [self.record.others.index(title) if title in self.record.others else None for title in sheet.others]
        for entry in self.record.entries:
            cells = [*entry.others, *[""] * len(self.record.others)]
            entry.others = ["" if column is None else cells[column] for column in columns]
        for entry in lacking:
            entry.present = restore
        if lacking and restore:
            self._named[f"Rows that {sheet.path} lacks were put back (to drop one, delete it from the bank)"] = [
                entry.id for entry in lacking
            ]
        ids = {entry.id for entry in lacking if restore}
        numbers = {entry.id for entry in self.record.present}
        for row, entry in sorted(zip(sheet.exercises, entries, strict=True), key=lambda pair: not pair[1].present):
            text = as_written(entry.text, row.text)
            if text != entry.text:
                entry.plain = row.plain
            # A new row has no id, and an older copy may have another row's number.
            wanted = entry.id if not row.id or row.id in numbers else as_written(entry.id, row.id)
            entry.id = unused(wanted or f"row-{len(ids) + 2}", ids)
            ids.add(entry.id)
            entry.text, entry.present, entry.place = text, True, row.place
            entry.others = [as_written(old, new) for old, new in zip(entry.others, row.others, strict=True)]
        self.record.others = sheet.others

    def read_bank(self, sheet: Sheet, file: str) -> list[Entry]:
        """Follow the user's own bank, whose checksum is `file`, and return the entry of each row."""
        found = match_bank(sheet, self.record)
        if not found:
            self._refuse_another_bank(sheet)
        entries = []
        for position, row in enumerate(sheet.exercises):
            entry = found.get(position) or self._new_entry(row)
            parts = content(row, sheet.others)
            if entry.decisions and entry.content.get("stem", parts["stem"]) != parts["stem"]:
                self._name("Corrections were kept by their id, though the text has changed, for", row.id)
            entry.id, entry.text, entry.plain, entry.others = row.id, row.text, row.plain, row.others
            entry.content, entry.place = parts, row.place
            is_unchanged = file in self.record.banks or same(row.given, entry.by_file.get(sheet.path.name))
            self._take_bank_tags(row, entry, is_unchanged)
            if row.given is not None:
                entry.by_file[sheet.path.name] = row.given
            entries.append(entry)
        in_bank = set(map(id, entries))
        for entry in self.record.entries:
            entry.present = id(entry) in in_bank
        self.record.entries = entries + [entry for entry in self.record.entries if not entry.present]
        self.record.others = sheet.others
        self.record.banks += [] if file in self.record.banks else [file]
        return entries

    def stop_if_in_doubt(self) -> None:
        """Once every file has been read: refuse to go on if two of them disagree and neither overrules."""
        for key, doubt in self._doubts.items():
            if key not in self._settled:
                raise doubt

    def notes(self) -> list[str]:
        """What was taken in, and what has no row."""
        notes = [f"New decisions of yours: {len(self._decided):,}."] if self._decided else []
        notes += [f"{title}: {some(ids)}." for title, ids in self._named.items()]
        lost = [entry for entry in self.record.entries if not entry.present and _is_corrected(entry)]
        if lost:
            shown = [f"{entry.readable[:100] or entry.id!r} {_shown(entry.given)}" for entry in lost]
            notes.append(f"Corrections with no row in the bank, kept in case it returns: {some(shown)}.")
        return notes

    def _take(self, edit: Edit, row: Exercise, entry: Entry) -> None:
        assert row.written
        if edit.fingerprint in entry.taken:
            return
        entry.taken += [edit.fingerprint] if edit.fingerprint else []
        is_overruled = entry.key in self._settled and not edit.overrules
        self._settled |= {entry.key} if edit.overrules else set()
        if is_overruled or same(edit.tags, entry.given):
            return
        if not edit.overrules and (edit.outdated or entry.key in self._decided):
            self._doubts.setdefault(entry.key, _doubt(entry, edit.tags, row.place))
            return
        suggested = row.written.suggested
        if entry.given is None and (entry.offered or suggested or row.written.source == "predicted"):
            entry.suggested = suggested or next(reversed(entry.offered), ())
        self._decide(entry, edit.tags, row.place)

    def _take_bank_tags(self, row: Exercise, entry: Entry, is_unchanged: bool) -> None:
        """The bank's tags hold until there is a decision. After one, only a change to them is another."""
        tags = row.given
        if not row.revised and any(same(tags, old) for old in entry.unmarked) and not entry.had(tags):
            self._name("Earlier predictions were not taken for your tags in", row.id)
            tags = None
        is_news = tags is not None and not same(tags, entry.bank) and not same(tags, entry.given)
        if is_news and (entry.decisions or row.revised) and not is_unchanged and entry.key not in self._settled:
            if entry.decisions and (entry.bank_version < len(entry.decisions) or entry.had(tags)):
                raise _doubt(entry, tags, row.place)
            if entry.given is None:
                entry.suggested = next(reversed(entry.offered), ())
            self._decide(entry, tags, row.place)
        entry.set_bank(tags)
        if tags is not None and not same(tags, entry.given):
            self._name("Your corrections overrule the tags in the bank for", row.id)

    def _decide(self, entry: Entry, tags: Tags | None, place: str) -> None:
        entry.decide(tags, place)
        entry.mark = ""
        self._decided.add(entry.key)

    def _read_mark(self, row: Exercise, entry: Entry) -> None:
        written = row.written
        assert written
        if not same(written.tags, entry.given):
            return
        if is_checked(written.checked, row.place):
            entry.mark = "x" if fold(written.checked) == OVERRULE else written.checked
        elif entry.mark and written.source == "given" and not row.unseen and same(entry.suggested, entry.given):
            self._name("Clearing a mark takes nothing back; set `source` to predicted for that in", entry.id)

    def _adopt(self, row: Exercise, sheet: Sheet) -> Entry:
        """An entry for a row that the record lacks: one that was added by hand, or whose record is not at hand."""
        written = row.written
        assert written
        entry = self._new_entry(row, written.stamp.key if written.stamp else None)
        entry.present, entry.content = False, content(row, sheet.others)
        by_title = dict(zip(sheet.others, row.others, strict=True))
        entry.others = [by_title.get(title, "") for title in self.record.others]
        stamp = written.stamp
        if stamp and not stamp.predicted and not stamp.version and stamp.fits(written.tags):
            entry.set_bank(written.tags)
        return entry

    def _new_entry(self, row: Exercise, key: str | None = None) -> Entry:
        entry = Entry(unused(key or checksum([row.id, row.text], 8), self._keys), row.id, row.text, plain=row.plain)
        entry.place = row.place
        self._keys.add(entry.key)
        self.record.entries.append(entry)
        return entry

    def _refuse_another_bank(self, sheet: Sheet) -> None:
        if corrected := [entry for entry in self.record.present if _is_corrected(entry)]:
            raise InputError(
                f"The output folder holds your corrections to another bank: {sheet.path} has none of its exercises, "
                f"such as {corrected[0].readable[:50]!r}. Choose another --out. Nothing was written."
            )

    def _name(self, title: str, identifier: str) -> None:
        self._named.setdefault(title, []).append(identifier)


def _is_corrected(entry: Entry) -> bool:
    return bool(entry.decisions) and entry.given is not None


def _doubt(entry: Entry, tags: Tags | None, place: str) -> InputError:
    known = _shown(entry.given)
    return InputError(
        f"The exercise {entry.id!r} was {known} in {entry.tagged_at} but is {_shown(tags)} in {place}, and it is not "
        f"plain which came last. Make them agree, or in the table that is right put the word {OVERRULE} under "
        "`checked`. Nothing was written."
    )


def _shown(tags: Tags | None) -> str:
    return "left to be predicted" if tags is None else f"tagged {join(tags)!r}" if tags else "tagged with no concept"
