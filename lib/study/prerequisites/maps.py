"""The task of drawing a whole map, measured against its source's direct edges."""

from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.errors import InputError
from conceptlink.prerequisites import PrerequisiteModel, learning_order
from conceptlink.prerequisites.course import Course, chained
from lib import datasets
from lib.datasets.maps import fingerprint, load_map
from lib.study.prerequisite_weights import MAPS, map_weights
from lib.study.prerequisites import our_versions, rules, shared_versions
from lib.study.run import Result, Run

METHODS = ["conceptlink", "similar", "mention", "previous"]
BANKS = {"ccss": "mathfish_all", "exercism": "exercism"}
BINS = [0.15, 0.2, 0.3, 0.5]
"""The scores that divide the arrows for the check of calibration."""
SUSPECT = [0.3, 0.4, 0.5]
"""The scores from which an arrow against the order might be worth a warning."""
SWAPPED, REPEATS = 0.05, 5
"""The ends of this many direct edges a concept are swapped in the order, this many times over."""


@dataclass(frozen=True)
class MapRun(Run):
    """`given` says which of "descriptions", "order", "units" and "bank" the method has besides the names.

    The weights have not seen the map's whole source or, if `left_out` is "subject", only the map itself.
    """

    task = "maps"
    tolerance = 0.03

    method: str
    course: str
    given: list[str]
    left_out: str = "source"
    model: str = DEFAULT_MODEL

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"there is no method {self.method!r}: choose from {', '.join(METHODS)}")

    @property
    def learned_from(self) -> tuple[str, ...]:
        """Many of Marble's topics in mathematics cite the Common Core, so they count as part of `ccss`."""
        if self.course == "ccss" or self.left_out == "subject":
            return tuple(name for name in MAPS if name != {"ccss": "marble/Mathematics"}.get(self.course, self.course))
        return tuple(name for name in MAPS if name.partition("/")[0] != self.course.partition("/")[0])

    def identity(self) -> dict[str, Any]:
        data = {name: fingerprint(name) for name in (self.course, *self.learned_from)}
        bank = datasets.fingerprint(BANKS[self.course]) if "bank" in self.given else None
        return super().identity() | {"data": data, "bank": bank, "versions": our_versions() + shared_versions()}

    def models(self) -> list[str]:
        return [self.model]

    def headline(self, result: Result) -> dict[str, float]:
        return {"f1": 2 * result["direct"] / (result["arrows"] + result["edges"])}

    def result(self) -> Result:
        whole = load_map(self.course)
        parts: dict[str, Any] = {part: getattr(whole, part) for part in self.given if part != "bank"}
        course = replace(Course(whole.concepts, {}), **parts)
        if self.method != "conceptlink":
            return measured(getattr(rules, self.method)(course, self.model), whole)
        bank = datasets.load_bank(BANKS[self.course]) if "bank" in self.given else None
        bank = bank and bank.about([concept for concept in bank.concepts if concept in course.concepts])
        model = PrerequisiteModel(self.model, map_weights=map_weights(self.model, self.learned_from))
        graph = model.fit(course.concepts, course.descriptions, None, course.order, course.units, bank).concept_map()
        suspicions = _suspicions(graph, whole) if whole.order and not course.order else {}
        return measured(graph, whole) | _calibration(graph, whole) | suspicions


def measured(graph: nx.DiGraph, course: Course) -> Result:
    """An arrow is backwards if a chain of the source's edges runs the other way, and none runs its own way."""
    edges, arrows = course.mask(course.edges), course.mask([(concept, before) for before, concept in graph.edges])
    holds, step = chained(edges), {concept: number for number, concept in enumerate(learning_order(graph))}
    return {
        "concepts": len(graph),
        "edges": len(course.edges),
        "arrows": graph.number_of_edges(),
        "direct": int((arrows & edges).sum()),
        "hold": int((arrows & holds).sum()),
        "backwards": int((arrows & holds.T & ~holds).sum()),
        "respected": sum(step[before] < step[concept] for concept, before in course.edges),
    }


def _calibration(graph: nx.DiGraph, course: Course) -> Result:
    """For each bin: its arrows, the sum of their scores, and how many are direct edges. Then the undecided links."""
    edges = set(course.edges)
    scores = np.array([score for *_, score in graph.edges(data="score")])
    direct, bins = [(concept, before) in edges for before, concept in graph.edges], np.digitize(scores, BINS)
    links = [link[:2] for link in graph.graph["undecided"]]
    return {
        "bins": [np.bincount(bins, values, len(BINS) + 1).round(2).tolist() for values in (None, scores, direct)],
        "undecided": len(links),
        "undecided and direct": sum(link in edges or link[::-1] in edges for link in links),
    }


def _suspicions(graph: nx.DiGraph, course: Course) -> Result:
    """For each of `SUSPECT`, the arrows against the true order that do not hold; then, with swaps planted, all those
    against the order, those that hold, and the direct edges that the swaps broke. The map has not seen any order.
    """
    scores = nx.to_numpy_array(graph, course.concepts, weight="score").T
    edges, true, random = course.mask(course.edges), course.positions, np.random.RandomState(0)
    holds, strict = chained(edges), np.argwhere(edges & (true[:, None] > true))
    raised = [scores >= least for least in SUSPECT]
    counts = np.zeros((len(SUSPECT), 3), dtype=int)
    for _ in range(REPEATS):
        planted = true.copy()
        for pair in random.permutation(strict)[: round(SWAPPED * len(true))]:
            planted[pair] = planted[pair[::-1]]
        against = planted[:, None] < planted
        counts += [[(against & pairs).sum() for pairs in (arrows, arrows & holds, edges)] for arrows in raised]
    alarms = [int((arrows & (true[:, None] < true) & ~holds).sum()) for arrows in raised]
    return {"suspicions": np.c_[alarms, counts].tolist()}
