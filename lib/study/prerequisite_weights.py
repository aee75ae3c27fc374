"""Weights from PRELEARN's training files. `python -m lib.study.prerequisite_weights` rebuilds the shipped ones."""

from dataclasses import replace
from functools import cache

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.prerequisites.course import Course, without
from conceptlink.prerequisites.training import train
from conceptlink.prerequisites.weights import SHIPPED, Weights
from lib.datasets import prelearn


def training_courses(left_out: str | None = None) -> list[Course]:
    """The other domains, without any test pair of any domain, in either direction."""
    tested = [row for domain in prelearn.DOMAINS for row in prelearn.gold_pairs(domain)]
    courses = (prelearn.load_domain(domain) for domain in prelearn.DOMAINS if domain != left_out)
    return [replace(course, known=without(course.known, tested)) for course in courses]


@cache
def weights(model: str, left_out: str | None = None, network: bool = True, drop: tuple[str, ...] = ()) -> Weights:
    """Weights that have seen no label of the domain or subject `left_out`."""
    return train(training_courses(left_out), model, network, drop, left_out)


if __name__ == "__main__":
    weights(DEFAULT_MODEL).save(SHIPPED)
    print(f"Wrote {SHIPPED}")
