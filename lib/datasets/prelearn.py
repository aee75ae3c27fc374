"""PRELEARN (Alzetta et al., EVALITA 2020): Italian Wikipedia pages, paired and labelled in four domains."""

import csv
from functools import cache
from xml.etree import ElementTree

from conceptlink.prerequisites.course import Course, Labelled
from lib.datasets.download import fetch

SOURCE = "ajason08/evalita2020_prelearn/43f200455e83e965f272883f20d40c4065c82d2c/dataset/"
DOMAINS = ["data_mining", "geometry", "physics", "precalculus"]


@cache
def pages() -> dict[str, str]:
    """Each page's text by its title, a paragraph to a line."""
    root = ElementTree.parse(fetch(f"{SOURCE}ITA_prereq-pages.xml")).getroot()
    return {
        page.findtext("title", ""): " ".join(part for text in page.iter("text") for part in text.itertext()).strip()
        for page in root
    }


def training_pairs(domain: str) -> tuple[Labelled, ...]:
    """The official training rows, each once."""
    return tuple(sorted(set(_rows(f"{domain}-pairs_train.csv"))))


def gold_pairs(domain: str) -> tuple[Labelled, ...]:
    """The official test rows, sorted by name: the file's own order gives the labels away."""
    return tuple(sorted(_rows(f"PRELEARN_test_data/gold_test-data/{domain}-pairs_test.txt")))


@cache
def load_domain(domain: str) -> Course:
    """All of the domain's concepts with their pages, and its training pairs."""
    known = training_pairs(domain)
    concepts = sorted({concept for row in known + gold_pairs(domain) for concept in row[:2]})
    return Course(tuple(concepts), {concept: pages()[concept] for concept in concepts}, known)


def _rows(name: str) -> list[Labelled]:
    with fetch(SOURCE + name).open(encoding="utf-8", newline="") as file:
        return [(concept, prerequisite, int(label)) for concept, prerequisite, label in csv.reader(file)]
