"""From the scores of all pairs to a concept map and a learning order."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from scipy.special import logit

from conceptlink.errors import InputError
from conceptlink.prerequisites.course import Matrix
from conceptlink.prerequisites.evidence import Evidence
from conceptlink.prerequisites.reading import standardised

MOST_DIRECT = 2
"""A concept is offered predicted prerequisites until it has this many direct ones."""


def base_rate(concepts: int) -> float:
    """The share of a course's pairs that are expected to hold: a fifth in the syllabi, and less in a large course."""
    return min(0.2, 1.5 / concepts**0.5)


def cutoff(scores: Matrix) -> float:
    """The score that a predicted edge must exceed.

    At the base rate r, a pair is more likely than not above 1 - r. Where fewer than r of the pairs are that sure, the
    cut-off falls until it admits that share, but never below 0.5.
    """
    rate, pairs = base_rate(len(scores)), scores[~np.eye(len(scores), dtype=bool)]
    return float(np.clip(np.quantile(pairs, 1 - rate), 0.5, 1 - rate)) if pairs.size else 1 - rate


def concept_map(concepts: Sequence[str], scores: Matrix, similarity: Matrix, evidence: Evidence) -> nx.DiGraph:
    """Arrows from prerequisite to concept, with no cycle and no arrow that others imply.

    A predicted arrow never reverses a known one, makes it redundant, or joins a pair known not to hold.
    """
    chain = evidence.implied.astype(np.float32)
    given = evidence.yes & (chain @ chain == 0)
    barred = given | (evidence.no & ~evidence.implied)
    needs = evidence.implied | np.eye(len(concepts), dtype=bool)
    arrows = nx.DiGraph([(before, after) for after, before in np.argwhere(given).tolist()])
    for after, before in _candidates(scores, similarity, evidence, MOST_DIRECT - given.sum(axis=1)):
        joined = np.ix_(needs[:, after], needs[before])
        if not (needs[before, after] or barred[joined].any()):
            needs[joined] = True
            arrows.add_edge(before, after)

    graph = nx.DiGraph()
    lateness = (scores.sum(axis=1) - scores.sum(axis=0)) / len(concepts)
    graph.add_nodes_from((concept, {"lateness": float(late)}) for concept, late in zip(concepts, lateness, strict=True))
    for before, after in sorted(nx.transitive_reduction(arrows).edges):
        source = "given" if given[after, before] else "predicted"
        graph.add_edge(concepts[before], concepts[after], score=float(scores[after, before]), source=source)
    return graph


def learning_order(graph: nx.DiGraph) -> list[str]:
    """Every concept after its prerequisites. Where the map leaves a choice, the more basic concept comes first."""
    refuse_cycle(graph)
    return list(nx.lexicographical_topological_sort(graph, key=lambda name: graph.nodes[name].get("lateness", 0)))


def refuse_cycle(graph: nx.DiGraph) -> None:
    """Raise an `InputError` that names the concepts of a cycle, if there is one."""
    if not nx.is_directed_acyclic_graph(graph):
        cycle = next(nx.simple_cycles(graph))
        path = " → ".join(repr(concept) for concept in [*cycle, cycle[0]])
        raise InputError(f"the prerequisites form a cycle, each needed for the next: {path}. Remove one of these pairs")


def _candidates(scores: Matrix, similarity: Matrix, evidence: Evidence, room: np.ndarray) -> list[tuple[int, int]]:
    """Each concept's best pairs above the cut-off, best first.

    A concept's surest prerequisite is usually the root of the whole course. Its direct ones are also close to it.
    """
    allowed = (scores > cutoff(scores)) & (scores > scores.T) & ~evidence.settled
    merit = np.where(allowed, logit(scores.clip(1e-3, 1 - 1e-3)) + standardised(similarity), -np.inf)
    best = np.argsort(-merit, axis=1, kind="stable")[:, :MOST_DIRECT].tolist()
    pairs = [(after, before) for after, row in enumerate(best) for before in row[: max(room[after], 0)]]
    return sorted((pair for pair in pairs if allowed[pair]), key=lambda pair: -merit[pair])
