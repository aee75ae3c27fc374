"""Tables of prerequisite runs, and the figure against the leaderboard."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from lib.datasets.prelearn import DOMAINS
from lib.study.plots import COLOURS, NEUTRAL
from lib.study.run import Record, Run

CELL = ["scenario", "method", "domain"]
METRICS = ["accuracy", "precision", "recall", "f1"]
Z = stats.norm.ppf(0.975)

WINNER = "NLP-CIC, the winner (quoted)"
LEADERBOARD = {
    ("in", WINNER): [0.838, 0.925, 0.855, 0.930],
    ("in", "model1 (quoted*)"): [0.797, 0.920, 0.815, 0.930],
    ("in", "model2 (quoted*)"): [0.808, 0.905, 0.810, 0.890],
    ("in", "occurrence (quoted)"): [0.494, 0.675, 0.500, 0.675],
    ("cross", WINNER): [0.565, 0.785, 0.635, 0.775],
    ("cross", "model1 (quoted*)"): [0.505, 0.720, 0.600, 0.765],
    ("cross", "model2 (quoted*)"): [0.484, 0.710, 0.605, 0.785],
    ("cross", "occurrence (quoted)"): [0.494, 0.500, 0.605, 0.500],
}
"""Accuracy in each of `DOMAINS`, from the winning team's repository. It hides the other teams' names, so the rows
marked * are attributed to B4DS by inference from its paper."""


def by_cell(runs: Sequence[Run], records: Sequence[Record], rule: str = "even") -> pd.DataFrame:
    """A row for each scenario, method and domain, with the mean over seeds. `balanced` weighs both answers alike."""
    table = pd.DataFrame(
        [
            (run.params["scenario"], run.label, run.params["domain"], *record["result"]["counts"][rule])
            for run, record in zip(runs, records, strict=True)
        ],
        columns=[*CELL, "tn", "fp", "fn", "tp"],
    )
    table = table.eval(
        """
        pairs = tn + fp + fn + tp
        accuracy = (tn + tp) / pairs
        balanced = (tp / (tp + fn) + tn / (tn + fp)) / 2
        precision = tp / (tp + fp)
        recall = tp / (tp + fn)
        f1 = 2 * tp / (2 * tp + fp + fn)
        positive = (tp + fn) / pairs
        """
    )
    groups = table.fillna(0).groupby(CELL, sort=False)
    return groups.mean().assign(seed_sd=groups["accuracy"].std()).reset_index()


def with_leaderboard(cells: pd.DataFrame) -> pd.DataFrame:
    """The quoted accuracies of the same scenarios and domains, and then the measured cells."""
    rows = [(*key, *cell) for key, values in LEADERBOARD.items() for cell in zip(DOMAINS, values, strict=True)]
    sizes = cells[["scenario", "domain", "pairs"]].drop_duplicates()
    return pd.concat([pd.DataFrame(rows, columns=[*CELL, "accuracy"]).merge(sizes), cells], ignore_index=True)


def means(cells: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy over domains, with the margin of a 95% interval for the choice of test pairs."""
    groups = cells.eval("variance = accuracy * (1 - accuracy) / pairs").groupby(["scenario", "method"], sort=False)
    margin = Z * groups["variance"].sum() ** 0.5 / groups.size()
    # The nudge makes an exact half, such as 0.6475, print rounded up, as the leaderboard has it.
    return pd.DataFrame({"accuracy": groups["accuracy"].mean() + 1e-12, "margin": margin})


def accuracies(cells: pd.DataFrame, scenario: str) -> pd.DataFrame:
    """The paper's Table 1 for reading: each accuracy with Wilson's 95% interval, and the mean."""

    def interval(accuracy: float, pairs: float) -> str:
        low, high = stats.binomtest(round(accuracy * pairs), int(pairs)).proportion_ci(method="wilson")
        return f"{accuracy:.3f} ({low:.2f}–{high:.2f})"

    cells = cells[cells["scenario"] == scenario]
    texts = cells.assign(text=list(map(interval, cells["accuracy"], cells["pairs"])))
    mean = means(cells).loc[scenario].apply(lambda row: f"{row['accuracy']:.3f} ± {row['margin']:.3f}", axis=1)
    return texts.pivot_table("text", "method", "domain", aggfunc="first", sort=False).assign(mean=mean)


def across(cells: pd.DataFrame, columns: str = "domain") -> pd.DataFrame:
    """Balanced accuracy of each method, by domain with their mean, or by scenario."""
    table = cells.pivot_table("balanced", "method", columns, sort=False)
    return (table.assign(mean=table.mean(axis=1)) if columns == "domain" else table).round(3)


def paired(
    runs: Sequence[Run], records: Sequence[Record], first: str, second: str, scenario: str
) -> tuple[float, float]:
    """`first` minus `second` in mean accuracy on the same gold pairs, and the margin of its 95% interval."""

    def right(label: str, domain: str) -> np.ndarray:
        seeds = [
            list(map(int, record["result"]["right"]))
            for run, record in zip(runs, records, strict=True)
            if (run.label, run.params["scenario"], run.params["domain"]) == (label, scenario, domain)
        ]
        return np.mean(seeds, axis=0)

    gaps = [right(first, name) - right(second, name) for name in dict.fromkeys(run.params["domain"] for run in runs)]
    margin = Z * np.linalg.norm([stats.sem(gap) for gap in gaps]) / len(gaps)
    return float(np.mean([gap.mean() for gap in gaps])), float(margin)


def map_quality(runs: Sequence[Run], records: Sequence[Record]) -> pd.DataFrame:
    """Precision and recall on held-out pairs at the map's cut-off, and the precision of its arrows among them."""
    counted = ["tn", "fp", "fn", "tp"]
    cut, drawn = (
        by_cell(runs, records, rule).groupby("method", sort=False)[counted].sum() for rule in ("cutoff", "arrow")
    )
    table = {
        "share of pairs that hold": cut.eval("(tp + fn) / (tn + fp + fn + tp)"),
        "precision at the cut-off": cut.eval("tp / (tp + fp)"),
        "recall at the cut-off": cut.eval("tp / (tp + fn)"),
        "arrows among the pairs": drawn.eval("tp + fp").astype(int),
        "arrows that hold": drawn.eval("tp / (tp + fp)"),
    }
    return pd.DataFrame(table).round(3)


def leaderboard_figure(cells: pd.DataFrame) -> Figure:
    """Each system's mean accuracy with its interval, and its domains."""
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.6), sharex=True)
    for panel, scenario in zip(panels, ("in", "cross"), strict=True):
        ranked = means(cells).loc[scenario].sort_values("accuracy")
        for y, (method, accuracy, margin) in enumerate(ranked.itertuples()):
            colour = COLOURS.get(method.partition(" ")[0], "black" if method == WINNER else NEUTRAL)
            own = cells[(cells["scenario"] == scenario) & (cells["method"] == method)]["accuracy"]
            panel.plot(own, [y] * len(own), "|", color=colour, alpha=0.6, markersize=8)
            face = "white" if "quoted" in method else colour
            panel.errorbar(accuracy, y, xerr=margin, fmt="o", color=colour, markerfacecolor=face, linewidth=2)
            panel.text(1.05, y, f"{accuracy:.3f}", va="center", ha="right", size=9)
        panel.axvline(ranked.loc[WINNER, "accuracy"], color="black", linewidth=0.7, linestyle=":")
        panel.set_yticks(range(len(ranked)), ranked.index)
        panel.set(title=f"{scenario.capitalize()}-domain", xlabel="accuracy on the gold test", xlim=(0.42, 1.06))
        panel.set_xticks([0.5, 0.6, 0.7, 0.8, 0.9])
    note = "Dot: the mean, hollow if quoted. Bar: its 95% interval. Ticks: the domains. * Attributed by inference."
    figure.supxlabel(note, size=9)
    plt.close(figure)
    return figure
