"""A bank together with its output folder. A run goes one way: read the files into the record, then write the views."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from conceptlink.bank import Bank
from conceptlink.course.corrections import Update
from conceptlink.course.matching import match_view
from conceptlink.course.migration import FORMAT_1_KEYS, record_of_format_1
from conceptlink.course.reading import Source, stored_record
from conceptlink.course.record import Entry, Tags
from conceptlink.errors import InputError
from conceptlink.formats import kinds, q_matrix, view
from conceptlink.formats.banks import Reader
from conceptlink.formats.delimited import csv_bytes
from conceptlink.formats.folder import Folder
from conceptlink.formats.moodle_tags import tag_key
from conceptlink.formats.names import Names, some
from conceptlink.formats.sheet import Layout, Sheet
from conceptlink.formats.syllabus import read_syllabus

if TYPE_CHECKING:
    from conceptlink.formats.moodle import Quiz

CSV, XLSX, XML = VIEWS = ("tags.csv", "tags.xlsx", "tagged.xml")
SUMMARY = "summary.txt"
TABLES = (*kinds.OTHER_SPREADSHEETS, *kinds.WORKBOOKS, ".csv", ".tsv", ".txt")


class Workspace:
    """Reads and checks everything at once, so that bad input stops a run before any model is loaded.

    `entries` are the exercises in the order of the bank, with every decision applied.
    """

    def __init__(self, bank: Path, out: Path, concepts: Path | None, layout: Layout, encoding: str | None) -> None:
        self.folder = Folder(out, [*VIEWS, *q_matrix.FILES, *q_matrix.LEVEL_FILES, SUMMARY])
        in_place = self.folder.name_of(bank)
        self.folder.protect([concepts, None if in_place in VIEWS else bank])
        self._bank, self._encoding = bank, encoding
        self.record = stored_record(out)
        strays = self._strays([bank, concepts])
        if "exercises" in self.folder.memory:
            tables = [self._read_view(name) for name in (CSV, XLSX) if self.folder.has(name)]
            quiz = self._read_view(XML) if self.folder.has(XML) else None
            self.record = record_of_format_1(self.folder.memory, tables, quiz)
        has_record = bool(self.record.concepts)
        listed = read_syllabus(concepts, encoding) if concepts else None
        source = Source(bank, listed, layout, encoding, self.record, ours=has_record and in_place in (CSV, XLSX))
        self.record = source.record

        update = Update(self.record, source.known)
        for name in VIEWS:
            if name != in_place and self.folder.edited(name) and (sheet := self._read_view(name, source)).ours:
                update.read_view(sheet)
        rows = source.apply(update, restore=True, is_copy=not in_place)
        self.entries = self.record.present
        if not self.entries:
            raise InputError(f"{bank} has a header but no exercises")
        self.syllabus = source.syllabus()
        self.has_list = source.listed is not None
        self._quiz, self._questions = source.reader.quiz, dict(enumerate(rows))
        if not self._quiz and source.sheet.ours:
            self._quiz, self._questions = self._quiz_beside()
        self.header = view.header(self.record.others)
        self.notes = [*self.syllabus.notes, *source.sheet.notes, *update.notes(), *strays]

    def write(
        self, rows: Sequence[Sequence[object]], tags: Sequence[Tags], tagged: Bank, summary: str
    ) -> tuple[list[Path], list[Path]]:
        """Write the record and every output. Returns their paths, and the copies of files that the user had edited."""
        files = {CSV: csv_bytes([self.header, *rows])}
        if self._bank.suffix.lower() in kinds.WORKBOOKS or self.folder.has(XLSX):
            from conceptlink.formats.workbook import xlsx_bytes  # openpyxl is slow to import

            files[XLSX] = xlsx_bytes(self.header, rows)
        if self._quiz:
            shown = {entry.key: names for entry, names in zip(self.entries, tags, strict=True)}
            every_concept = set(map(tag_key, [*tagged.concepts, *self._dropped_concepts()]))
            for position, entry in self._questions.items():
                if entry.key in shown:
                    self._quiz.retag(position, shown[entry.key], entry.stamp(shown[entry.key]), every_concept)
            files[XML] = self._quiz.to_bytes()
        ids = [entry.id for entry in self.entries]
        files |= q_matrix.q_matrix_files(ids, tagged)
        files |= q_matrix.level_files(ids, tagged, [self.syllabus.lineage(name) for name in tagged.concepts])
        files[SUMMARY] = f"{summary}\n".encode()

        for entry, names in zip(self.entries, tags, strict=True):
            entry.show(names)
        table = self.syllabus.table
        record = replace(self.record, concepts=tagged.concepts, syllabus=[table.header, *table.rows] if table else None)
        copies = self.folder.write(files, record=record.to_json(), **dict.fromkeys(FORMAT_1_KEYS))
        self.folder.discard(name for name in q_matrix.LEVEL_FILES if name not in files)
        return [self.folder.path / name for name in files], copies

    def _dropped_concepts(self) -> list[str]:
        """The tags to take off questions besides the concepts: our predictions and, with no list, replaced tags."""
        offered = [tags for entry in self.entries for tags in entry.offered]
        return [tag for tags in offered for tag in tags] + ([] if self.has_list else list(self.record.concepts))

    def _reader(self, source: Source | None) -> Reader:
        """A reader for our own files, which were written with the concepts of the last run."""
        known = source.known if source else Names(self.record.concepts)
        has_list = self.record.syllabus or (source and source.listed)
        return Reader(known if has_list else None, encoding=self._encoding, established=known)

    def _read_view(self, name: str, source: Source | None = None) -> Sheet:
        path = self.folder.path / name
        try:
            return self._reader(source).read(path, ours=bool(self.record.concepts))
        except InputError as error:
            raise InputError(
                f"{error}\n{path} may hold corrections: mend it, move it, or choose another --out."
            ) from error

    def _quiz_beside(self) -> "tuple[Quiz | None, dict[int, Entry]]":
        """The Moodle file that must keep up with corrections made in a table, and the entry of each question."""
        for path in (self.folder.path / XML, self._bank.with_name(XML)):
            if path.is_file():
                reader = Reader(self.syllabus.concepts)
                sheet = reader.read(path, ours=True)
                return reader.quiz, match_view(sheet, self.record)
        return None, {}

    def _strays(self, inputs: Sequence[Path | None]) -> list[str]:
        """Stop at corrections that were saved in another format, and note other copies of `tags.csv`."""
        read = {file.resolve() for file in inputs if file}
        strays = [
            path
            for path in sorted(self.folder.path.glob("tags*"))
            if path.suffix.lower() in TABLES and path.name not in VIEWS and path.resolve() not in read
        ]
        for path in strays:
            if path.stem == "tags" and self.folder.has(CSV):
                raise InputError(
                    f"{path} may hold corrections, but only {CSV} and {XLSX} are read. Save it as one of those, "
                    "and move it out of the folder. Nothing was written."
                )
        names = some([path.name for path in strays])
        return [f"Not read: {names}. To take corrections from such a copy, run on it."] if strays else []
