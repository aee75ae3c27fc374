"""Fitting the map's weights to courses whose direct edges are known. Each course counts the same, whatever its size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from conceptlink.encoder import DEFAULT_MODEL, Encoder
from conceptlink.errors import InputError
from conceptlink.prerequisites.course import Course, chained, syllabi, tabulate
from conceptlink.prerequisites.edges import Neighbourhood
from conceptlink.prerequisites.reading import Reading, centred
from conceptlink.prerequisites.training import DIGITS
from conceptlink.prerequisites.weights import PROBE, Linear, MapWeights

LADDERS = Path(__file__).with_name("ladders.csv")
"""Model-written topics of many subjects: a line for each strand, from first taught to last, with "; " between."""
AXIS_PENALTY = 50
DIRECTION_PENALTY, EDGE_PENALTY = 0.1, 0.0003
"""On standardised features, beside a mean loss."""
LESSER_VIEW = 0.5
"""The weight of a view that was made up: a course without its descriptions, or with another kind of order."""
CHAPTERS = 5
"""A syllabus in single steps is also seen in this many chapters."""
NEAREST_KEPT = 8
"""Of the pairs that are no edge, a concept's nearest are all kept, and the rest with a chance that falls with rank."""


@dataclass(frozen=True)
class View:
    """A course with or without its descriptions. `gram` and `moment` are its part in the axis's normal equations."""

    course: Course
    around: Neighbourhood
    weight: float
    gram: np.ndarray
    moment: np.ndarray


def train_map(courses: Sequence[Course], model: str = DEFAULT_MODEL) -> MapWeights:
    """Weights from the `edges` and the `order` of `courses`, and from the model-written syllabi and ladders."""
    if not all(course.edges for course in courses):
        raise InputError("every course needs its direct edges: build it with Course.from_edges")
    views = [view for course in [*courses, *syllabi().values()] for view in _views(course, model)]
    ladder_gram, ladder_moment = _ladders(model)

    def axis(left_out: Course | None = None) -> np.ndarray:
        """Ridge regression of 1 on the step from each concept's embedding to its prerequisite's."""
        used = [view for view in views if view.course is not left_out]
        gram = ladder_gram + sum(view.gram for view in used) + AXIS_PENALTY * np.eye(len(ladder_gram))
        return np.linalg.solve(gram, ladder_moment + sum(view.moment for view in used))

    # The axis would flatter a course that it was fitted to, so each is described with an axis that has not seen it.
    axes = [axis(view.course) for view in views]
    direction = _regression([_directed(*each) for each in zip(views, axes, strict=True)], DIRECTION_PENALTY)
    direction = replace(direction, intercept=0.0)
    examples = [example for each in zip(views, axes, strict=True) for example in _examples(*each, direction)]
    vectors = (vector.astype(float).round(DIGITS).tolist() for vector in (axis(), Encoder(model).encode([PROBE])[0]))
    return MapWeights(direction, _regression(examples, EDGE_PENALTY), *vectors)


@lru_cache(maxsize=32)
def _views(course: Course, model: str) -> list[View]:
    views = []
    texts = [(course.descriptions, 1.0), ({}, LESSER_VIEW)] if course.descriptions else [({}, 1.0)]
    rows, columns = np.nonzero(chained(course.mask(course.edges)))
    for descriptions, weight in texts:
        reading = Reading(Course(course.concepts, descriptions), model)
        steps = reading.centred[columns] - reading.centred[rows]  # (chained pairs, dimensions)
        views.append(View(course, Neighbourhood(reading), weight, *_normal_equations(steps, len(course.edges))))
    return views


@lru_cache(maxsize=1)
def _ladders(model: str) -> tuple[np.ndarray, np.ndarray]:
    strands = [line.split("; ") for line in LADDERS.read_text(encoding="utf-8").splitlines()]
    topics = [topic for strand in strands for topic in strand]
    vector = dict(zip(topics, centred(Encoder(model).encode(topics).astype(float)), strict=True))
    steps = np.array([vector[first] - vector[later] for strand in strands for first, later in combinations(strand, 2)])
    return _normal_equations(steps, 2 * len(topics))  # as much as a course of that size in its two views


def _normal_equations(steps: np.ndarray, weight: float) -> tuple[np.ndarray, np.ndarray]:
    return weight * steps.T @ steps / len(steps), weight * steps.mean(axis=0)


def _directed(view: View, axis: np.ndarray) -> pd.DataFrame:
    """Each edge as a positive example, and its reverse as a negative one."""
    edges = tabulate(
        view.around.direction_features(axis), len(view.course.concepts), view.course.places(view.course.edges)
    )
    return pd.concat([edges.assign(label=1), (-edges).assign(label=0)]).assign(weight=view.weight / len(edges))


def _examples(view: View, axis: np.ndarray, direction: Linear) -> Iterator[pd.DataFrame]:
    """The edges and a sample of the other pairs, under each kind of order."""
    around, edges, random = view.around, view.course.mask(view.course.edges), np.random.RandomState(0)
    log_odds = direction(around.direction_features(axis))
    rank = np.argsort(around.nearest, axis=1) + 1
    chance_kept = np.where(edges, 1, np.minimum(1, NEAREST_KEPT / rank))
    for positions, weight in _orders(view.course):
        possible = ~(positions[:, None] < positions) & ~np.eye(len(edges), dtype=bool)
        kept = np.nonzero(possible & (random.rand(*edges.shape) < chance_kept))
        weights = weight * view.weight / edges.sum() / chance_kept[kept]
        features = tabulate(around.edge_features(log_odds, positions), len(edges), kept)
        yield features.assign(label=edges[kept], weight=weights)


def _orders(course: Course) -> Iterator[tuple[np.ndarray, float]]:
    """No order; the course's own; and chapters if that is in single steps, or else single steps, unit by unit."""
    size = len(course.concepts)
    yield np.full(size, np.nan), 1
    if len(course.order) < size:
        return
    yield course.positions, 1
    if len(set(course.order.values())) == size:
        yield np.argsort(np.argsort(course.positions)) * CHAPTERS // size * 1.0, LESSER_VIEW
    elif nx.is_directed_acyclic_graph(graph := nx.DiGraph(course.edges)):
        graph.add_nodes_from(course.concepts)
        last_first = nx.lexicographical_topological_sort(graph, lambda c: (course.units.get(c, ""), -course.order[c]))
        yield replace(course, order={concept: -step for step, concept in enumerate(last_first)}).positions, LESSER_VIEW


def _regression(examples: Sequence[pd.DataFrame], penalty: float) -> Linear:
    x = pd.concat(examples).astype(float)
    y, weight = x.pop("label").astype(int), x.pop("weight")
    scale = x.std().replace(0, 1)
    fitted = LogisticRegression(C=1 / penalty, solver="newton-cholesky").fit(x / scale, y, weight / weight.sum())
    return Linear((fitted.coef_[0] / scale).round(DIGITS).to_dict(), round(fitted.intercept_.item(), DIGITS))
