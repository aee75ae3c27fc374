"""Our prerequisite model against Model 1 on PRELEARN's eight cells, and on all pairs of a large course.

Each case runs in a new process with an empty cache of embeddings, so its time covers imports, reading the pages,
training and scoring. Needs the PRELEARN data and spaCy's Italian model.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from benchmarks.report import argument_parser, peak_gigabytes, report

CASES = ["conceptlink", "model1", "large course"]


def eight_cells(method: str, quick: bool) -> dict[str, Any]:
    from lib.datasets.prelearn import DOMAINS
    from lib.study.prerequisites import NO_SEARCH, headline, measure

    settings = NO_SEARCH if quick and method == "model1" else {}
    cells = [(scenario, domain) for scenario in ("in", "cross") for domain in DOMAINS[: 1 if quick else None]]
    scores = [headline(measure(method, *cell, settings))["accuracy"] for cell in cells]
    return {"work": f"{len(cells)} PRELEARN cells", "accuracy": round(sum(scores) / len(scores), 3)}


def large_course(size: int) -> dict[str, Any]:
    """Concepts with a page of about 1,000 words, made of the bundled course's exercises, and a known pair each."""
    import numpy as np

    from lib.datasets import load_bank
    from lib.prerequisites import PrerequisiteModel, learning_order

    bank, random = load_bank("course"), np.random.RandomState(0)
    names = [f"{bank.concepts[number % len(bank.concepts)]} {number}" for number in range(size)]
    pages = {name: " ".join(random.choice(bank.texts, 30)) for name in names}
    known = [(name, names[random.randint(number)], 1) for number, name in enumerate(names) if number]
    model = PrerequisiteModel().fit(names, pages, known)
    learning_order(model.concept_map())
    return {"work": f"all {len(model.scores()):,} pairs of {size:,} concepts, and the map"}


def cold(case: str, quick: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "benchmarks.prerequisites", "--case", case, *["--quick"] * quick]
        start = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | {"CONCEPTLINK_CACHE": cache})
        return {"case": case, "seconds": round(time.perf_counter() - start, 1), **json.loads(output)}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--case", choices=CASES, help="run one case in this process, and print its row")
    options = parser.parse_args()
    if case := options.case:
        row = (
            large_course(50 if options.quick else 1000) if case == "large course" else eight_cells(case, options.quick)
        )
        print(json.dumps({**row, "cpu_seconds": round(time.process_time(), 1), "peak_gigabytes": peak_gigabytes()}))
        return
    ours, theirs, large = (cold(case, options.quick) for case in CASES)
    ours["times_as_fast_as_model1"] = round(theirs["seconds"] / ours["seconds"], 1)
    report("prerequisites", [ours, theirs, large], options.quick)


if __name__ == "__main__":
    main()
