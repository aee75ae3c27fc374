"""Tables of the probes of `fast`, and of its runs with a source left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lib.study.run import Record

EPISODE = ["bank", "size", "episode"]


def f1_by_variant(records: Sequence[Record]) -> pd.DataFrame:
    """Probes in the shape of `tables.f1_by_run`: the variant is the method, and the size stands for the shots."""
    rows = [
        (*(record["params"][name] for name in EPISODE), variant, "support", *f1)
        for record in records
        for variant, f1 in record["result"]["f1"].items()
    ]
    return pd.DataFrame(rows, columns=["bank", "shots", "episode", "method", "rule", "micro_f1", "macro_f1"])


def f1_left_out(records: Sequence[Record]) -> pd.DataFrame:
    """Runs of the task `left_out`, in the shape of `tables.f1_by_run`."""
    rows = [row for record in records for row in record["result"]["rows"]]
    return pd.DataFrame(rows).assign(method="fast_left_out", rule="support")


def side_by_side(by_run: pd.DataFrame, metric: str = "micro_f1") -> pd.DataFrame:
    """Mean F1 for reading: a row a method, and a column for each bank, number of shots and number of episodes."""
    if "episodes" not in by_run:
        by_run = by_run.assign(episodes=by_run.groupby(["bank", "shots", "method"])[metric].transform("size"))
    table = by_run.pivot_table(metric, "method", ["bank", "shots", "episodes"], sort=False)
    return table.map(lambda mean: "" if np.isnan(mean) else f"{mean:z.1f}")


def reliability(records: Sequence[Record]) -> pd.DataFrame:
    """For each bank and bin of the score, over all its runs: the mean score, and the share of tags that are right."""
    rows = [
        (record["params"]["bank"], number, *values)
        for record in records
        for number, values in enumerate(np.transpose(record["result"]["calibration"]))
    ]
    table = pd.DataFrame(rows, columns=["bank", "bin", "pairs", "score", "right"])
    totals = table.groupby(["bank", "bin"], sort=False).sum().query("pairs > 0").astype({"pairs": int})
    return totals.assign(**{name: totals[name] / totals["pairs"] for name in ("score", "right")}).round(3).reset_index()


def most_confused(records: Sequence[Record], most: int) -> pd.DataFrame:
    """For each bank, the pairs of concepts most often mistaken for each other, either way round."""
    rows = [
        (record["params"]["bank"], *sorted(pair), times)
        for record in records
        for *pair, times in record["result"]["confusions"]
    ]
    table = pd.DataFrame(rows, columns=["bank", "concept", "other", "times"])
    totals = table.groupby(["bank", "concept", "other"], as_index=False).sum()
    ranked = totals.sort_values(["bank", "times"], ascending=[True, False], kind="stable")
    return ranked.groupby("bank").head(most).reset_index(drop=True)
