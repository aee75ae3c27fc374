"""Concept maps by name: `ccss`, `exercism`, `ucd`, and `marble/SUBJECT`. LectureBank is loaded by fold."""

from functools import cache
from importlib import import_module
from types import ModuleType

from conceptlink.errors import InputError
from conceptlink.prerequisites.course import Course
from lib.datasets.download import checksum

VERSION = 1
"""Raise it whenever a loaded map changes, so that stored runs are computed again."""
CURRICULA = ["ccss", "marble/Mathematics", "marble/Science", "marble/English"]
"""For reporting. No setting is chosen on them."""
SMALL_SUBJECTS = ["History", "Personal & Social Development", "Life Skills", "Computing", "Learning to Learn"]
DEVELOPMENT = [*(f"marble/{subject}" for subject in SMALL_SUBJECTS), "exercism", "ucd"]


@cache
def load_map(name: str) -> Course:
    """The course with its direct `edges`, and its `order` and `units` where the source has them."""
    return _source(name).read(*name.split("/")[1:])


def fingerprint(name: str) -> list[str | int]:
    """The checksum of the map's files, and the version of the readers. Nothing is downloaded."""
    return [checksum(_source(name).SOURCE), VERSION]


def _source(name: str) -> ModuleType:
    if name not in CURRICULA + DEVELOPMENT:
        raise InputError(f"there is no map {name!r}: choose from {', '.join(CURRICULA + DEVELOPMENT)}")
    return import_module(f"lib.datasets.maps.{name.partition('/')[0]}")
