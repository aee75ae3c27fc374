"""A user's bank as it lies in a file, and `tags.csv`, which is one too."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conceptlink.errors import InputError
from conceptlink.formats.names import Names, fold, fold_all, mark, some, split
from conceptlink.formats.table import Table, read_table

COLUMNS = ["id", "text", "concepts", "suggested", "source", "confidence", "checked"]
MISSING = {"na", "nan", "n/a", "-"}  # in a 0/1 column, as R and pandas write an untagged row
UNTICKED = {"", "false"}  # a spreadsheet saves an empty checkbox as FALSE


@dataclass
class Exercise:
    """One row. `given` is the user's word: None if they gave none, and empty if they say that no concept applies."""

    place: str
    id: str
    text: str
    given: tuple[str, ...] | None
    others: Sequence[str] = ()
    suggested: tuple[str, ...] = ()
    checked: str = ""
    tagged_at: str = ""
    """Where `given` was read, which after a correction is another file than `place`."""


@dataclass
class Sheet:
    """The exercises of a file. `others` are the titles of the columns that are carried through."""

    path: Path
    exercises: list[Exercise]
    others: list[str]
    ours: bool = False
    """Whether conceptlink wrote the file, so that the user's word in it is a correction."""
    notes: list[str] = field(default_factory=list)

    def header(self) -> list[str]:
        """The header of `tags.csv`. A carried column is renamed only if it clashes with one of ours."""
        header, taken = list(COLUMNS), {*COLUMNS, *map(fold, self.others)}
        for title in self.others:
            if fold(title) in COLUMNS:
                while fold(title) in taken:
                    title += "_original"
                taken.add(fold(title))
            header.append(title)
        return header


@dataclass(frozen=True)
class Layout:
    """Where things are in a bank whose headers are not `id`, `text` and `concepts`."""

    text_column: str | None = None
    id_column: str | None = None
    concepts_column: str | None = None
    concept_columns: Sequence[str] = ()
    """One 0/1 column a concept."""
    sheet: str | None = None


def read_sheet(path: Path, concepts: Names | None, layout: Layout, encoding: str | None = None) -> Sheet:
    """Read a bank from a table. `layout` describes the user's own file, so it is not applied to a `tags.csv`."""
    named = [layout.text_column, layout.id_column, layout.concepts_column, *layout.concept_columns]
    table = read_table(path, [*COLUMNS[:3], *filter(None, named)], encoding, layout.sheet)
    sheet = _from_tags(table) if _is_ours(table) else _from_bank(table, concepts, layout)
    if not sheet.exercises:
        raise InputError(f"{path} has a header but no exercises")
    return sheet


def _is_ours(table: Table) -> bool:
    titles = {fold(title) for title in table.header}
    if not {"text", "concepts"} <= titles:
        return False
    if "source" in titles:
        return not {"given", "predicted"}.isdisjoint(map(fold, table.cells("source")))
    return "suggested" in titles and not titles.isdisjoint({"confidence", "checked"})


def _from_tags(table: Table) -> Sheet:
    table.unescape()
    sources = [fold(cell) for cell in table.cells("source")]
    if "predicted" in sources:
        table.require("suggested", "Corrections cannot be told from predictions without it: put the column back.")
    sheet = _sheet(table, "id", "text", [None] * len(sources), COLUMNS)
    sheet.ours = True
    columns = (table.cells(name) for name in ("concepts", "suggested", "checked"))
    for exercise, source, concepts, suggested, checked in zip(sheet.exercises, sources, *columns, strict=True):
        exercise.suggested, exercise.checked = split(suggested), checked
        changed = fold_all(split(concepts)) != fold_all(exercise.suggested)
        if changed or source == "given" or fold(checked) not in UNTICKED:
            exercise.given = split(concepts)
    return sheet


def _from_bank(table: Table, concepts: Names | None, layout: Layout) -> Sheet:
    text, identifier = layout.text_column or "text", layout.id_column or "id"
    if table.find(text) is None:
        longest = max(range(len(table.header)), key=lambda column: sum(len(row[column]) for row in table.rows))
        likely = table.header[longest][:40]
        table.require(text, f'If the questions are under {likely!r}, give --text-column "{likely}".')
    for option, title in (("--id-column", layout.id_column), ("--concepts-column", layout.concepts_column)):
        if title:
            table.require(title, f"Check the spelling of {option}.")
    cell_column = layout.concepts_column or table.spelled("concepts", "concept")
    tags = [split(cell) for cell in table.cells(cell_column)]
    free = [column for column, title in enumerate(table.header) if fold(title) not in map(fold, (text, identifier))]
    marked = list(layout.concept_columns) or ([] if any(tags) else _mark_columns(table, free, concepts))
    if marked:
        tags = [(*listed, *ticked) for listed, ticked in zip(tags, _ticked(table, marked), strict=True)]
        table.notes.append(f"Read these columns of 0 and 1 as concepts: {some(marked)}.")
    elif concepts and table.find(cell_column) is None:
        _refuse_overlooked_tags(table, free, concepts)
    return _sheet(table, identifier, text, [row or None for row in tags], [identifier, text, cell_column])


def _mark_columns(table: Table, free: Sequence[int], concepts: Names | None) -> list[str]:
    """The 0/1 columns that are concepts: those in the list or, with no list, all, if there are several."""
    marked = []
    for column in free:
        title = table.header[column]
        marks = [mark(cell) for row in table.rows if (cell := row[column]).strip() and fold(cell) not in MISSING]
        if not title or not marks or marks.count(None) * 2 > len(marks) or fold(title) in COLUMNS:
            continue
        if title in concepts if concepts else None not in marks:
            marked.append(title)
        elif not concepts:
            table.notes.append(f"The column {title!r} holds more than 0 and 1, so it was not read as a concept.")
        elif None not in marks:
            table.notes.append(f"The 0/1 column {title!r} is not in the concept list, so it was not read as a concept.")
    return marked if concepts or len(marked) > 1 else []


def _ticked(table: Table, titles: Sequence[str]) -> list[list[str]]:
    ticked: list[list[str]] = [[] for _ in table.rows]
    places = table.places()
    for title in titles:
        for row, cell in enumerate(table.require(title, "Check the spelling of --concept-columns.")):
            if mark(cell) is None and fold(cell) not in MISSING:
                raise InputError(f"{places[row]}: the column {title!r} holds {cell!r}, but must hold 1, 0 or nothing")
            if mark(cell):
                ticked[row].append(title)
    return ticked


def _refuse_overlooked_tags(table: Table, free: Sequence[int], concepts: Names) -> None:
    for column in free:
        names = [name for row in table.rows for name in split(row[column][:1000])]
        if names and sum(name in concepts for name in names) > len(names) / 2:
            raise InputError(
                f"{table.path} has no column 'concepts', but {table.header[column]!r} holds concepts. To learn from "
                f"them, give --concepts-column \"{table.header[column]}\"; to ignore them, add a column 'concepts'."
            )


def _sheet(
    table: Table, identifier: str, text: str, given: Sequence[tuple[str, ...] | None], used: Sequence[str]
) -> Sheet:
    ours = fold_all(used)
    carried = [column for column, title in enumerate(table.header) if fold(title) not in ours]
    rows = zip(table.places(), _ids(table, identifier), table.cells(text), given, table.rows, strict=True)
    exercises = [
        Exercise(place, id_, stem, tags, [row[column] for column in carried]) for place, id_, stem, tags, row in rows
    ]
    return Sheet(table.path, exercises, [table.header[column] for column in carried], notes=table.notes)


def _ids(table: Table, title: str) -> list[str]:
    """The ids as typed. A bank with none is numbered from 1, and a gap among ids is named after its row."""
    ids = [cell if cell == cell.strip() else cell.strip() for cell in table.cells(title)]  # strip() forgets `Typed`
    if not any(ids):
        return [str(number) for number in range(1, len(ids) + 1)]
    first: dict[str, int] = {}
    for identifier, place, number in zip(ids, table.places(), table.numbers, strict=True):
        if identifier and first.setdefault(identifier, number) != number:
            raise InputError(
                f"{place}: the id {identifier!r} is also in row {first[identifier]}. Give each exercise its own id."
            )
    for row, number in enumerate(table.numbers):
        if not ids[row]:
            ids[row] = f"row-{number}"
            while ids[row] in first:
                ids[row] += "b"
    return ids
