"""Data Structures questions of China's 408 graduate exam and of mock papers, tagged by csgraduates.com."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets.download import pins
from lib.datasets.exercises import Exercise, assemble
from lib.datasets.markup import from_html, from_markdown

LANGUAGE = "zh"
VERSION = 1
FILES = pins("cycycy5464/cc408/")
LEAST = 6

TAG_LINK = re.compile(r"\[([^\[\]]+)\]\(/study_methods/tags/[^)]*\)")


def read(files: Mapping[str, Path]) -> Bank:
    """The exams by year, then the mock papers."""
    options = {file.stem: file for file in files.values() if file.suffix == ".json"}
    exercises: list[Exercise] = []
    for file in files.values():
        if file.name == "content.md":
            crawled = json.loads(options[file.parent.name].read_bytes())["questions"]
            exercises += exam(file.read_text(encoding="utf-8"), crawled)
    exercises += [mock(file.read_text(encoding="utf-8")) for file in files.values() if file.match("simulate-*")]
    return assemble(exercises, LEAST)


def exam(page: str, crawled: Mapping[str, dict]) -> Iterator[Exercise]:
    """One year's Data Structures questions. The page lacks their options, which come from the crawled copy."""
    for subject, section in re.findall(r"^#### (.+?)\n(.*?)(?=^#{3,4} |\Z)", page, re.M | re.S):
        for number, body in re.findall(r"^##### (\d+)\n(.*?)(?=^##### |\Z)", section, re.M | re.S):
            if subject == "数据结构" or number in ("41", "42"):
                stem, concepts = _question(body)
                options = crawled.get(number, {}).get("options", {})
                # The crawler cut off options that are pictures or formulas, which leaves them empty.
                shown = [f"{letter}. {text}" for letter, html in options.items() if (text := from_html(html).strip())]
                yield " ".join([stem, *shown]), concepts


def mock(page: str) -> Exercise:
    """A mock question. The `knowledge_points` of its front matter are often wrong, so they are not read."""
    return _question(page.split("---\n", 2)[2])


def _question(body: str) -> Exercise:
    stem, *rest = TAG_LINK.split(body)
    return from_markdown(stem, emphasis=False), rest[::2]
