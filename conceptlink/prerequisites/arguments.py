"""Checking what a caller gives the model. A frame is read by its columns' names."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import networkx as nx
import pandas as pd

from conceptlink.bank import Bank
from conceptlink.errors import InputError
from conceptlink.formats import limits
from conceptlink.prerequisites.course import Course, Labelled
from conceptlink.prerequisites.graph import refuse_cycle

MOST_CONCEPTS = limits.CONCEPTS


def checked_course(concepts: Any, descriptions: Any, known: Any, order: Any, units: Any, bank: Any) -> Course:
    """The arguments of `PrerequisiteModel.fit`, as a course whose order is in ranks."""
    names = _names(concepts)
    listed = set(names)
    rows = tuple(dict.fromkeys(checked_rows(() if known is None else known, listed)))
    if both := [pair for pair, count in Counter(row[:2] for row in rows).items() if count > 1]:
        raise InputError(f"{both[0][1]!r} is given both as a prerequisite of {both[0][0]!r} and as not one")
    refuse_cycle(nx.DiGraph([(before, concept) for concept, before, label in rows if label]))

    def texts(given: Any, what: str) -> dict[str, str]:
        stripped = {name: str(text).strip() for name, text in _by_concept(given, what, listed).items()}
        return {name: text for name, text in stripped.items() if text}

    ranks = _ranks(_by_concept(order, "order", listed))
    return Course(names, texts(descriptions, "descriptions"), rows, ranks, texts(units, "units"), _tested(bank, listed))


def checked_rows(pairs: Iterable[Sequence[Any]], concepts: Collection[str]) -> list[Labelled]:
    """Rows (concept, prerequisite, label), from such rows, from pairs, or from a frame with those columns."""
    rows = []
    for pair in _frame_rows(pairs) if isinstance(pairs, pd.DataFrame) else pairs:
        if isinstance(pair, str | Mapping | set | frozenset) or not hasattr(pair, "__len__") or len(pair) not in (2, 3):
            raise InputError(f"{pair!r} is not a pair: give (concept, prerequisite)")
        concept, prerequisite, label = (*pair, 1)[:3]
        if label is pd.NA or label not in (0, 1):
            raise InputError(f"the label of {(concept, prerequisite)} is {label!r}, and must be the number 1 or 0")
        rows.append((_listed(concept, concepts), _listed(prerequisite, concepts), int(label)))
    return rows


def _frame_rows(frame: pd.DataFrame) -> Iterable[tuple[Any, ...]]:
    columns = [str(column).strip().casefold() for column in frame]
    if list(frame) in ([0, 1], [0, 1, 2]):  # made from rows, with no names
        return frame.itertuples(index=False, name=None)
    wanted = ["concept", "prerequisite", *["label"] * ("label" in columns)]
    if any(columns.count(name) != 1 for name in wanted):
        raise InputError(f"a frame of pairs needs one column 'concept' and one 'prerequisite', and has {list(frame)}")
    if "label" not in wanted:
        for column in frame.columns[[name not in (*wanted, "score") for name in columns]]:
            if set(frame[column]) == {0, 1} or set(frame[column]) == {0}:
                raise InputError(f"the column {column!r} may hold labels: rename it to 'label', or drop it")
    return frame.iloc[:, [columns.index(name) for name in wanted]].itertuples(index=False, name=None)


def _names(concepts: Iterable[str]) -> tuple[str, ...]:
    if isinstance(concepts, pd.DataFrame):
        raise InputError("give the concepts as a list or one column, such as frame['concept'], and not as a frame")
    names = tuple(concepts)
    if isinstance(concepts, str) or not names:
        raise InputError("give a list of one or more concepts")
    if len(names) > MOST_CONCEPTS:
        raise InputError(f"there are {len(names):,} concepts, and the limit is {MOST_CONCEPTS:,}: split the course")
    for number, name in enumerate(names, 1):
        if not (isinstance(name, str) and name.strip()):
            raise InputError(f"concept {number} is {name!r}, and a concept needs a name")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the concept {repeated[0]!r} is listed twice")
    return names


def _by_concept(given: Any, what: str, concepts: Collection[str]) -> dict[str, Any]:
    """A mapping or a Series, without its missing values."""
    if given is None:
        return {}
    if isinstance(given, pd.DataFrame) or not hasattr(given, "items"):
        raise InputError(f"give the {what} as a mapping by concept, or as a Series whose index is the concepts")
    return {_listed(name, concepts): value for name, value in given.items() if pd.isna(value) is not True}


def _ranks(order: Mapping[str, Any]) -> dict[str, int]:
    """Text is refused, since "10" sorts before "9"."""
    steps = {name: step if isinstance(step, tuple) else (step,) for name, step in order.items()}
    for name, step in steps.items():
        if not all(isinstance(part, Real) for part in step):
            raise InputError(f"the order of {name!r} is {order[name]!r}: give a number, or a tuple such as (2, 4)")
    rank = {step: number for number, step in enumerate(sorted(set(steps.values())))}
    return {name: rank[step] for name, step in steps.items()}


def _tested(bank: Bank | None, concepts: Collection[str]) -> dict[str, list[str]]:
    if bank is None:
        return {}
    if not isinstance(bank, Bank):
        raise InputError("give the tagged exercises as a Bank: see Bank.from_tags")
    exercises: dict[str, list[str]] = {}
    for text, tags in zip(bank.texts, bank.tags, strict=True):
        for tag in tags:
            exercises.setdefault(_listed(tag, concepts), []).append(text)
    return exercises


def _listed(name: object, concepts: Collection[str]) -> str:
    if not isinstance(name, str) or name not in concepts:
        hint = "".join(f": is it {close!r}?" for close in get_close_matches(str(name), sorted(concepts), 1))
        raise InputError(f"{name!r} is not among the concepts{hint}")
    return name
