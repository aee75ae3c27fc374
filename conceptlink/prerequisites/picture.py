"""A concept map in layers, from the first concepts on the left to the last on the right."""

import textwrap
import unicodedata
from collections.abc import Hashable
from itertools import pairwise

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path
from scipy.optimize import isotonic_regression

from conceptlink.prerequisites.graph import refuse_cycle

# Lengths are in inches.
BOX, COLUMN, LINE, PADDING, GAP, LANE = 1.2, 1.7, 0.15, 0.08, 0.07, 0.05
LONGEST_SIDE, LARGEST_AREA = 150, 1600
LETTERS_A_LINE, MOST_LINES = 16, 5
ARROWS = {"given": ("#222222", 1.3), "predicted": ("#009E73", 0.8)}


def draw_map(graph: nx.DiGraph) -> Figure:
    """The picture of an acyclic map. Concepts without an arrow are listed underneath. Fonts come from `rcParams`."""
    refuse_cycle(graph)
    labels = {concept: _wrap(str(concept)) for concept in graph}
    heights = {concept: len(lines) * LINE + PADDING for concept, lines in labels.items()}
    places, routes = _layout(graph, heights)
    right = max((x for x, _ in places.values()), default=0) + BOX
    bottom = max((y + heights.get(node, 0) / 2 for node, (_, y) in places.items()), default=0)

    scale = min(1, LONGEST_SIDE / max(right, bottom), (LARGEST_AREA / (right * (bottom + 1))) ** 0.5)
    figure = Figure(((right + 0.2) * scale, (bottom + 0.6) * scale), layout="constrained")
    figure.set_layout_engine("none")  # only an engine that was switched off stays off when the figure is saved
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.1, right + 0.1), ylim=(bottom + 0.1, -0.5))
    axes.set_axis_off()
    for concept, lines in labels.items():
        (x, y), height = places[concept], heights[concept]
        axes.add_artist(Rectangle((x, y - height / 2), BOX, height, fc="#F3F6F9", ec="#8899AA", lw=0.6 * scale))
        axes.text(x + BOX / 2, y, "\n".join(lines), size=8.5 * scale, ha="center", va="center", parse_math=False)
    drawn = set()
    for route in routes:
        drawn.add(source := graph.edges[route[0], route[-1]].get("source", "given"))
        colour, width = ARROWS[source]
        path = _curve([places[node] for node in route])
        axes.add_artist(
            FancyArrowPatch(path=path, arrowstyle="-|>", color=colour, lw=width * scale, mutation_scale=8 * scale)
        )
    if keys := [
        Line2D([], [], color=c, lw=w, label=f"{name} prerequisite →")
        for name, (c, w) in ARROWS.items()
        if name in drawn
    ]:
        axes.legend(handles=keys, loc="upper left", ncols=2, frameon=False, fontsize=8.5 * scale)
    return figure


def _wrap(name: str) -> list[str]:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in name) / max(len(name), 1)
    letters = int(LETTERS_A_LINE / (1 + 0.8 * wide))
    lines = textwrap.wrap(name, letters)
    return lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], lines[MOST_LINES - 1][: letters - 1] + "…"]


def _layout(
    graph: nx.DiGraph, heights: dict[Hashable, float]
) -> tuple[dict[Hashable, tuple[float, float]], list[list[Hashable]]]:
    """Sugiyama's method: the left edge and the middle of each box, and each arrow as the places that it passes."""
    alone = list(nx.isolates(graph))
    layer = {node: number for number, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    for node in graph:
        if graph.out_degree(node) and not graph.in_degree(node):
            layer[node] = min(layer[after] for after in graph[node]) - 1
    routes, linked = [], nx.Graph()
    for before, after in graph.edges:
        # A long arrow runs in a lane between the boxes, shared by the arrows of one prerequisite.
        lanes = {(before, number): number for number in range(layer[before] + 1, layer[after])}
        layer |= lanes
        routes.append([before, *lanes, after])
        nx.add_path(linked, routes[-1])
    columns: list[list[Hashable]] = [[] for _ in range(max((layer[node] + 1 for node in linked), default=0))]
    for node in nx.dfs_preorder_nodes(linked):
        columns[layer[node]].append(node)

    middle = {node: float(number) for column in columns for number, node in enumerate(column)}
    for column in (columns + columns[::-1]) * 12:
        wanted = {node: sum(middle[other] for other in linked[node]) / len(linked[node]) for node in column}
        column.sort(key=wanted.__getitem__)
        room = np.array([heights[node] + GAP if node in heights else LANE for node in column])
        stacked = room.cumsum() - room / 2
        # The places nearest to those wanted at which no two boxes overlap.
        shift = isotonic_regression([wanted[node] for node in column] - stacked).x
        middle |= zip(column, stacked + shift, strict=True)

    top = min((middle[node] - heights.get(node, 0) / 2 for node in linked), default=0)
    pitch = max(COLUMN, 13 / max(len(columns), 4))  # a map with few layers has room to spread its arrows
    places = {node: (layer[node] * pitch, middle[node] - top) for node in linked}
    row = max((heights[node] for node in alone), default=0) + GAP
    below = max((y + heights.get(node, 0) + row for node, (_, y) in places.items()), default=row / 2)
    across = max(len(columns), round((len(alone) * row / COLUMN) ** 0.5), 2)
    places |= {node: (number % across * COLUMN, below + number // across * row) for number, node in enumerate(alone)}
    return places, routes


def _curve(stops: list[tuple[float, float]]) -> Path:
    """Level along each box's width, and a smooth step from one column to the next."""
    points: list[tuple[float, float]] = []
    step = np.linspace(0, 1, 16)
    for (x, y), (next_x, next_y) in pairwise(stops):
        xs = x + BOX + step * (next_x - x - BOX - 0.08)
        points += zip(xs, y + (next_y - y) * step**2 * (3 - 2 * step), strict=True)
    return Path([*points, stops[-1]])
