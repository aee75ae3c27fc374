"""Weights from public data. `python -m lib.study.prerequisite_weights` rebuilds the two shipped files."""

from dataclasses import replace
from functools import cache

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.prerequisites.course import Course, without
from conceptlink.prerequisites.map_training import train_map
from conceptlink.prerequisites.training import train
from conceptlink.prerequisites.weights import SHIPPED, SHIPPED_MAP, MapWeights, Weights
from lib.datasets import prelearn
from lib.datasets.maps import CURRICULA, DEVELOPMENT, load_map

MAPS = tuple(name for name in CURRICULA + DEVELOPMENT if name.startswith(("marble", "exercism")))
"""Those whose licences agree. `ccss` states none, and `ucd` forbids commercial use."""
LICENCE = "CC BY-NC-SA 4.0. Fitted to PRELEARN's training pairs (CC BY-NC-SA 4.0) and model-written syllabi (MIT)."
MAP_LICENCE = (
    "CC BY-SA 4.0. Fitted to Marble's os-taxonomy (ODbL, CC BY-SA 4.0), Exercism's C# track (MIT), and model-written "
    "syllabi and ladders (MIT)."
)


def training_courses(left_out: str | None = None) -> list[Course]:
    """PRELEARN's other domains, without any test pair of any domain, in either direction."""
    tested = [row for domain in prelearn.DOMAINS for row in prelearn.gold_pairs(domain)]
    courses = (prelearn.load_domain(domain) for domain in prelearn.DOMAINS if domain != left_out)
    return [replace(course, known=without(course.known, tested)) for course in courses]


@cache
def weights(model: str, left_out: str | None, network: bool) -> Weights:
    """The weights for pairs, without any label of the domain `left_out`."""
    return replace(train(training_courses(left_out), model, network), licence=LICENCE)


@cache
def map_weights(model: str, maps: tuple[str, ...]) -> MapWeights:
    """The weights for the map, from these maps."""
    return replace(train_map([load_map(name) for name in maps], model), licence=MAP_LICENCE)


if __name__ == "__main__":
    weights(DEFAULT_MODEL, None, True).save(SHIPPED)
    map_weights(DEFAULT_MODEL, MAPS).save(SHIPPED_MAP)
    print(f"Wrote {SHIPPED} and {SHIPPED_MAP.name}")
