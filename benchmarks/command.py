"""The whole command, each time in a new process.

The banks are made from the bundled course. Each exercise is one of its questions, followed by a number that makes it
distinct, so that none is answered from the cache of embeddings. They are short: about 20 words each. The first bank,
of one exercise, shows the cost of starting, and includes the download if the model is not yet cached.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.large_bank import made_up_bank
from benchmarks.report import empty_cache, is_quick, peak_gigabytes, report
from conceptlink.course.example import TAGGED, write_example
from lib.datasets import load_bank

SIZES = [200, 2_000, 20_000]
USUAL_SIZE, CORRECTIONS = 2_000, 50


def run(step: str, exercises: int | None, folder: Path, arguments: str) -> dict[str, Any]:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    start = time.perf_counter()
    command = [sys.executable, "-m", "conceptlink.cli", *arguments.split()]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"conceptlink {arguments} failed")
    return {
        "step": step,
        "exercises": exercises,
        "seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_gigabytes": peak_gigabytes(usage),
    }


def write_bank(path: Path, size: int) -> Path:
    """That many exercises, none of which is in a bank of another size."""
    course = load_bank("course")
    texts = [f"{course.texts[i % len(course)]} ({size}.{i})" for i in range(size)]
    tags = [";".join(names) for names in course.tags[:TAGGED]] + [""] * (size - TAGGED)
    bank = pd.DataFrame({"text": texts, "concepts": tags})
    (bank.to_excel if path.suffix == ".xlsx" else bank.to_csv)(path, index=False)
    return path


def measure(folder: Path, sizes: list[int], usual: int, concepts: int) -> list[dict[str, Any]]:
    write_example(folder)
    rows = [run("--help", None, folder, "--help") | {"peak_gigabytes": None}]  # it would be this process's, at the fork
    pd.DataFrame({"text": ["Warm up."], "concepts": ["stack"]}).to_csv(folder / "first.csv", index=False)
    rows.append(run("tag", 1, folder, "tag first.csv --out first"))
    for size in sizes:
        write_bank(folder / f"{size}.csv", size)
        rows.append(run("tag", size, folder, f"tag {size}.csv --concepts concepts.csv --out {size}"))

    table, tags = pd.read_csv(folder / f"{usual}/tags.csv"), load_bank("course").tags
    for row in table["confidence"].dropna().nsmallest(CORRECTIONS).index:
        table.loc[row, "concepts"] = ";".join(tags[row % len(tags)])
    table.to_csv(folder / f"{usual}/tags.csv", index=False)
    rows.append(run("rerun after corrections", usual, folder, f"tag {usual}/tags.csv --out {usual}"))
    write_bank(folder / "bank.xlsx", usual + 1)
    rows.append(run("tag a workbook", usual + 1, folder, "tag bank.xlsx --concepts concepts.csv --out xlsx"))

    rows.append(run("prerequisites", None, folder, "prerequisites concepts.csv --known known.csv --out map"))
    large = made_up_bank(concepts, concepts)
    pd.DataFrame({"concept": large.concepts, "description": large.texts}).to_csv(folder / "large.csv", index=False)
    return [*rows, run(f"prerequisites of {concepts} concepts", None, folder, "prerequisites large.csv --out large")]


def main() -> None:
    quick = is_quick(__doc__)
    with empty_cache() as folder:
        rows = measure(folder, *(([80], 80, 70) if quick else (SIZES, USUAL_SIZE, 1_000)))
    report("command", rows, quick)


if __name__ == "__main__":
    main()
