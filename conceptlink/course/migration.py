"""The record of an output folder of format 1, which kept checksums of tagged rows and left the rest to its files."""

from collections.abc import Sequence
from typing import Any

from conceptlink.course.matching import content, match_view
from conceptlink.course.record import Entry, Record
from conceptlink.formats.names import Names, fold
from conceptlink.formats.sheet import Sheet, checksum, unused

FORMAT_1_KEYS = ["exercises", "concepts", "spellings", "offered"]


def record_of_format_1(memory: dict[str, Any], tables: Sequence[Sheet], quiz: Sheet | None) -> Record:
    """The record as of the last run. Edits made since are still to be read from the files."""
    names = Names(memory.get("spellings", ()))
    record = Record(concepts=names.names, syllabus=syllabus_of_format_1(memory))
    for key, past in memory["exercises"].items():
        text, _, identifier = key.partition(" ")
        entry = Entry(checksum([key], 8), identifier, "", content={"text": text}, present=False, place="tags.csv")
        tags, replaced = [names.spelling(tag) for tag in past["tags"]], past["replaced"]
        entry.past = list(replaced)
        if past["corrected"]:
            entry.set_bank(replaced[0] if replaced else None)
            entry.decide(tags, "an earlier tags.csv")
            entry.bank_version = 1
        else:
            entry.set_bank(tags)
        record.entries.append(entry)
    for sheet in tables:
        _add_rows(record, sheet)
    for entry in record.entries:
        entry.unmarked = memory.get("offered", {}).get(entry.content["text"], [])
    if quiz:  # a question is read more fully now, so its text is another
        by_id = {entry.id: entry for entry in record.present}
        for row in quiz.exercises:
            if (same_id := by_id.get(row.id)) and list(same_id.others[:1]) == list(row.others[:1]):
                same_id.text, same_id.content = row.text, content(row, quiz.others)
    return record


def syllabus_of_format_1(memory: dict[str, Any]) -> list[list[str]] | None:
    listed = memory.get("concepts")
    return [["concept", "description"], *map(list, listed.items())] if listed else None


def _add_rows(record: Record, sheet: Sheet) -> None:
    """Give the entries the texts and columns that only the tables have, and add the predicted rows."""
    found = match_view(sheet, record)
    record.others = record.others or sheet.others
    keys = {entry.key for entry in record.entries}
    added = []
    for position, row in enumerate(sheet.exercises):
        written = row.written
        assert written
        entry = found.get(position) or Entry(unused(checksum([row.id, fold(row.text)], 8), keys), "", "", present=False)
        keys.add(entry.key)
        if entry.present:
            continue
        entry.id, entry.text, entry.plain, entry.others = row.id, row.text, row.plain, row.others
        entry.content, entry.present, entry.place = content(row, sheet.others), True, row.place
        if written.suggested:
            entry.offer(written.suggested)
            entry.suggested = written.suggested if entry.decisions else None
        elif entry.decisions and entry.bank is None:
            entry.suggested = ()
        if entry.given is not None:
            entry.mark = written.checked
            if sorted(map(fold, written.tags)) == sorted(map(fold, entry.given)) and entry.decisions:
                entry.decisions[-1].tags = written.tags  # in the user's order
        added.append(entry)
    fresh = set(map(id, added))
    earlier = [entry for entry in record.entries if id(entry) not in fresh]
    record.entries = sorted(earlier + added, key=lambda entry: not entry.present)
