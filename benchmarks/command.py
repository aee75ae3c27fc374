"""The whole command, each time in a new process: `python -m benchmarks.command [--quick]`.

The banks are made from the bundled course. Each exercise is one of its questions, followed by a number that makes it
distinct, so that none is answered from the cache of embeddings. They are short: about 20 words each. The first bank,
of one exercise, shows the cost of starting, and includes the download if the model is not yet cached.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.report import argument_parser, peak_gigabytes, report
from lib.course.example import TAGGED, write_example
from lib.datasets import load_bank

SIZES = [200, 2_000, 20_000]
RERUN_AT, CORRECTIONS = 2_000, 50


def run(step: str, exercises: int | None, folder: Path, arguments: str) -> dict[str, Any]:
    environment = {
        **os.environ,
        "CONCEPTLINK_CACHE": str(folder / "cache"),
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    start = time.perf_counter()
    command = [sys.executable, "-m", "lib.cli", *arguments.split()]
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


def measure(folder: Path, sizes: list[int], rerun_at: int) -> list[dict[str, Any]]:
    course = load_bank("course")
    tags = [";".join(names) for names in course.tags]
    write_example(folder)
    rows = [run("--help", None, folder, "--help") | {"peak_gigabytes": None}]  # it would be this process's, at the fork
    pd.DataFrame({"text": ["Warm up."], "concepts": ["stack"]}).to_csv(folder / "first.csv", index=False)
    rows.append(run("tag", 1, folder, "tag first.csv --out first"))
    for size in sizes:
        texts = [f"{course.texts[i % len(course)]} ({size + i})" for i in range(size)]
        bank = pd.DataFrame({"text": texts, "concepts": tags[:TAGGED] + [""] * (size - TAGGED)})
        bank.to_csv(folder / f"{size}.csv", index=False)
        rows.append(run("tag", size, folder, f"tag {size}.csv --concepts concepts.csv --out {size}"))
        if size == rerun_at:
            table = pd.read_csv(folder / f"{size}/tags.csv")
            for row in table["confidence"].dropna().nsmallest(CORRECTIONS).index:
                table.loc[row, "concepts"] = tags[row % len(course)]
            table.to_csv(folder / f"{size}/tags.csv", index=False)
            rows.append(run("rerun after corrections", size, folder, f"tag {size}/tags.csv --out {size}"))
    step = f"prerequisites of {len(course.concepts)} concepts"
    return [*rows, run(step, None, folder, "prerequisites concepts.csv --known known.csv --out map")]


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    with TemporaryDirectory() as folder:
        rows = measure(Path(folder), *(([80], 80) if quick else (SIZES, RERUN_AT)))
    report("command", rows, quick)


if __name__ == "__main__":
    main()
