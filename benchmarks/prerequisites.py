"""Our prerequisite model against Model 1 on PRELEARN's eight cells, and on all pairs of a large course.

Each case runs in a new process with an empty cache of embeddings, so its time covers imports, reading the pages,
training and scoring. Needs the PRELEARN data and spaCy's Italian model.
"""

import time
from typing import Any

from benchmarks.report import cold, is_quick, peak_gigabytes, report

CASES = ["conceptlink", "model1", "large course"]


def eight_cells(method: str, quick: bool) -> dict[str, Any]:
    from lib.datasets.prelearn import DOMAINS
    from lib.study.prerequisites.pairs import NO_SEARCH, grid

    settings: dict[str, Any] = NO_SEARCH if quick and method == "model1" else {}
    cells = grid(method, ["in", "cross"], DOMAINS[: 1 if quick else None], **settings)
    scores = [run.headline(run.result())["accuracy"] for run in cells]
    return {"work": f"{len(cells)} PRELEARN cells", "accuracy": round(sum(scores) / len(scores), 3)}


def large_course(size: int) -> dict[str, Any]:
    """Concepts with a page of about 1,000 words, made of the bundled course's exercises, and 5 known pairs each."""
    import numpy as np

    from conceptlink.prerequisites import PrerequisiteModel, learning_order
    from lib.datasets import load_bank

    bank, random = load_bank("course"), np.random.RandomState(0)
    names = [f"{bank.concepts[number % len(bank.concepts)]} {number}" for number in range(size)]
    pages = {name: " ".join(random.choice(bank.texts, 30)) for name in names}
    pairs = random.permutation(np.transpose(np.tril_indices(size, -1)))[: 5 * size]
    known = [(names[later], names[earlier], 1) for later, earlier in pairs]
    model = PrerequisiteModel().fit(names, pages, known)
    learning_order(model.concept_map())
    return {"work": f"all {len(model.scores()):,} pairs of {size:,} concepts, and the map, given {len(known):,}"}


def measure(case: str, quick: bool) -> dict[str, Any]:
    row = large_course(50 if quick else 1000) if case == "large course" else eight_cells(case, quick)
    return {**row, "cpu_seconds": round(time.process_time(), 1), "peak_gigabytes": peak_gigabytes()}


def main() -> None:
    quick, rows = is_quick(__doc__), []
    for case in CASES:
        start = time.perf_counter()
        row = cold(measure, case, quick)
        rows.append({"case": case, "seconds": round(time.perf_counter() - start, 1), **row})
    rows[0]["times_as_fast_as_model1"] = round(rows[1]["seconds"] / rows[0]["seconds"], 1)
    report("prerequisites", rows, quick)


if __name__ == "__main__":
    main()
