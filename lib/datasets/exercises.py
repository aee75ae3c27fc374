"""From a source's tagged texts to a bank, in the same way for every source."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from conceptlink.bank import Bank
from lib.datasets.markup import one_line

Exercise = tuple[str, Collection[str]]
"""A text and its concepts."""
Edge = tuple[str, str]


def merged(exercises: Iterable[Exercise]) -> list[Exercise]:
    """Texts that differ only in spaces, punctuation or signs become one, so none is in both support and query.

    The first text stays, with the concepts of all. A text with no letter or digit is dropped.
    """
    distinct: dict[str, tuple[str, set[str]]] = {}
    for text, concepts in exercises:
        if letters := re.sub(r"[\W_]+", "", text):
            distinct.setdefault(letters, (one_line(text), set()))[1].update(concepts)
    return list(distinct.values())


def common(exercises: Iterable[Exercise], least: int) -> set[str]:
    """The concepts that have at least `least` exercises."""
    counts = Counter(concept for _, concepts in exercises for concept in concepts)
    return {concept for concept, count in counts.items() if count >= least}


def assemble(
    exercises: Iterable[Exercise], least: int, edges: Iterable[Edge] = (), parents: Iterable[Edge] = ()
) -> Bank:
    """Merge repeats, keep the concepts that have `least` exercises, and drop the exercises left with none.

    Rows keep their order and concepts are sorted. An edge, to a prerequisite or to a parent, stays if it starts at a
    concept. Its other end need not be one, so that concepts with the same parent can be found.
    """
    distinct = merged(exercises)
    kept = common(distinct, least)
    rows = [(text, tags) for text, concepts in distinct if (tags := kept.intersection(concepts))]
    above = {concept: parent for concept, parent in parents if concept in kept}
    known = sorted({edge for edge in [*edges, *above.items()] if edge[0] in kept})
    return Bank.from_tags([text for text, _ in rows], [tags for _, tags in rows], edges=known, parents=above)


def usual_parents(pairs: Sequence[Edge]) -> list[Edge]:
    """For each concept, the parent that it is most often paired with. The first seen wins a tie."""
    parents: dict[str, str] = {}
    for (concept, parent), _ in Counter(pairs).most_common():
        parents.setdefault(concept, parent)
    return list(parents.items())
