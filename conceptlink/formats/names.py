"""Concept names, and marks for yes and no, as people type them."""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from conceptlink.errors import InputError

TYPOGRAPHY = str.maketrans("‘’“”‐–—−", "''\"\"----", "\u00ad\u200b\u2060\ufeff")
CONTROL = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]")
MARKS = dict.fromkeys(["x", "true", "yes", "y", "✓", "✔", "√", "vero", "sì", "是"], 1)
MARKS |= dict.fromkeys(["", "false", "no", "n", "falso", "否"], 0)


@lru_cache(maxsize=1 << 14)
def fold(name: str) -> str:
    """What two spellings of a name share: no case, no stray space, no typographic quote or dash."""
    return tidy(unicodedata.normalize("NFKC", name).translate(TYPOGRAPHY).casefold())


def fold_all(names: Iterable[str]) -> list[str]:
    """A form in which two lists of the same concepts are equal."""
    return sorted({fold(name) for name in names})


def mark(cell: str) -> int | None:
    """1 or 0, however it is written, or None for anything else. An empty cell is 0."""
    number = re.fullmatch(r"([01])([.,]0*)?(e\+?0+)?", fold(cell))
    return int(number[1]) if number else MARKS.get(fold(cell))


def tidy(name: str) -> str:
    """The name as typed, with single spaces and no control characters."""
    return " ".join(CONTROL.sub(" ", name).split())


def lost_letters(saved: str, original: str) -> bool:
    """Whether `saved` is `original` with a ? for some letters, as Excel writes those that an encoding lacks."""
    pairs = zip(saved, original, strict=True)
    return len(saved) == len(original) and saved != original and all(a == b or (a == "?" and b > "~") for a, b in pairs)


def some(names: Sequence[str], most: int = 8) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def split(cell: str) -> tuple[str, ...]:
    """The names in a cell: separated by `;` or line breaks, or a list of strings as JSON and pandas write one."""
    if re.fullmatch(r"""\[\s*(["'].*["'])?\s*\]""", cell.strip()):
        try:
            cell = ";".join(ast.literal_eval(cell.strip()))
        except (ValueError, SyntaxError, TypeError):
            return (tidy(cell),)
    return tuple(tidy(name) for name in re.split(r"[;；\r\n]", cell) if fold(name))


def misjoined(name: str, known: Container[str]) -> list[str]:
    """The parts of "stack, queue" if each is a known (folded) name, and otherwise nothing."""
    parts = [tidy(part) for part in re.split(r"[,，、|]", name) if fold(part)]
    return parts if parts != [name] and all(fold(part) in known for part in parts) else []


class Names:
    """A list of concepts, looked up by any spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self._spelling = {fold(name): name for name in names}
        self.names = tuple(self._spelling.values())

    @classmethod
    def used_in(cls, tags: Iterable[str], established: Iterable[str] = ()) -> "Names":
        """The concepts that these tags name, sorted, each under its `established` or else its commonest spelling."""
        spelling: dict[str, str] = {}
        for tag, _ in Counter(tags).most_common():
            spelling.setdefault(fold(tag), tag)
        spelling |= {fold(name): name for name in established if fold(name) in spelling}
        return cls(spelling[key] for key in sorted(spelling) if not misjoined(spelling[key], spelling))

    def __contains__(self, name: object) -> bool:
        return fold(str(name)) in self._spelling

    def resolve(self, typed: Iterable[str], place: str) -> tuple[str, ...]:
        """The list's spelling of each name, once. An unknown name is an error at `place`."""
        found = []
        for name in typed:
            parts = [name] if name in self else misjoined(name, self._spelling)
            if not parts:
                raise InputError(f"{place}: {name!r} is not in the concept list. {self._likely_fix(name)}")
            found += [self._spelling[fold(part)] for part in parts]
        return tuple(dict.fromkeys(found))

    def _likely_fix(self, name: str) -> str:
        if re.search(r"[,，、|/]", name):
            return "Separate several concepts with ';', and spell each as the list does."
        if close := get_close_matches(fold(name), self._spelling, n=1):
            return f"Did you mean {self._spelling[close[0]]!r}? If not, add it to the list."
        return "Correct it, or add it to the list."
