"""The files about concepts: their list, known prerequisites, and pairs to score."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.formats.names import Names, fold, mark, split, tidy
from conceptlink.formats.table import Table, read_table


@dataclass
class Syllabus:
    """A course's concepts, with the descriptions and `order` cells of those that have one."""

    concepts: Names
    descriptions: dict[str, str] = field(default_factory=dict)
    order: dict[str, str] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)

    def positions(self) -> dict[str, tuple[int, ...]]:
        """`order` in a form that sorts. It may be 3, "Week 3", a section such as 2.4, or a date such as 2025-09-30."""
        positions, decimals = {}, {}
        for concept, cell in self.order.items():
            if not (found := re.fullmatch(r"[^\d#-]*(\d{1,9}(?:[.,]\d{1,9})*|\d{4}-\d\d-\d\d)\D{0,2}", fold(cell))):
                raise InputError(f"{self.places[concept]}: the order {cell!r} is not a number, such as 3 or 2.4")
            parts = [int(part) for part in re.findall(r"\d+", found[1])]
            positions[concept] = (*parts, *[0] * (4 - len(parts)))
            if len(parts) <= 2:
                decimals[concept] = float(found[1].replace(",", "."))
        if len(decimals) == len(positions):
            for earlier, later in pairwise(sorted(positions, key=positions.__getitem__)):
                if decimals[earlier] > decimals[later]:
                    raise InputError(
                        f"{self.places[later]}: the order {self.order[later]} comes after {self.order[earlier]} as a "
                        "section and before it as a decimal. Give all the same number of digits, as in 1.02 and 1.10."
                    )
        return positions


def read_syllabus(path: Path, encoding: str | None = None, sheet: str | None = None) -> Syllabus:
    """Read CONCEPTS: `concept`, and optionally `description`, `order`, `unit` and `parent`."""
    table = read_table(path, ["concept", "description", "order"], encoding, sheet)
    cells = table.require(table.spelled("concept", "concepts"), "Head the column of names with the word 'concept'.")
    limits.within(len(cells), limits.CONCEPTS, "concepts", path)
    names = [tidy(cell) for cell in cells]
    first: dict[str, int] = {}
    for name, place, number in zip(names, table.places(), table.numbers, strict=True):
        if not fold(name):
            raise InputError(f"{place} has no concept: name it, or delete the row")
        if re.search("[;；]", name):
            raise InputError(f"{place}: {name!r} has a ';', which separates concepts. Give one concept a row.")
        if first.setdefault(fold(name), number) != number:
            raise InputError(f"{place}: {name!r} is also in row {first[fold(name)]}. Delete or rename one.")
    if not names:
        raise InputError(f"{path} lists no concepts")

    def filled(column: str) -> dict[str, str]:
        return {name: tidy(cell) for name, cell in zip(names, table.cells(column), strict=True) if cell.strip()}

    places = dict(zip(names, table.places(), strict=True))
    return Syllabus(Names(names), filled("description"), filled("order"), places, table.notes, filled("unit"), filled("parent"))


def read_pairs(path: Path, concepts: Names, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read pairs (concept, prerequisite), in the file's order."""
    return [(concept, prerequisite) for _, concept, prerequisite in _pairs(_pair_table(path, encoding), concepts)]


def read_known(path: Path, concepts: Names, encoding: str | None = None) -> list[tuple[str, str, int]]:
    """Read (concept, prerequisite, label). The label is 1 unless the file says 0."""
    table = _pair_table(path, encoding)
    cells, places = table.cells("label"), table.places()
    known: dict[tuple[str, str], tuple[int, int]] = {}
    for row, concept, prerequisite in _pairs(table, concepts):
        label = mark(cells[row]) if cells[row].strip() else 1
        if label is None:
            raise InputError(f"{places[row]}: the label is {cells[row]!r}, but must be 1 or 0")
        earlier, number = known.setdefault((concept, prerequisite), (label, table.numbers[row]))
        if earlier != label:
            raise InputError(f"{places[row]} and row {number} give one pair opposite labels: delete one")
    return [(*pair, label) for pair, (label, _) in known.items()]


def _pair_table(path: Path, encoding: str | None) -> Table:
    table = read_table(path, ["concept", "prerequisite", "label"], encoding)
    if table.find("score") is not None:  # a copy of our own edges.csv or pairs.csv
        table.unescape()
    return table


def _pairs(table: Table, concepts: Names) -> Iterator[tuple[int, str, str]]:
    fix = "Its header should be concept,prerequisite."
    left, right = table.require("concept", fix), table.require(table.spelled("prerequisite", "prerequisites"), fix)
    for row, place in enumerate(table.places()):
        if not fold(left[row]):
            raise InputError(f"{place} has no concept: name it, or delete the row")
        for concept in concepts.resolve([tidy(left[row])], place):
            for prerequisite in concepts.resolve(split(right[row]), place):
                if concept == prerequisite:
                    raise InputError(f"{place}: {concept!r} cannot be its own prerequisite")
                yield row, concept, prerequisite
