"""What the tests of the commands share: a tagger that needs no model, and a teacher's edits."""

import csv
from dataclasses import dataclass

import numpy as np
import openpyxl
import pytest

from conceptlink.linking.linker import Linker, near_top


@dataclass
class Mentions(Linker):
    """Gives an exercise the concepts that it names or, failing that, the first concept, with a low score."""

    model: str = ""

    def _fit(self, support, untagged):
        self.support = support

    def _scores(self, texts):
        named = np.array([[concept.lower() in text.lower() for concept in self.concepts] for text in texts])
        return np.where(named, 0.9, 0.05) + 0.02 * (np.arange(len(self.concepts)) == 0)

    def decide(self, scores):
        return near_top(scores, 0.9)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An empty working folder, in which every method is `Mentions`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("conceptlink.course.tagging.linker", lambda method, **settings: Mentions(**settings))
    return tmp_path


def write(path, content, encoding="utf-8"):
    """Save text, or rows as CSV or xlsx."""
    if isinstance(content, str):
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(content.encode(encoding))
    elif str(path).endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(path)
    else:
        with open(path, "w", newline="", encoding=encoding) as file:  # noqa: PTH123
            csv.writer(file).writerows(content)
    return path


def grid(path):
    if str(path).endswith(".xlsx"):
        return [["" if cell is None else cell for cell in row] for row in openpyxl.load_workbook(path).active.values]
    with open(path, newline="", encoding="utf-8-sig") as file:  # noqa: PTH123
        return list(csv.reader(file))


def rows(path):
    """Each row by its first cell."""
    header, *body = grid(path)
    return {row[0]: dict(zip(header, row, strict=True)) for row in body}


def edit(path, identifier, **cells):
    header, *body = grid(path)
    (row,) = [row for row in body if row[0] == identifier]
    for title, value in cells.items():
        row[header.index(title)] = value
    write(path, [header, *body])
