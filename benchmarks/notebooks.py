"""Each notebook from the committed records, in a new kernel, and notebook 09 on a user's bank of two sizes."""

import os
import time
from typing import Any

from benchmarks.command import write_bank
from benchmarks.report import empty_cache, is_quick, report
from conceptlink.course.example import write_example
from lib.study.runner.notebooks import Notebook


def measure(notebook: Notebook, exercises: int | None = None) -> dict[str, Any]:
    with empty_cache() as folder:
        os.environ["CONCEPTLINK_OUT"] = str(folder / "study")  # the committed tables and figures stay as they are
        parameters = {"out": str(folder / "results")} if "out" in notebook.defaults else {}
        if exercises:
            bank, concepts = write_bank(folder / "large.csv", exercises), write_example(folder)[1]
            parameters |= {"bank": str(bank), "concepts": str(concepts)}
        start = time.perf_counter()
        notebook.execute(parameters, folder)
        return {"notebook": notebook.name, "exercises": exercises, "seconds": round(time.perf_counter() - start, 1)}


def main() -> None:
    quick, notebooks = is_quick(__doc__), Notebook.all()
    yours = next(notebook for notebook in notebooks if notebook.name == "09_your_course")
    rows = [measure(notebook) for notebook in notebooks[: 1 if quick else None]]
    rows += [measure(yours, exercises) for exercises in ([80] if quick else [2_000, 20_000])]
    report("notebooks", rows, quick)


if __name__ == "__main__":
    main()
