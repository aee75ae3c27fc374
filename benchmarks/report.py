"""Keeping a benchmark's figures, with the machine that gave them."""

import json
import os
import resource
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from lib.files import write_atomically
from lib.study.run import environment

RESULTS = Path(__file__).parent / "results"
LOAD_AT_START = os.getloadavg()[0]


def peak_gigabytes(who: int = resource.RUSAGE_SELF) -> float:
    """Peak resident memory of this process, or of its largest child."""
    return round(resource.getrusage(who).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024), 2)


def report(name: str, rows: list[dict[str, Any]]) -> None:
    """Print the rows and write them to `benchmarks/results/NAME.json`."""
    print(pd.DataFrame(rows).to_string(index=False))
    content = {"format": 1, **environment(), "load_at_start": round(LOAD_AT_START, 2), "rows": rows}
    write_atomically(RESULTS / f"{name}.json", json.dumps(content, indent=1).encode() + b"\n")
