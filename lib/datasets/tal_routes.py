"""The exercises of `tal`, with the inner nodes of their routes as concepts too. One root covers most of it."""

from collections.abc import Mapping
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets import tal
from lib.datasets.exercises import assemble, common, merged

LANGUAGE, FILES = tal.LANGUAGE, tal.FILES
VERSION = tal.VERSION + 1


def read(files: Mapping[str, Path]) -> Bank:
    """An edge leads from each node to its parent."""
    found = tal.problems(files)
    ends = merged((text, [route[-1] for route in routes]) for text, routes in found)
    nodes = merged((text, [node for route in routes for node in route]) for text, routes in found)
    concepts = common(ends, tal.LEAST)
    exercises = [exercise for exercise, (_, tags) in zip(nodes, ends, strict=True) if concepts.intersection(tags)]
    return assemble(exercises, tal.LEAST, parents=tal.parents(found))
