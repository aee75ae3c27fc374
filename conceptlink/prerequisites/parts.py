"""Dividing a map into parts that are small enough to read: by unit, or else by order, or else by its arrows."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import networkx as nx

from conceptlink.prerequisites.graph import communities, grouped, learning_order

PANEL = 22
"""The most concepts that are drawn in one panel."""
STRONGEST = 2
"""The overview shows where this many bundles of arrows into each part come from."""


@dataclass(frozen=True)
class Part:
    """Concepts in their learning order."""

    title: str
    concepts: list[Hashable]


def parts(graph: nx.DiGraph) -> list[Part]:
    """The units. Without any, runs of the order, in which a tie is never divided; and without that, clusters."""
    concepts = learning_order(graph)
    if any(unit for _, unit in graph.nodes(data="unit")):
        step = {concept: number for number, concept in enumerate(concepts)}
        units = [Part(unit or "No unit", own) for unit, own in grouped(graph, concepts, "unit").items()]
        return sorted(units, key=lambda unit: fmean(step[concept] for concept in unit.concepts))
    if len(steps := grouped(graph, concepts, "position")) > 1:
        return [Part(_span(graph, run), run) for run in _packed(steps.values())]
    return panels(graph, Part("", concepts))


def panels(graph: nx.DiGraph, part: Part) -> list[Part]:
    """The part itself, or pieces of it that each fit a panel."""
    if len(part.concepts) <= PANEL:
        return [part]
    steps = grouped(graph, part.concepts, "position").values()
    pieces = []
    for run in _packed(cluster for step in steps for cluster in _clusters(graph, step)):
        span, ties = _span(graph, run), grouped(graph, run, "position")
        hub = f"around {max(run, key=graph.degree)}" if len(ties) == 1 else ""
        pieces.append(Part(_joined(part.title, span, hub), run))
    return pieces


def overview(graph: nx.DiGraph, pages: Sequence[Part]) -> nx.DiGraph:
    """A node for each part, by its number, with the main flows of arrows from earlier parts."""
    page = {concept: number for number, part in enumerate(pages) for concept in part.concepts}
    flow = Counter((page[before], page[after]) for before, after in graph.edges if page[before] < page[after])
    summary = nx.DiGraph()
    for number, part in enumerate(pages):
        summary.add_node(
            number,
            name=_joined(part.title, _span(graph, part.concepts)),
            note=f"{len(part.concepts)} concepts, page {number + 2}",
            position=number,
        )
    for (before, after), _ in flow.most_common():
        if summary.in_degree(after) < STRONGEST:
            summary.add_edge(before, after, origin="between parts")
    return summary


def _packed(groups: Iterable[list[Hashable]]) -> list[list[Hashable]]:
    """Neighbouring groups are joined for as long as they fit a panel."""
    runs: list[list[Hashable]] = []
    for group in groups:
        if runs and len(runs[-1]) + len(group) <= PANEL:
            runs[-1] += group
        else:
            runs.append(list(group))
    return runs


def _clusters(graph: nx.DiGraph, concepts: list[Hashable]) -> list[list[Hashable]]:
    """Communities of the arrows that each fit a panel, the earliest first."""
    if len(concepts) <= PANEL:
        return [concepts]
    found, half = communities(graph, concepts), len(concepts) // 2
    if len(found) == 1:
        found = [concepts[:half], concepts[half:]]
    found.sort(key=lambda members: len(members) == 1)
    return [cluster for members in found for cluster in _clusters(graph, members)]


def _joined(*titles: str) -> str:
    return " · ".join(filter(None, dict.fromkeys(titles)))


def _span(graph: nx.DiGraph, concepts: Iterable[Hashable]) -> str:
    """The first and last `order` among the concepts, as the user wrote them."""
    placed = [graph.nodes[concept] for concept in concepts if "order" in graph.nodes[concept]]
    if not placed:
        return ""
    ends = (end(placed, key=lambda node: node.get("position", 0))["order"] for end in (min, max))
    return "order: " + " to ".join(dict.fromkeys(map(str, ends)))
