"""The exercises of `gate`, with their subjects as concepts too."""

from collections.abc import Mapping
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets import gate
from lib.datasets.exercises import assemble, common

LANGUAGE, VERSION, FILES = gate.LANGUAGE, gate.VERSION, gate.FILES


def read(files: Mapping[str, Path]) -> Bank:
    """An edge leads from each topic to its subject."""
    exercises, edges = gate.questions(files)
    topics = common(exercises, gate.LEAST) - gate.SUBJECTS
    return assemble([(text, tags) for text, tags in exercises if topics.intersection(tags)], gate.LEAST, parents=edges)
