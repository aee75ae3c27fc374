"""The runs about prerequisites: of labelled pairs, and of whole maps."""

from functools import cache
from typing import Any

from conceptlink import encoder
from conceptlink.prerequisites import course, mentions, model
from conceptlink.prerequisites.map_training import LADDERS
from lib import b4ds
from lib.datasets import maps as loaders
from lib.study.run import digest


def our_versions() -> list[Any]:
    """All that decides what our model reads and learns, besides its settings and the public data."""
    return [model.VERSION, encoder.VERSION, _written()]


def shared_versions() -> list[str]:
    """The versions of the modules that every method may use. One counts only once it has been raised."""
    return [f"{module.__name__} {module.VERSION}" for module in (course, mentions, b4ds, loaders) if module.VERSION > 1]


@cache
def _written() -> str:
    syllabi = [[each.concepts, each.texts, each.edges] for each in course.syllabi().values()]
    return digest([syllabi, LADDERS.read_text(encoding="utf-8")])
