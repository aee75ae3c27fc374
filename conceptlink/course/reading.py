"""Reading a user's bank and concept list into the record."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from conceptlink.bank import Bank
from conceptlink.course.corrections import Update
from conceptlink.course.migration import syllabus_of_format_1
from conceptlink.course.record import Entry, Record
from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.formats.banks import Reader
from conceptlink.formats.folder import MEMORY, file_checksum, read_memory
from conceptlink.formats.names import Names, fold, pieces
from conceptlink.formats.sheet import Layout, Sheet
from conceptlink.formats.syllabus import Syllabus, read_syllabus, syllabus_in
from conceptlink.formats.table import Table


def read_bank(
    path: str | Path,
    concepts: str | Path | Syllabus | None = None,
    layout: Layout | None = None,
    encoding: str | None = None,
) -> Bank:
    """The exercises that the user tagged in any file that `tag` reads. Predictions are not tags. Nothing is written."""
    path = Path(path)
    if isinstance(concepts, str | Path):
        concepts = read_syllabus(Path(concepts), encoding) if concepts else None
    source = Source(path, concepts, layout or Layout(), encoding, Record())
    source.apply(Update(source.record, source.known), restore=False)
    tagged = [entry for entry in source.record.present if entry.given is not None and fold(entry.readable)]
    if not tagged:
        raise InputError(f"{path} has no tagged exercise: fill in a column 'concepts', or give --concepts-column")
    return bank_of(tagged, source.syllabus())


def bank_of(entries: Sequence[Entry], syllabus: Syllabus) -> Bank:
    """The entries with their given tags, and no concept for those that have none."""
    tags = [syllabus.concepts.resolve(entry.given or (), entry.tagged_at) for entry in entries]
    texts = [entry.readable for entry in entries]
    return Bank.from_tags(texts, tags, syllabus.concepts.names, syllabus.descriptions, parents=syllabus.parents)


def stored_record(folder: Path) -> Record:
    """The record in a folder. Of one in format 1, it is only the concepts."""
    memory = read_memory(folder)
    if "record" not in memory:
        return Record(concepts=memory.get("spellings", ()), syllabus=syllabus_of_format_1(memory))
    try:
        return Record.from_json(memory["record"])
    except (TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{folder / MEMORY} is damaged: move it away, and it is rebuilt from tags.csv") from error


class Source:
    """The file that a run is on, which is a bank or one of our views, with the concepts that go with it."""

    def __init__(
        self,
        path: Path,
        concepts: Syllabus | None,
        layout: Layout,
        encoding: str | None,
        record: Record,
        ours: bool = False,
    ) -> None:
        self.path, self.record, self.listed = path, record, concepts
        self.reader = Reader(self.listed.concepts if self.listed else None, layout, encoding, Names(record.concepts))
        self.sheet: Sheet = self.reader.read(path, ours)
        self.borrowed = self.sheet.ours and not record.concepts
        """Whether the record is that of the folder from which a view was taken."""
        if self.borrowed:
            self.record = stored_record(path.parent)
            self.reader.established = Names(self.record.concepts)
        remembered = not concepts and (self.sheet.ours or self.sheet.returned) and self.record.syllabus
        if remembered:
            header, *rows = remembered
            self.listed = syllabus_in(Table(Path("the last concept list"), header, rows, list(range(2, len(rows) + 2))))
            self.listed.notes.append(f"Used the {len(rows)} concepts of the last run. To change them, give --concepts.")
            self.reader.concepts = self.listed.concepts
        if (remembered and not self.sheet.ours) or (
            self.sheet.ours and self.reader.quiz and (remembered or self.borrowed)
        ):
            self.sheet = self.reader.read(path, ours)  # which of Moodle's tags are concepts depends on the list

    @property
    def known(self) -> Names:
        """The concepts that are known before the bank's tags are."""
        return Names([*self.record.concepts, *(self.listed.concepts.names if self.listed else ())])

    def apply(self, update: Update, restore: bool, is_copy: bool = True) -> list[Entry]:
        """Bring the record up to date with this file, and return the entry of each row."""
        if self.sheet.ours:
            entries = update.read_view(self.sheet, is_copy)
            update.follow_view(self.sheet, entries, restore and not self.borrowed)
        else:
            entries = update.read_bank(self.sheet, file_checksum(self.path) or "")
        update.stop_if_in_doubt()
        return entries

    def syllabus(self) -> Syllabus:
        """The concept list or, with none, the concepts that the user's tags name."""
        syllabus = self.listed or Syllabus(self._concepts_in_use())
        count = len(syllabus.concepts.names)
        limits.within(count, limits.CONCEPTS, "concepts", self.path)
        limits.within(count * len(self.record.present), limits.CELLS, "exercises times concepts", self.path)
        return syllabus

    def _concepts_in_use(self) -> Names:
        places = {tag: entry.tagged_at for entry in reversed(self.record.present) for tag in entry.given or ()}
        tags = [tag for entry in self.record.present for tag in entry.given or ()]
        if not self.record.concepts:  # a tags.csv on its own is all that is left of the concept list
            rows = [row.written for row in self.sheet.exercises if row.written and row.written.source == "predicted"]
            tags += [tag for row in rows for tag in row.suggested or ()]
        if not tags:
            raise InputError(
                f"{self.path} has no tagged exercise, so there are no concepts. Fill in a column 'concepts' for a "
                "few, name your own column with --concepts-column, or give a list of concepts with --concepts."
            )
        names = Names.used_in(tags, self.record.concepts)
        if not self.sheet.exercises or not self.sheet.exercises[0].unseen:  # a Moodle tag is one name
            _refuse_joined(names, Names(self.record.concepts), places)
        return names


def _refuse_joined(names: Names, established: Names, places: dict[str, str]) -> None:
    """Stop at a new name, such as "stack, recursion", of which a part is a concept or a part of another name."""
    uses = Counter(part for name in names.names for part in set(map(fold, pieces(name))))
    for name in names.names:
        if name in established or name not in places or re.search("[;；]", name):
            continue
        joined = len(pieces(name)) > 1 and any(uses[fold(part)] > 1 for part in pieces(name))
        if joined or ("/" in name and all(part in names for part in name.split("/"))):
            raise InputError(
                f"{places[name]}: {name!r} may be one concept or several. If it is several, separate them with ';'. "
                "If it is one, give the list of concepts with --concepts."
            )
