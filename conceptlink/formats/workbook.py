"""Excel workbooks."""

import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import compress
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter, range_boundaries

from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.formats.cells import Typed
from conceptlink.formats.delimited import FORMULA

TITLE = "tags"
"""The name of the sheet that conceptlink writes."""
LONGEST_CELL = 32_767
WIDTHS = {"text": 80, "concepts": 32, "suggested": 32, "alternatives": 48}
# The format writes a control character as _x000B_.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
WRITTEN_CONTROL = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")
MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


@dataclass
class Grid:
    """A sheet's cells as text, and its merged cells as (column, first row, last row), counted from 0."""

    rows: list[list[str]]
    merged: list[tuple[int, int, int]]

    def unmerged(self, header: int, keys: Collection[int]) -> list[list[str]]:
        """The rows, with a cell that is merged down over several repeated in each.

        A row with nothing of its own under the columns `keys` only continues the one above, and is left as it is.
        """
        rows = self.rows
        own = [any(row[key].strip() for key in keys if key < len(row)) for row in rows]
        for column, first, last in self.merged:
            if header < first < len(rows) and column < len(rows[first]):
                for row in compress(rows[first + 1 : last + 1], own[first + 1 : last + 1]):
                    row += [""] * (column + 1 - len(row))
                    row[column] = rows[first][column]
        return rows


def read_sheets(path: Path) -> dict[str, Grid]:
    """Each visible sheet. A formula gives its last result, or else itself."""
    data = limits.read_bytes(path)
    try:
        limits.archive(data, path)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            visible = _visible(data, results=False)
            sheets = {sheet.title: Grid(list(_rows(sheet, path)), _merged(sheet, path)) for sheet in visible}
            if any(_is_formula(cell) for grid in sheets.values() for row in grid.rows for cell in row):
                for sheet in _visible(data, results=True):
                    for row, results in zip(sheets[sheet.title].rows, _rows(sheet, path), strict=True):
                        for column, result in enumerate(results):
                            if _is_formula(row[column]) and (result or isinstance(result, Typed)):
                                row[column] = result
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or style reader, each with its own errors
        raise InputError(f"{path} is not a readable workbook ({error}): save it as .xlsx, with no password") from error
    return sheets


def _is_formula(cell: str) -> bool:
    return cell.startswith("=") and not isinstance(cell, Typed)


def _visible(data: bytes, results: bool) -> list[Any]:
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _merged(sheet: Any, path: Path) -> list[tuple[int, int, int]]:
    """openpyxl lists merged cells only in the mode in which it builds every cell that they cover."""
    with sheet._get_source() as source:
        ranges = [range_boundaries(cells.decode()) for cells in MERGED.findall(source.read())]
    limits.within(sum(bottom - top for _, top, _, bottom in ranges), limits.CELLS, "cells", path)
    return [(left - 1, top - 1, bottom - 1) for left, top, _, bottom in ranges]


def _rows(sheet: Any, path: Path) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the stated size is often wrong
    filled = cells = 0
    for row in sheet.iter_rows():
        texts = [_text(cell) for cell in row]
        filled, cells = filled + any(texts), cells + len(texts) + 1
        limits.within(filled - 1, limits.ROWS, "rows", path)
        limits.within(cells, limits.CELLS, "cells", path)
        yield texts


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return Typed.of("", "", "General") if cell.data_type == "str" else ""  # a formula whose result is ""
    if cell.data_type == "f":
        return value if isinstance(value, str) else getattr(value, "text", "=")
    if isinstance(value, str):
        text = WRITTEN_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
        return Typed.of(text, text, "@") if text.startswith("=") or cell.style_array.quotePrefix else text
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, int | float):
        zeros = re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)  # 7 shown as 007, or 1.1 as 1.10
        text = str(int(value)) if value == int(value) else f"{value:.15g}"
        if zeros and float(shown := f"{value:0{len(zeros[0])}.{len(zeros[2] or '')}f}") == value:
            text = shown
    else:
        text = str(value.date() if isinstance(value, datetime) and value.time() == time() else value)
    return Typed.of(text, value, cell.number_format)


def xlsx_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """One sheet, laid out for checking. No text becomes a formula."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet(TITLE)
    sheet.freeze_panes = "A2"
    for number, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(number)].width = WIDTHS.get(name, 13)
    wrapped = Alignment(wrap_text=True, vertical="top")
    titles = [_cell(sheet, name) for name in header]
    for title in titles:
        title.font = Font(bold=True)
    sheet.append(titles)
    count = 1
    for row in rows:
        count += 1
        cells = [_cell(sheet, value) for value in row]
        cells[header.index("text")].alignment = wrapped
        cells[header.index("concepts")].number_format = "@"  # so that a typed 1.10 stays as it is
        sheet.append(cells)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{count}"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _cell(sheet: Any, value: object) -> Any:
    if isinstance(value, Typed) and not isinstance(value.value, str):
        cell = WriteOnlyCell(sheet, value.value)
        cell.number_format = value.number_format
        return cell
    if not isinstance(value, str) or not value:
        return WriteOnlyCell(sheet, None if value == "" else value)
    text = CONTROL.sub(lambda character: f"_x{ord(character[0]):04X}_", value)
    if len(text) > LONGEST_CELL:
        raise InputError(f"{text[:40]!r}... is longer than an Excel cell: use an --out folder with no tags.xlsx")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    if FORMULA.match(text):
        cell.quotePrefix = True  # so that it stays text when it is edited
    return cell
