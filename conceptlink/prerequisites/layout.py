"""Sugiyama's layered layout, from the first concepts on the left to the last on the right. Lengths are in inches."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

BOX, COLUMN = 1.3, 1.85
"""The width of a box, and the distance from one layer to the next."""
GAP, LANE = 0.1, 0.1
"""The room between two boxes, and that which an arrow takes between them."""
PORT = 0.1
"""The most room between two arrows on one side of a box."""
SWEEPS = 6
LEAST_ACROSS = 4
"""Concepts without an arrow stand in rows of at least this many."""
EASE = np.linspace(0, 1, 12)

Point = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    """The left edge and the middle of each box, and each arrow as (points, 2). y grows downwards."""

    places: dict[Hashable, Point]
    curves: dict[tuple[Hashable, Hashable], np.ndarray]
    width: float
    height: float


def layout(graph: nx.DiGraph, heights: Mapping[Hashable, float]) -> Layout:
    """No two arrows share a lane, or a point of a box. Concepts without an arrow are listed underneath."""
    layer = _layers(graph)
    routes, linked = {}, nx.Graph()
    for before, after in graph.edges:
        lanes: dict[Hashable, int] = {
            (before, after, number): number for number in range(layer[before] + 1, layer[after])
        }
        layer |= lanes
        routes[before, after] = [before, *lanes, after]
        nx.add_path(linked, routes[before, after])
    middle = _middles(linked, layer, heights)
    places = {node: (layer[node] * COLUMN, middle[node]) for node in linked}
    curves = _curves(routes, places, heights)

    alone = list(nx.isolates(graph))
    row = max((heights[node] for node in alone), default=0) + GAP
    below = max((y + heights.get(node, 0) / 2 + GAP for node, (_, y) in places.items()), default=0) + row / 2
    across = max(max(layer.values(), default=0) + 1, LEAST_ACROSS)
    places |= {node: (number % across * COLUMN, below + number // across * row) for number, node in enumerate(alone)}
    width = max((x for x, _ in places.values()), default=0) + BOX
    height = max((y + heights.get(node, 0) / 2 for node, (_, y) in places.items()), default=0)
    return Layout(places, curves, width, height)


def _layers(graph: nx.DiGraph) -> dict[Hashable, int]:
    """Each concept right after its last prerequisite; then, if that shortens the arrows, just before its first use."""
    layer = {node: number for number, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    for node in reversed(list(layer)):
        if graph.out_degree(node) > graph.in_degree(node):
            layer[node] = min(layer[after] for after in graph[node]) - 1
    return layer


def _middles(
    linked: nx.Graph, layer: Mapping[Hashable, int], heights: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """Sweep to and fro, moving each node as near to the mean of its neighbours as it can get without overlap."""
    by_layer = defaultdict(list)
    for node in nx.dfs_preorder_nodes(linked):
        by_layer[layer[node]].append(node)
    columns = [by_layer[number] for number in sorted(by_layer)]
    middle = {node: number * LANE for column in columns for number, node in enumerate(column)}
    for column in (columns + columns[::-1]) * SWEEPS:
        wanted = {node: sum(middle[other] for other in linked[node]) / len(linked[node]) for node in column}
        column.sort(key=wanted.__getitem__)
        room = np.array([heights[node] + GAP if node in heights else LANE for node in column])
        stacked = room.cumsum() - room / 2
        middle |= zip(column, stacked + isotonic_regression([wanted[node] for node in column] - stacked).x, strict=True)
    top = min((middle[node] - heights.get(node, 0) / 2 for node in linked), default=0)
    return {node: y - top for node, y in middle.items()}


def _curves(
    routes: Mapping[tuple[Hashable, Hashable], list[Hashable]],
    places: Mapping[Hashable, Point],
    heights: Mapping[Hashable, float],
) -> dict[tuple[Hashable, Hashable], np.ndarray]:
    """Level past each layer, and a smooth step to the next. The ends are spread along the boxes' sides."""
    stops = {edge: [places[node] for node in route] for edge, route in routes.items()}
    for end, next_to_it in ((0, 1), (-1, -2)):
        by_box = defaultdict(list)
        for edge in sorted(routes, key=lambda edge: places[routes[edge][next_to_it]][1]):
            by_box[edge[end]].append(edge)
        for node, edges in by_box.items():
            (x, y), spacing = places[node], min(PORT, heights[node] / len(edges))
            for number, edge in enumerate(edges):
                stops[edge][end] = x, y + spacing * (number - (len(edges) - 1) / 2)

    def step(start: Point, end: Point) -> np.ndarray:
        across = np.interp(EASE, (0, 1), (start[0] + BOX, end[0] - PORT))
        return np.c_[across, start[1] + (end[1] - start[1]) * EASE**2 * (3 - 2 * EASE)]

    return {
        edge: np.vstack([*(step(*pair) for pair in pairwise(points)), points[-1]]) for edge, points in stops.items()
    }
