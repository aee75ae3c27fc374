"""India's GATE computer science exam, tagged by the GATE Overflow community."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets.download import pins
from lib.datasets.exercises import Edge, Exercise, assemble, merged, usual_parents
from lib.datasets.latex import from_formulas
from lib.datasets.markup import from_html

LANGUAGE = "en"
VERSION = 1
FILES = pins("superawat/Gate_QA/")
LEAST = 10

LAST_YEAR = 2023  # later questions carry other questions' tags
SUBJECTS = {
    "algorithms",
    "calculus",
    "combinatory",
    "compiler design",
    "computer networks",
    "computer organization and architecture",
    "data structures",
    "databases",
    "digital logic",
    "discrete mathematics",
    "engineering mathematics",
    "graph theory",
    "linear algebra",
    "mathematical logic",
    "numerical methods",
    "operating system",
    "probability",
    "programming",
    "set theory and algebra",
    "theory of computation",
    "web technologies",
}
SPELLED_OUT = {
    "co-and-architecture": "computer organization and architecture",
    "set-theory&algebra": "set theory and algebra",
}
NO_CONCEPT = re.compile(
    r".*\d{4}.*|easy|normal|difficult|\d-marks?|.*syllabus.*|non-gate|unsolved"
    r"|descriptive|numerical-answers|multiple-selects|fill-in-the-blanks|true-false|match-the-following|proof"
)


def read(files: Mapping[str, Path]) -> Bank:
    """The topics are the concepts, and an edge leads from each to its subject."""
    exercises, edges = questions(files)
    return assemble([(text, set(tags) - SUBJECTS) for text, tags in exercises], LEAST, parents=edges)


def questions(files: Mapping[str, Path]) -> tuple[list[Exercise], list[Edge]]:
    """The distinct questions with their topics and subjects, and each topic's usual subject."""
    (file,) = files.values()
    exercises, pairs = [], []
    for question in json.loads(file.read_bytes()):
        year = re.search(r"(19|20)\d\d", question["title"])
        tags = [
            SPELLED_OUT.get(tag, tag.replace("-", " ")) for tag in question["tags"] if not NO_CONCEPT.fullmatch(tag)
        ]
        subjects = [tag for tag in tags if tag in SUBJECTS]
        if year and int(year[0]) <= LAST_YEAR and subjects and not any("aptitude" in tag for tag in tags):
            exercises.append((from_html(question["question"], prose=from_formulas), tags))
            pairs += [(tag, subject) for tag in tags if tag not in SUBJECTS for subject in subjects]
    return merged(exercises), usual_parents(pairs)
