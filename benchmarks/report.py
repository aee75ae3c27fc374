"""What the benchmarks share: a cold start, and keeping their figures with the machine that gave them."""

import argparse
import json
import os
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import pandas as pd

from conceptlink.files import cache_folder, write_atomically
from lib.study.run import environment

RESULTS = Path(__file__).parent / "results"
LOAD_AT_START = os.getloadavg()[0]

T = TypeVar("T")


def is_quick(description: str | None) -> bool:
    """Read the command line, which has one option."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small input; the results are printed and not kept")
    return parser.parse_args().quick


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, which is also the cache of embeddings for this process and those that it starts.

    Models that are set up already stay so.
    """
    set_up = [path for path in cache_folder().glob("*") if path.is_dir()]
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, CONCEPTLINK_CACHE=folder):
        for path in set_up:
            Path(folder, path.name).symlink_to(path)
        yield Path(folder)


def cold(function: Callable[..., T], *arguments: Any) -> T:
    """Call the function in a new process, with an empty cache of embeddings."""
    with empty_cache(), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes(maxrss: int | None = None) -> float:
    """Peak resident memory from a finished child's `ru_maxrss`, or of this process."""
    peak = maxrss or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e9, 2)


def report(name: str, rows: list[dict[str, Any]], quick: bool) -> None:
    """Print the rows and, unless they come from a `quick` trial, write them to `benchmarks/results/NAME.json`."""
    print(pd.DataFrame(rows).to_string(index=False))
    if not quick:
        content = {"format": 1, **environment(), "load_at_start": round(LOAD_AT_START, 2), "rows": rows}
        write_atomically(RESULTS / f"{name}.json", json.dumps(content, indent=1).encode() + b"\n")
