"""What a spreadsheet makes of a cell that looks like a number or a date."""

import re
from decimal import Decimal
from typing import Any, Self

from conceptlink.formats.names import lost_letters

NUMBER = re.compile(r"[+-]?\d{1,40}(\.\d{0,40})?(e[+-]?\d{1,3})?")
GROUPED = re.compile(r"\d{1,3}([.,]\d{3})+")
LIKE_A_DATE = re.compile(r"\d{1,4}([./:-]\d{1,4}){1,2}\.?")
DATE = re.compile(
    r"\d{1,4}([./:-]\d{1,4}){2}( .{1,11})?|\d\d?[. /-]+[^\W\d]{3,5}\.?|[^\W\d]{3,5}[. /-]+\d{1,4}|\d+月\d+日"
)
DIGITS_KEPT = 15


class Typed(str):
    """A cell's text, which remembers the number, date or literal text behind it for when it is written again."""

    value: Any
    number_format: str

    @classmethod
    def of(cls, text: str, value: Any, number_format: str) -> Self:
        cell = cls(text)
        cell.value, cell.number_format = value, number_format
        return cell


def converted(written: str, saved: str) -> bool:
    """Whether a spreadsheet may save the cell `written` as a different `saved`: 1.10 as 1.1, or 1-2 as a date."""
    written, saved = written.strip().lower(), saved.strip().lower()
    if written == saved:
        return False
    return _same_number(written, saved) or _same_date(written, saved)


def convertible(cell: str) -> bool:
    """Whether a spreadsheet may take the cell for a number or a date."""
    return bool(_number(cell.lower()) is not None or LIKE_A_DATE.fullmatch(cell))


def would_change(cell: str) -> bool:
    """Whether the cell is a number that no spreadsheet saves that way, such as 007 or 1.10."""
    return _number(cell) is not None and bool(re.search(r"^0\d|[.,]\d*0$", cell))


def as_written(written: str, saved: str) -> str:
    """The cell as it was saved, unless it differs from what was written only by a spreadsheet's doing."""
    return written if converted(written, saved) or lost_letters(saved, written) else saved


def _number(cell: str) -> Decimal | None:
    cell = cell.replace(",", ".")
    return Decimal(cell) if NUMBER.fullmatch(cell) else None


def _same_number(written: str, saved: str) -> bool:
    if GROUPED.fullmatch(written) and re.sub("[.,]", "", written) == saved:
        return True
    old, new = _number(written), _number(saved)
    if old is None or new is None or (would_change(saved) and old == new):
        return False
    digits = len(new.as_tuple().digits) if "e" in saved else DIGITS_KEPT
    return old == new or abs(old - new) < Decimal(10) ** (old.adjusted() + 1 - min(digits, DIGITS_KEPT))


def _same_date(written: str, saved: str) -> bool:
    if not (LIKE_A_DATE.fullmatch(written) and DATE.fullmatch(saved)):
        return False
    old, new = ({int(part) % 100 for part in re.findall(r"\d+", cell)} for cell in (written, saved))
    month_is_named = re.search(r"[^\W\d]{3}", saved)
    return old <= new or bool(month_is_named and len(old - new) == 1 and min(old - new) <= 12 and old & new)
