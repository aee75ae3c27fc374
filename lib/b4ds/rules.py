"""Baselines that need no training: one that reads the pages, and two that read no text at all."""

from collections import Counter
from collections.abc import Sequence

from conceptlink.prerequisites.course import Course, Pair, labels
from conceptlink.prerequisites.evidence import Evidence
from lib.b4ds import Answer
from lib.b4ds.features import occurrences


def occurrence(course: Course, pairs: Sequence[Pair]) -> Answer:
    """Yes if the concept's page has the other's title."""
    return [occurrences(before, course.descriptions[concept]) > 0 for concept, before in pairs], {}


def closure(course: Course, pairs: Sequence[Pair]) -> Answer:
    """Yes if a chain of known prerequisites joins the two."""
    return Evidence(course, course.known).implied[course.places(pairs)], {}


def popularity(course: Course, pairs: Sequence[Pair]) -> Answer:
    """Yes if the candidate was a prerequisite in a larger share of its known pairs than the share among all pairs."""
    asked = Counter(before for _, before, _ in course.known)
    needed = Counter(before for _, before, label in course.known if label)
    rate = labels(course.known).mean()
    return [needed[before] > rate * asked[before] for _, before in pairs], {}
