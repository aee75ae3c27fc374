"""A bank together with its output folder: what to read from both, and what to write back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conceptlink.bank import Bank
from conceptlink.course.corrections import forget_offered, match, merge, refuse_lost_letters, remember_offered
from conceptlink.errors import InputError
from conceptlink.formats import limits, q_matrix
from conceptlink.formats.delimited import csv_bytes
from conceptlink.formats.folder import Folder, read_memory
from conceptlink.formats.moodle import Quiz, moodle_tag
from conceptlink.formats.names import Names
from conceptlink.formats.sheet import Layout, Sheet, read_sheet
from conceptlink.formats.syllabus import Syllabus, read_syllabus
from conceptlink.formats.table import WORKBOOKS
from conceptlink.formats.workbook import xlsx_bytes

CSV, XLSX, XML = BANKS = ("tags.csv", "tags.xlsx", "tagged.xml")
SUMMARY = "summary.txt"


class Workspace:
    """Reads and checks everything at once, so that bad input stops a run before any model is loaded.

    `exercises` has the corrections applied, and every given tag spelled as `syllabus` spells it.
    """

    def __init__(self, bank: Path, out: Path, concepts: Path | None, layout: Layout, encoding: str | None) -> None:
        self.folder = Folder(out, [*BANKS, *q_matrix.FILES, SUMMARY])
        self._name = self.folder.name_of(bank)
        self.folder.protect([concepts, None if self._name in BANKS else bank])
        self._bank, self._encoding = bank, encoding
        self._quiz: Quiz | None = None
        self._listed = read_syllabus(concepts, encoding) if concepts else None
        self.sheet = self._read(bank, layout)
        if not concepts and self.sheet.ours and (listed := self._memory().get("concepts")):
            self._listed = Syllabus(Names(listed), {name: text for name, text in listed.items() if text})
            self._listed.notes.append(
                f"Used the {len(listed)} concepts of the last run. To change them, give --concepts."
            )
            if self._quiz:
                self.sheet = self._read(bank, layout)
        if self._quiz and not self.sheet.ours and self._name != XML:
            forget_offered(self.sheet, self._memory().get("offered", {}))

        earlier = {name: self._read_earlier(name) for name in BANKS if self._may_hold_corrections(name)}
        edited = [output for name, output in earlier.items() if self.folder.edited(name)]
        for output in (self.sheet, *edited):
            refuse_lost_letters(output, self._memory().get("spellings", ()))
        self._merged = merge(self.sheet, list(earlier.values()), edited, self.folder.memory.get("exercises", {}))
        self.syllabus = self._listed or Syllabus(self._concepts_in_use())
        self.has_list = self._listed is not None
        limits.within(len(self.syllabus.concepts.names), limits.CONCEPTS, "concepts", bank)
        size = len(self.syllabus.concepts.names) * len(self.sheet.exercises)
        limits.within(size, limits.CELLS, "exercises times concepts", bank)
        self.exercises = [
            replace(exercise, given=self.syllabus.concepts.resolve(exercise.given, exercise.tagged_at))
            if exercise.given
            else exercise
            for exercise in self._merged.exercises
        ]
        if not self._quiz:
            self._quiz = self._quiz_beside()
        self.notes = [*self.syllabus.notes, *self.sheet.notes, *self._merged.notes]

    def write(self, rows: Sequence[Sequence[object]], tagged: Bank, summary: str) -> tuple[list[Path], list[Path]]:
        """Write every output. Returns their paths, and the copies made of files that the user had edited."""
        header = self.sheet.header()
        memory: dict[str, object] = {"spellings": tagged.concepts}
        files = {CSV: csv_bytes([header, *rows])}
        if self._bank.suffix.lower() in WORKBOOKS or self.folder.has(XLSX):
            files[XLSX] = xlsx_bytes(header, rows)
        if self._quiz:
            tags = tagged.tags
            ours = Names(map(moodle_tag, [*tagged.concepts, *self._memory().get("spellings", ())]))
            for position, row in match(self._quiz.sheet.exercises, self.exercises).items():
                self._quiz.retag(position, tags[row], self.exercises[row].given is None, ours)
            files[XML] = self._quiz.to_bytes()
            memory["offered"] = remember_offered(self._memory().get("offered", {}), self.exercises, tags)
        files |= q_matrix.q_matrix_files([exercise.id for exercise in self.exercises], tagged)
        files[SUMMARY] = f"{summary}\n".encode()
        listed = self._listed and {name: self._listed.descriptions.get(name, "") for name in tagged.concepts}
        keep = [output.path.name for output in self._merged.incomplete]
        copies = self.folder.write(files, keep, exercises=self._merged.pasts, concepts=listed, **memory)
        return [self.folder.path / name for name in files], copies

    def _memory(self) -> dict:
        """The output folder's memory or, for a new folder, that of the folder the input came from."""
        known = "exercises" in self.folder.memory or self._bank.name not in BANKS
        return self.folder.memory if known else read_memory(self._bank.parent)

    def _names(self) -> Names | None:
        return self._listed.concepts if self._listed else None

    def _read(self, path: Path, layout: Layout) -> Sheet:
        if path.suffix.lower() == ".xml":
            self._quiz = Quiz(path, self._names())
            return self._quiz.sheet
        return read_sheet(path, self._names(), layout, self._encoding_of(self._name))

    def _encoding_of(self, name: str | None) -> str | None:
        """`--encoding` is about the user's files; an untouched output is UTF-8."""
        return "utf-8" if name and not self.folder.edited(name) else self._encoding

    def _may_hold_corrections(self, name: str) -> bool:
        if name == self._name:
            return self.sheet.ours
        return self.folder.edited(name) or (name == CSV and self.folder.has(name))  # untouched, the three agree

    def _read_earlier(self, name: str) -> Sheet:
        if name == self._name:
            return self.sheet
        path = self.folder.path / name
        try:
            if name == XML:
                return Quiz(path, self._names()).sheet
            return read_sheet(path, self._names(), Layout(), self._encoding_of(name))
        except InputError as error:
            raise InputError(
                f"{error}\n{path} may hold corrections: mend it, move it, or choose another --out."
            ) from error

    def _quiz_beside(self) -> Quiz | None:
        """The Moodle file that must keep up with corrections made in the spreadsheet."""
        if not self.sheet.ours:
            return None
        paths = [self.folder.path / XML, self._bank.with_name(XML)]
        return next((Quiz(path, self._names()) for path in paths if path.is_file()), None)

    def _concepts_in_use(self) -> Names:
        exercises = self._merged.exercises
        tags = [tag for exercise in exercises for tag in exercise.given or ()]
        if "exercises" not in self._memory():  # a tags.csv on its own is all that is left of the concept list
            tags += [tag for exercise in exercises if exercise.given is None for tag in exercise.suggested]
        if not tags:
            raise InputError(
                f"{self._bank} has no tagged exercise, so there are no concepts. Fill in a column 'concepts' for a "
                "few, name your own column with --concepts-column, or give a list of concepts with --concepts."
            )
        return Names.used_in(tags, self._memory().get("spellings", ()))
