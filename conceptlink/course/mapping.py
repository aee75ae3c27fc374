"""Mapping a course: from its concepts to their prerequisites, a picture and a learning order."""

import io
import warnings
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import networkx as nx
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from conceptlink.course.reading import read_bank
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.errors import InputError
from conceptlink.formats.delimited import csv_bytes
from conceptlink.formats.folder import Folder
from conceptlink.formats.names import some
from conceptlink.formats.sheet import Layout
from conceptlink.formats.syllabus import Syllabus, read_known, read_pairs, read_syllabus
from conceptlink.prerequisites import PrerequisiteModel, learning_order
from conceptlink.prerequisites.picture import draw_pages

EDGES, PAIRS, ORDER = "edges.csv", "pairs.csv", "learning_order.csv"
UNDECIDED, EARLY = "undecided.csv", "taught_too_early.csv"
GRAPHML, PNG, PDF, SUMMARY = OTHERS = ["concept_map.graphml", "concept_map.png", "concept_map.pdf", "map_summary.txt"]
DOTS_AN_INCH, MOST_DOTS = 150, 6000
LISTED = 10
"""The summary names this many of the concepts that are taught too early."""


@dataclass
class Mapped:
    """The outcome of `map_concepts`. The edges of `graph` run from a prerequisite to the concept that needs it."""

    graph: nx.DiGraph
    edges: pd.DataFrame
    pairs: pd.DataFrame
    learning_order: pd.DataFrame
    taught_too_early: pd.DataFrame | None
    """The concepts that the syllabus puts before a known prerequisite, or None if it has no `order`."""
    undecided: pd.DataFrame
    """The concepts that are likely to be linked, where the direction would be a guess."""
    picture: Figure
    """The whole map or, for a large course, the overview of its parts."""
    notes: list[str]
    written: list[Path] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)

    def summary(self) -> str:
        """The size of the map, where to start, and the check of the syllabus."""
        predicted = int((self.edges["source"] == "predicted").sum())
        lines = [
            f"{len(self.graph):,} concepts and {len(self.edges):,} direct prerequisites: "
            f"{len(self.edges) - predicted:,} given by you, {predicted:,} predicted.",
            *self.notes,
            f"Learning order: {some(list(self.learning_order['concept']))}.",
        ]
        if alone := list(nx.isolates(self.graph)):
            lines.append(f"Concepts linked to no other: {some(alone)}.")
        if len(self.undecided):
            lines.append(f"Pairs that seem linked, with no telling which comes first: {len(self.undecided):,}.")
        if (early := self.taught_too_early) is not None:
            count = early["concept"].nunique() or "none"
            lines.append(f"By your known pairs, concepts that are taught before a prerequisite: {count}.")
            lines += [
                f"  {row.concept} ({row.order}) needs {row.prerequisite} ({row.prerequisite_order})"
                for row in early[:LISTED].itertuples()
            ]
        elif predicted:
            lines.append("With no column `order`, such as the week or chapter, this order is a rough guess.")
        if predicted:
            lines.append("Predicted edges are suggestions. Correct them in a --known file: label 1 adds, 0 removes.")
        return "\n".join(lines)


def map_concepts(
    concepts: str | Path,
    out: str | Path,
    known: str | Path | None = None,
    pairs: str | Path | None = None,
    model: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    bank: str | Path | None = None,
    layout: Layout | None = None,
) -> Mapped:
    """Predict the prerequisites among the file `concepts`, and write the results to the folder `out`.

    The tagged exercises of the file `bank`, whose columns `layout` may name, speak for their concepts.
    """
    if layout and not bank:
        raise InputError("`layout` names the columns of a bank, and no bank was given")
    folder = Folder(Path(out), [EDGES, PAIRS, ORDER, UNDECIDED, EARLY, *OTHERS])
    folder.protect(Path(file) for file in (concepts, known, pairs, bank) if file)
    syllabus = read_syllabus(Path(concepts), encoding, sheet)
    names, positions = syllabus.concepts, syllabus.positions()
    if len(names.names) < 2:
        raise InputError(f"{concepts} lists one concept, but a map needs two or more")
    labelled = read_known(Path(known), names, encoding) if known else []
    asked = read_pairs(Path(pairs), names, encoding) if pairs else None
    exercises = read_bank(bank, syllabus, layout, encoding) if bank else None

    fitted = PrerequisiteModel(model or DEFAULT_MODEL)
    fitted.fit(names.names, syllabus.descriptions, labelled, positions, syllabus.units, exercises)
    graph = fitted.concept_map()
    nx.set_node_attributes(graph, syllabus.order, "order")
    order = learning_order(graph)
    steps = [(step, concept, ";".join(graph.pred[concept])) for step, concept in enumerate(order, 1)]
    edges = [(c, p, round(edge["score"], 4), edge["origin"]) for c in order for p, edge in graph.pred[c].items()]
    early = _taught_too_early([row[:2] for row in labelled if row[2]], syllabus)
    picture, files, notes = _draw(graph)
    result = Mapped(
        graph,
        pd.DataFrame(edges, columns=["concept", "prerequisite", "score", "source"]),
        fitted.scores(asked).round(6),
        pd.DataFrame(steps, columns=["step", "concept", "prerequisites"]),
        early if positions else None,
        pd.DataFrame(graph.graph["undecided"], columns=["concept", "other", "score"]).round(4),
        picture,
        syllabus.notes + notes,
    )

    tables = {EDGES: result.edges, PAIRS: result.pairs, ORDER: result.learning_order, UNDECIDED: result.undecided}
    if positions or folder.has(EARLY):  # an earlier run's list must not stay behind
        tables[EARLY] = early
    files = {name: _csv(table) for name, table in tables.items()} | files | {SUMMARY: f"{result.summary()}\n".encode()}
    result.backups = folder.write(files)
    result.written = [folder.path / name for name in files]
    return result


def _taught_too_early(known: list[tuple[str, str]], syllabus: Syllabus) -> pd.DataFrame:
    """The known pairs that the order breaks, then those that only a chain through a concept without an order does."""
    positions, needs = syllabus.positions(), nx.DiGraph(known)
    pairs = dict.fromkeys(known)
    for concept in (concept for concept in needs if concept in positions):
        unplaced = nx.subgraph_view(
            needs, filter_edge=lambda after, _, own=concept: after == own or after not in positions
        )
        pairs |= dict.fromkeys((concept, before) for before in sorted(nx.descendants(unplaced, concept)))
    rows = [
        (concept, syllabus.order[concept], before, syllabus.order[before], 1.0, "given")
        for concept, before in pairs
        if concept in positions and before in positions and positions[concept] < positions[before]
    ]
    return pd.DataFrame(rows, columns=["concept", "order", "prerequisite", "prerequisite_order", "score", "source"])


def _draw(graph: nx.DiGraph) -> tuple[Figure, dict[str, bytes], list[str]]:
    """The first picture, the map's three files, and notes on them."""
    files = {name: io.BytesIO() for name in (GRAPHML, PNG, PDF)}
    files[GRAPHML].write(_graphml(graph))
    with warnings.catch_warnings(record=True) as caught, PdfPages(files[PDF], metadata={"CreationDate": None}) as pdf:
        warnings.simplefilter("always")
        pages = draw_pages(graph)
        picture = next(pages)
        picture.savefig(files[PNG], format="png", dpi=min(DOTS_AN_INCH, MOST_DOTS / max(picture.get_size_inches())))
        for page in chain([picture], pages):
            pdf.savefig(page)
        notes = [f"{PNG} is an overview, and {PDF} has a page for each part."] if pdf.get_pagecount() > 1 else []
    if any("missing from font" in str(warning.message) for warning in caught):
        notes.append("The picture lacks some letters: install a font that has them, such as Noto Sans CJK.")
    return picture, {name: file.getvalue() for name, file in files.items()}, notes


def _graphml(graph: nx.DiGraph) -> bytes:
    """Without the descriptions, which may be whole pages, and the undecided links, which are no arrows."""
    plain, file = graph.copy(), io.BytesIO()
    plain.graph.clear()
    for concept in plain:
        plain.nodes[concept].pop("description", None)
    nx.write_graphml(plain, file)
    return file.getvalue()


def _csv(table: pd.DataFrame) -> bytes:
    return csv_bytes(chain([table.columns], zip(*(table[column].tolist() for column in table), strict=True)))
