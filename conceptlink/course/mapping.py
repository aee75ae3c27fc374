"""Mapping a course: from its concepts to their prerequisites, a picture and a learning order."""

import io
import warnings
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import matplotlib
import networkx as nx
import pandas as pd
from matplotlib.figure import Figure

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.errors import InputError
from conceptlink.fonts import font_families
from conceptlink.formats.delimited import csv_bytes
from conceptlink.formats.folder import Folder
from conceptlink.formats.names import some
from conceptlink.formats.syllabus import Syllabus, read_known, read_pairs, read_syllabus
from conceptlink.prerequisites import PrerequisiteModel, learning_order
from conceptlink.prerequisites.picture import draw_map

EDGES, PAIRS, ORDER, EARLY = TABLES = ["edges.csv", "pairs.csv", "learning_order.csv", "taught_too_early.csv"]
GRAPHML, PNG, PDF, SUMMARY = OTHERS = ["concept_map.graphml", "concept_map.png", "concept_map.pdf", "map_summary.txt"]


@dataclass
class Mapped:
    """The outcome of `map_concepts`. The edges of `graph` run from a prerequisite to the concept that needs it."""

    graph: nx.DiGraph
    edges: pd.DataFrame
    pairs: pd.DataFrame
    learning_order: pd.DataFrame
    taught_too_early: pd.DataFrame | None
    """The concepts that the syllabus puts before a prerequisite, or None if it has no `order`."""
    picture: Figure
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
        if (early := self.taught_too_early) is not None:
            lines.append(f"Concepts that may be taught before a prerequisite: {early['concept'].nunique() or 'none'}.")
            lines += [
                f"  {row.concept} ({row.order}) needs {row.prerequisite} ({row.prerequisite_order}): "
                + (f"predicted, score {row.score:.2f}" if row.source == "predicted" else "given by you")
                for row in early[:10].itertuples()
            ]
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
) -> Mapped:
    """Predict the prerequisites among the file `concepts`, and write the results to the folder `out`."""
    folder = Folder(Path(out), TABLES + OTHERS)
    folder.protect(Path(file) for file in (concepts, known, pairs) if file)
    syllabus = read_syllabus(Path(concepts), encoding, sheet)
    names, positions = syllabus.concepts, syllabus.positions()
    if len(names.names) < 2:
        raise InputError(f"{concepts} lists one concept, but a map needs two or more")
    labelled = read_known(Path(known), names, encoding) if known else []
    asked = read_pairs(Path(pairs), names, encoding) if pairs else None

    fitted = PrerequisiteModel(model or DEFAULT_MODEL).fit(names.names, syllabus.descriptions, labelled)
    graph = fitted.concept_map()
    if len(positions) == len(graph):  # where the map leaves a choice, follow the syllabus
        order = list(nx.lexicographical_topological_sort(graph, key=positions.get))
    else:
        order = learning_order(graph)
    steps = [(step, concept, ";".join(graph.pred[concept])) for step, concept in enumerate(order, 1)]
    edges = [(c, p, round(edge["score"], 4), edge["source"]) for c in order for p, edge in graph.pred[c].items()]
    # A given edge that the map implies, and so leaves out, is still the teacher's own word.
    implied = [(c, p, 1.0, "given") for c, p, label in labelled if label and not graph.has_edge(p, c)]
    early = _taught_too_early(edges + implied, syllabus)
    picture, files, notes = _draw(graph)
    result = Mapped(
        graph,
        pd.DataFrame(edges, columns=["concept", "prerequisite", "score", "source"]),
        fitted.scores(asked).round(6),
        pd.DataFrame(steps, columns=["step", "concept", "prerequisites"]),
        early if positions else None,
        picture,
        syllabus.notes + notes,
    )

    tables = {EDGES: result.edges, PAIRS: result.pairs, ORDER: result.learning_order}
    if positions or folder.has(EARLY):  # an earlier run's list must not stay behind
        tables[EARLY] = early
    files = {name: _csv(table) for name, table in tables.items()} | files | {SUMMARY: f"{result.summary()}\n".encode()}
    result.backups = folder.write(files)
    result.written = [folder.path / name for name in files]
    return result


def _taught_too_early(edges: list[tuple[str, str, float, str]], syllabus: Syllabus) -> pd.DataFrame:
    positions = syllabus.positions()
    rows = [
        (concept, syllabus.order[concept], before, syllabus.order[before], score, source)
        for concept, before, score, source in sorted(edges, key=lambda edge: -edge[2])
        if concept in positions and before in positions and positions[concept] < positions[before]
    ]
    return pd.DataFrame(rows, columns=["concept", "order", "prerequisite", "prerequisite_order", "score", "source"])


def _draw(graph: nx.DiGraph) -> tuple[Figure, dict[str, bytes], list[str]]:
    """The picture, the map's three files, and a note if a font is missing."""
    files = {name: io.BytesIO() for name in (GRAPHML, PNG, PDF)}
    nx.write_graphml(graph, files[GRAPHML])
    with matplotlib.rc_context({"font.family": font_families()}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        picture = draw_map(graph)
        picture.savefig(files[PNG], format="png", dpi=min(150, 8000 / max(picture.get_size_inches())))
        picture.savefig(files[PDF], format="pdf", metadata={"CreationDate": None})
    notes = []
    if any("missing from font" in str(warning.message) for warning in caught):
        notes.append("The picture lacks some letters: install a font that has them, such as Noto Sans CJK.")
    return picture, {name: file.getvalue() for name, file in files.items()}, notes


def _csv(table: pd.DataFrame) -> bytes:
    return csv_bytes(chain([table.columns], zip(*(table[column].tolist() for column in table), strict=True)))
