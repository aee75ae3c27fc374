"""The task of checking tags: a simulated teacher corrects rows, in our order or at random, and runs again."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from conceptlink.course.checking import FEWEST_ROWS, confidence, estimate_f1
from conceptlink.errors import InputError
from lib import datasets
from lib.baselines import linker
from lib.metrics import count, micro_f1
from lib.study.run import Record, Run
from lib.study.tables import paired

VERSION = 1
TOLERANCE = 2.0
ORDERS = ["confidence", "random"]
ASIDE = 0.2
"""The share of the bank that is never offered for checking, on which the tagger's own progress is measured."""


def grid(bank: str, tagged: int, batch: int, rounds: int, episodes: int) -> list[Run]:
    """Start from `tagged` random rows, and check `batch` more in each round."""
    if tagged < FEWEST_ROWS:
        raise InputError(f"the estimate of accuracy needs {FEWEST_ROWS} tagged rows, not {tagged}")
    settings = {"bank": bank, "tagged": tagged, "batch": batch, "rounds": rounds}
    return [Run("checking", {**settings, "episode": episode}) for episode in range(episodes)]


def identity(bank: str, **rest: int) -> dict[str, Any]:
    model = linker("fast")
    versions = [VERSION, model.version]
    return {"bank": bank, "data": datasets.fingerprint(bank), "versions": versions, "fast": model.settings(), **rest}


def models(**_: Any) -> list[str]:
    return linker("fast").models()


def rough_seconds(bank: str, rounds: int, **_: Any) -> float:
    return (2 * rounds + 6) * (1.0 if bank.startswith(("gate", "tal")) else 0.2)


def measure(bank: str, tagged: int, batch: int, rounds: int, episode: int) -> dict[str, Any]:
    whole = datasets.load_bank(bank)
    shuffled = np.random.RandomState(episode).permutation(len(whole))
    first, aside, pool = np.split(shuffled, [tagged, tagged + int(ASIDE * len(whole))])
    started = shuffled[tagged:]

    def run_on(checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every row's tags as they would stand in `tags.csv`, and its confidence."""
        rest = np.setdiff1d(started, checked)
        texts = whole.take(rest).texts
        tagger = linker("fast").fit(whole.take(np.concatenate([first, checked])), texts)
        scores = tagger.scores(texts).to_numpy()
        labels, sure = whole.labels.copy(), np.full(len(whole), np.inf)
        labels[rest] = tagger.decide(scores)
        sure[rest] = confidence(scores, labels[rest])
        return labels, sure

    start = run_on(pool[:0])
    steps = []
    for order in ORDERS:
        (labels, sure), checked, wrong = start, pool[:0], 0
        for number in range(rounds + 1):
            if number:
                waiting = pool[~np.isin(pool, checked)]
                if order == "confidence":
                    waiting = waiting[np.argsort(sure[waiting], kind="stable")]
                chosen = waiting[:batch]
                wrong += int((labels[chosen] != whole.labels[chosen]).any(axis=1).sum())
                checked = np.concatenate([checked, chosen])
                labels, sure = run_on(checked)
            f1 = {
                name: round(micro_f1(count(whole.labels[rows], labels[rows])), 3)
                for name, rows in (("pool_f1", pool), ("aside_f1", aside))
            }
            steps.append({"order": order, "checked": len(checked), "wrong": wrong, **f1})
    make = partial(linker, "fast")
    estimate = estimate_f1(make, whole.take(first), whole.take(started).texts, np.ones(tagged, dtype=bool))
    actual = micro_f1(count(whole.labels[started], start[0][started]))
    return {"steps": steps, "estimate": estimate and estimate._asdict(), "actual": round(actual, 3)}


def headline(result: dict[str, Any]) -> dict[str, float]:
    return {f"{step['order']} {step['checked']}": step["pool_f1"] for step in result["steps"]}


def by_step(runs: Sequence[Run], records: Sequence[Record]) -> pd.DataFrame:
    """One row for each run, order and round. `wrong` counts the checked rows that needed a correction."""
    return pd.DataFrame(
        {"bank": run.params["bank"], "episode": run.params["episode"], **step}
        for run, record in zip(runs, records, strict=True)
        for step in record["result"]["steps"]
    )


def gains(steps: pd.DataFrame) -> pd.DataFrame:
    """After the last round: each measure under both orders, and the paired difference with its 95% interval."""
    last = steps[steps["checked"] == steps.groupby("bank")["checked"].transform("max")]
    values = last.melt(["bank", "episode", "order", "checked"], var_name="measure")
    as_cells = values.rename(columns={"order": "method", "checked": "shots"}).assign(rule="")
    differences = [
        paired(rows[rows["method"] == ORDERS[0]], rows[rows["method"] == ORDERS[1]], "value").assign(measure=measure)
        for measure, rows in as_cells.groupby("measure")
    ]
    means = values.pivot_table("value", ["bank", "checked", "measure"], "order", sort=False).round(2).reset_index()
    return means.merge(pd.concat(differences)[["bank", "measure", "episodes", "difference", "low", "high"]])


def estimates(runs: Sequence[Run], records: Sequence[Record]) -> pd.DataFrame:
    """By bank, the summary's estimate of F1 before any checking, against the F1 that the predictions had."""
    rows = pd.DataFrame(
        {"bank": run.params["bank"], **record["result"]["estimate"], "actual": record["result"]["actual"]}
        for run, record in zip(runs, records, strict=True)
    )
    rows["error"] = (rows["f1"] - rows["actual"]).abs()
    rows["inside"] = rows["actual"].between(rows["low"], rows["high"])
    table = rows.groupby("bank", sort=False).agg(
        episodes=("f1", "size"),
        estimate=("f1", "mean"),
        actual=("actual", "mean"),
        mean_error=("error", "mean"),
        covered=("inside", "sum"),
    )
    return table.round(2).reset_index()
