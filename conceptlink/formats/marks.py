"""Yes and no, as people type them and as spreadsheets save a checkbox in each language."""

import re

from conceptlink.errors import InputError
from conceptlink.formats.names import MISSING, fold

YES = """x true yes y ✓ ✔ √ ☑ ☒ ✅ sì sí si sim ja oui tak да 是 wahr vrai vero verdadero verdadeiro waar sant sand sann
tosi prawda pravda igaz doğru истина істина αληθεσ cert"""
NO = """false no n f ☐ □ ❌ ✗ ✘ nein non não nee nej nie ne нет 否 falsch faux falso onwaar falskt falsk usann epätosi
fałsz nepravda hamis yanliş yanlış ложь хибність ψευδεσ fals"""
MARKS = dict.fromkeys(YES.split(), 1) | dict.fromkeys(["", *NO.split()], 0)
DONE = {"okay", "done", "checked", "good", "right", "correct", "overrule"}
NOT_YET = {"not", "todo", "wrong", "later", "maybe", "unsure", "check", "unchecked", "none", "off", *MISSING}


def mark(cell: str) -> int | None:
    """1 or 0, however it is written, or None for anything else. An empty cell is 0."""
    number = re.fullmatch(r"([01])([.,]0*)?(e\+?0+)?", fold(cell))
    return int(number[1]) if number else MARKS.get(fold(cell).rstrip("\ufe0f"))


def is_checked(cell: str, place: str) -> bool:
    """Whether a cell under `checked` vouches for its row: any mark or initials, but no form of no and no question."""
    if (value := mark(cell)) is not None:
        return bool(value)
    first = re.split(r"[\s,.;:!]", fold(cell))[0]
    if "?" in cell or not re.search(r"[^\s.\-–—_\[\]()]", cell) or first in NOT_YET or first in NO.split():
        return False
    if re.fullmatch(r"[^\W\d]{5,}", cell.strip()) and cell.isupper() and first not in DONE:
        raise InputError(
            f"{place}: {cell!r} under `checked` may be a spreadsheet's word for a ticked or an unticked box. "
            "Put x in the rows that you checked, and empty the others."
        )
    return True
