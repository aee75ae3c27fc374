"""Answering a notebook's request for runs: reuse those that are stored, and compute the rest."""

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta

from lib.hub import model_folder
from lib.progress import say
from lib.study.run import Record, Run
from lib.study.store import Store


def records(runs: Sequence[Run], store: Store | None = None) -> list[Record]:
    """The record of each run, in order. Prints how many were reused and how many computed."""
    store = store or Store.default()
    distinct = {run.key: run for run in runs}
    found = {key: record for key, run in distinct.items() if (record := store.read(run))}
    missing = [run for key, run in distinct.items() if key not in found]
    compute(missing, store)
    print(f"{len(distinct)} runs: {len(found)} reused, {len(missing)} computed")
    found |= {run.key: record for run in missing if (record := store.read(run))}
    return [found[run.key] for run in runs]


def compute(runs: Sequence[Run], store: Store) -> None:
    """Measure the runs, writing each record as it arrives."""
    if not runs:
        return
    for model in sorted({model for run in runs for model in run.module.models(**run.params)}):
        model_folder(model)
    cost = {run.key: run.module.rough_seconds(**run.params) for run in runs}
    total, done, start = sum(cost.values()), 0.0, time.monotonic()
    say(f"{len(runs)} runs are missing: roughly {_clock(total)} on two cores.")
    for number, (run, record) in enumerate(_serial(runs), 1):
        store.write(run, record)
        done += cost[run.key]
        left = (time.monotonic() - start) * (total - done) / done
        say(f"[{number}/{len(runs)}] {run} took {record['seconds']:.0f} s; about {_clock(left)} left")


def _serial(runs: Sequence[Run]) -> Iterator[tuple[Run, Record]]:
    return ((run, run.measure()) for run in runs)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(max(seconds, 0))))
