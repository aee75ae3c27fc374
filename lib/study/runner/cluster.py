"""Measuring runs on a Dask cluster. Workers return records and write none, so they need no shared disk."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from conceptlink.errors import InputError
from conceptlink.hub import model_folder
from conceptlink.progress import say
from lib.study.run import Record, Run

# torch has one random stream a process, so two runs at once in a worker would change each other's results.
_ONE_AT_A_TIME = threading.Lock()


def measured(runs: Sequence[Run], address: str) -> Iterator[tuple[Run, Record]]:
    """Each run with its record, as it finishes. A run that fails is raised once all the others are in."""
    with _connect(address) as client:
        from distributed import as_completed

        pending = {client.submit(_measure, type(run), run.params, run.key, pure=False): run for run in runs}
        failures = []
        for future in as_completed(list(pending)):
            run = pending.pop(future)
            try:
                record = future.result()
            except Exception as error:
                say(f"{run} failed: {error}")
                failures.append(error)
            else:
                yield run, record
        if failures:
            raise failures[0]


def fetch_model(model: str, address: str) -> None:
    """Have every worker that is present download the model."""
    with _connect(address) as client:
        workers = list(client.nthreads())
        client.gather(
            [client.submit(model_folder, model, pure=False, workers=w, allow_other_workers=True) for w in workers]
        )


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    if not client.nthreads():
        say(f"Waiting for a worker to join {address}.")
        client.wait_for_workers(1)
    return client


def _measure(kind: type[Run], params: dict[str, Any], key: str) -> Record:
    run = kind(**params)
    if run.key != key:
        raise InputError(f"a worker has another version of conceptlink, which defines {run} differently")
    with _ONE_AT_A_TIME:
        return run.measure()
