"""AL-CPL (Liang et al.): the English titles that PRELEARN translates, in the same four domains, without pages."""

import csv

from conceptlink.prerequisites.course import Course, Pair
from lib.datasets.download import fetch

SOURCE = "harrylclc/AL-CPL-dataset/11397eaa3ea01c5e06fefcfc1c02a84f21164081/data/"


def load_domain(domain: str) -> Course:
    """The domain's concepts and all of its labelled pairs."""
    positive = _pairs(f"{domain}.preqs")
    pairs = sorted(_pairs(f"{domain}.pairs") | positive)
    concepts = sorted({concept for pair in pairs for concept in pair})
    return Course(tuple(concepts), {}, tuple((*pair, int(pair in positive)) for pair in pairs))


def _pairs(name: str) -> set[Pair]:
    with fetch(SOURCE + name).open(encoding="utf-8", newline="") as file:
        return {(first.replace("_", " "), second.replace("_", " ")) for first, second in csv.reader(file)}
