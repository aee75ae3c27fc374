"""The programming exercises of Exercism's C# track, tagged by its maintainers."""

import json
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets.download import pins
from lib.datasets.exercises import Edge, assemble
from lib.datasets.markup import from_markdown

LANGUAGE = "en"
VERSION = 1
FILES = pins("exercism/csharp/")
LEAST = 6

# A concept exercise's introduction is the lesson on its concept, so it would give the tag away.
PAGES = {"concept": ["instructions"], "practice": ["introduction", "instructions"]}
TAGS = {"concept": "concepts", "practice": "practices"}
# Page titles, the fences around notes, and the prefix of a link to another exercise.
FURNITURE = re.compile(r"^# (?:Introduction|Instructions)$|^~~~~.*$|exercise:csharp/", re.M)


def read(files: Mapping[str, Path]) -> Bank:
    """The edges are the track's prerequisites that join two concepts of the bank."""
    inside = {path.split("/", 3)[3]: file for path, file in files.items()}
    track = json.loads(inside["config.json"].read_bytes())["exercises"]
    exercises = []
    edges: list[Edge] = []
    for kind, pages in PAGES.items():
        for exercise in track[kind]:
            if exercise.get("status") in ("deprecated", "wip"):
                continue
            paths = [f"exercises/{kind}/{exercise['slug']}/.docs/{page}.md" for page in pages]
            text = " ".join(_page(inside[path]) for path in paths if path in inside)
            concepts = _names(exercise[TAGS[kind]])
            exercises.append((text, concepts))
            if kind == "concept":
                edges += product(concepts, _names(exercise["prerequisites"]))
    bank = assemble(exercises, LEAST, edges)
    return bank.about(bank.concepts)


def _page(file: Path) -> str:
    return from_markdown(FURNITURE.sub("", file.read_text(encoding="utf-8")))


def _names(slugs: list[str]) -> list[str]:
    return [slug.replace("-", " ") for slug in slugs]
