"""The University Course Dataset (Liang et al.): Wikipedia titles of computer science, with three votes a pair."""

import csv

from conceptlink.prerequisites.course import Course
from lib.datasets.download import fetch

SOURCE = (
    "suderoy/PREREQ-IAAI-19/2d0c27cd404792119de6eb214b611a11f9a38a8d/"
    "datasets/University Course Dataset/CPR-Recover data/"
)
AGAINST = {"2", "3"}
"""Our reading of the votes that say no. Two of them make a pair negative."""


def read() -> Course:
    """The names are those of the positive pairs. These are the `edges`, though the source does not call them direct."""
    edges = sorted({(concept, before) for concept, before in _rows("cs_preqs.csv", ",")})
    concepts = {concept for edge in edges for concept in edge}
    votes = {(concept, before): cast for concept, before, *cast in _rows("cs_annotations.tsv", "\t")}
    rejected = [pair for pair, cast in votes.items() if sum(vote in AGAINST for vote in cast) >= 2]
    known = {pair: 0 for pair in rejected if concepts.issuperset(pair)} | dict.fromkeys(edges, 1)
    rows = tuple(sorted((*pair, label) for pair, label in known.items()))
    return Course(tuple(sorted(concepts)), {}, rows, edges=tuple(edges))


def _rows(name: str, delimiter: str) -> list[list[str]]:
    text = fetch(SOURCE + name).read_text(encoding="utf-8").replace("_", " ")
    return list(csv.reader(text.splitlines(), delimiter=delimiter))
